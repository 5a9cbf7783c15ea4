//go:build sightline_c

package clib

/*
#include <stdint.h>

typedef void (*sightline_callback)(uintptr_t context, uint32_t signal, uint32_t type, uint64_t entity, const void *data, int32_t size);

static void call_back(void *callback, uintptr_t context, uint32_t signal, uint32_t type, uint64_t entity, const void *data, int32_t size) {
	((sightline_callback)callback)(context, signal, type, entity, data, size);
}
*/
import "C"

import (
	"unsafe"

	"github.com/sightline/sightline/internal/bindings/flat"
)

// wrap is apart from the exports, since cgo allows a file that has those no C function of its own.
func wrap(callback unsafe.Pointer, context uintptr) flat.Callback {
	return func(signal flat.Signal, typ uint32, entity uint64, data []byte) {
		if callback != nil {
			first := unsafe.Pointer(unsafe.SliceData(append([]byte(nil), data...))) // cgo refuses bytes that lie beside a pointer
			C.call_back(callback, C.uintptr_t(context), C.uint32_t(signal), C.uint32_t(typ), C.uint64_t(entity), first, C.int32_t(len(data)))
		}
	}
}
