// Package cache asks the processor for memory ahead of its use. A large world does not fit in the caches, and a tick
// would otherwise spend most of its time waiting for one line after another. Lines go to the second level, which leaves the first
// free for the work in hand. Nothing here changes a result.
package cache

import "unsafe"

// Fetch asks for the start of what p points to. p may be nil.
func Fetch[T any](p *T) { prefetch(unsafe.Pointer(p), 1) }

// FetchAll asks for all that p points to. p may be nil.
func FetchAll[T any](p *T) { prefetch(unsafe.Pointer(p), unsafe.Sizeof(*p)) }

// FetchUpTo asks for the fields of a struct that lie before one of them.
func FetchUpTo[T, Field any](p *T, field *Field) {
	prefetch(unsafe.Pointer(p), uintptr(unsafe.Pointer(field))-uintptr(unsafe.Pointer(p)))
}

// longestRun is in bytes. Past it the processor has noticed the run by itself.
const longestRun = 8192

// FetchSlice asks for the first elements of a slice.
func FetchSlice[T any](slice []T) {
	if len(slice) > 0 {
		prefetch(unsafe.Pointer(&slice[0]), min(uintptr(len(slice))*unsafe.Sizeof(slice[0]), longestRun))
	}
}

// Head returns as much of a list as is worth asking for at once. With more, the last would push out the first.
func Head[T any](list []T) []T { return list[:min(len(list), mostFetched)] }

const mostFetched = 1024

// FetchEach asks for the starts of some elements of a table. An index may be out of range.
func FetchEach[T any](table []T, indexes []uint32) {
	prefetchEach(unsafe.Pointer(unsafe.SliceData(table)), unsafe.Sizeof(table[0]), indexes)
}
