package browser

import (
	"fmt"
	"syscall/js"
)

var uint8Array = js.Global().Get("Uint8Array")

// Bytes returns a copy as a Uint8Array.
func Bytes(data []byte) js.Value {
	array := uint8Array.New(len(data))
	js.CopyBytesToJS(array, data)
	return array
}

// View returns a Uint8Array over an ArrayBuffer.
func View(buffer js.Value) js.Value { return uint8Array.New(buffer) }

// New calls a constructor, and returns what that throws, as for a bad URL.
func New(constructor js.Value, args ...any) (object js.Value, err error) {
	defer func() {
		if thrown := recover(); thrown != nil {
			err = fmt.Errorf("%v", thrown)
		}
	}()
	return constructor.New(args...), nil
}
