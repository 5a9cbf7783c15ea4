//go:build (amd64 || arm64) && !purego

package cache

import "unsafe"

//go:noescape
func prefetch(from unsafe.Pointer, size uintptr)

//go:noescape
func prefetchEach(table unsafe.Pointer, size uintptr, indexes []uint32)
