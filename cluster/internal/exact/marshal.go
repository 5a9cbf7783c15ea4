package exact

import (
	"reflect"
	"sync"
	"unsafe"
)

var codecs sync.Map // by reflect.Type

// For returns the codec that takes all of a type. Any goroutine may use it.
func For(typ reflect.Type) *Codec {
	codec, known := codecs.Load(typ)
	if !known {
		codec, _ = codecs.LoadOrStore(typ, Compile(typ, false))
	}
	return codec.(*Codec)
}

// Marshal appends one of the cluster's own messages, which hold nothing that Append refuses. refs may be nil if it
// holds no entity.
func Marshal[T any](to []byte, value *T, refs Refs) []byte {
	to, err := For(reflect.TypeFor[T]()).Append(to, unsafe.Pointer(value), refs)
	if err != nil {
		panic(err)
	}
	return to
}

// Unmarshal undoes Marshal.
func Unmarshal[T any](data []byte, refs Refs) (value T, err error) {
	err = For(reflect.TypeFor[T]()).Read(unsafe.Pointer(&value), data, refs)
	return value, err
}
