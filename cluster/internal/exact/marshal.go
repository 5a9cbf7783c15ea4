package exact

import (
	"reflect"
	"sync"
	"unsafe"
)

var codecs sync.Map // by reflect.Type

func codecFor[T any]() *Codec {
	codec, known := codecs.Load(reflect.TypeFor[T]())
	if !known {
		codec, _ = codecs.LoadOrStore(reflect.TypeFor[T](), Compile(reflect.TypeFor[T](), false))
	}
	return codec.(*Codec)
}

// Marshal appends one of the cluster's own messages, which hold no entity and nothing that Append refuses.
func Marshal[T any](to []byte, value *T) []byte {
	to, err := codecFor[T]().Append(to, unsafe.Pointer(value), nil)
	if err != nil {
		panic(err)
	}
	return to
}

// Unmarshal undoes Marshal.
func Unmarshal[T any](data []byte) (value T, err error) {
	err = codecFor[T]().Read(unsafe.Pointer(&value), data, nil)
	return value, err
}
