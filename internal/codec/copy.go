package codec

import "unsafe"

// CopyPlain copies a value that holds no pointer.
func CopyPlain(to, from unsafe.Pointer, size uintptr) {
	copy(unsafe.Slice((*byte)(to), size), unsafe.Slice((*byte)(from), size))
}
