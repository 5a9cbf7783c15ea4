//go:build sightline_c

package clib

// #include "entry.h"
import "C"

import (
	"unsafe"

	"github.com/sightline/sightline/internal/bindings/flat"
)

func wrap(callback unsafe.Pointer, context uintptr) flat.Callback {
	return func(signal flat.Signal, typ uint32, entity uint64, data []byte) {
		if callback != nil {
			first := unsafe.Pointer(unsafe.SliceData(append([]byte(nil), data...))) // cgo refuses bytes that lie beside a pointer
			C.sightline_call_back(callback, C.uintptr_t(context), C.uint32_t(signal), C.uint32_t(typ), C.uint64_t(entity), first, C.int32_t(len(data)))
		}
	}
}
