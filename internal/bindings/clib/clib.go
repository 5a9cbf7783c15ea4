//go:build sightline_c

package clib

import "C"

import (
	"errors"
	"fmt"
	"math"
	"runtime/debug"
	"strings"
	"sync"
	"unsafe"

	"github.com/sightline/sightline"
	"github.com/sightline/sightline/internal/bindings/flat"
	"github.com/sightline/sightline/transport"
	"github.com/sightline/sightline/transport/quic"
	"github.com/sightline/sightline/transport/ws"
)

// Dial knows the transports that a program has.
func Dial(url, trustHash string) (transport.Dialer, error) {
	switch scheme, address, _ := strings.Cut(url, "://"); scheme {
	case "ws", "wss":
		return ws.Dialer(url), nil
	case "quic":
		return quic.Dialer(address, quic.TrustHash(trustHash)), nil
	}
	return nil, fmt.Errorf("the URL %q must start with ws:// or wss:// for WebSocket, or quic://", url)
}

// gameMain is linked by name, since nothing else runs the main of a C library.
//
//go:linkname gameMain main.main
func gameMain()

var served = flat.Broken(errors.New("the game's main returned without calling bindings.Export"))

// Serve is called from the game's main.
func Serve(library *flat.Library) { served = library }

var library = sync.OnceValue(func() (result *flat.Library) {
	defer func() {
		if value := recover(); value != nil {
			result = flat.Broken(&sightline.PanicError{Value: value, Stack: debug.Stack()})
		}
	}()
	gameMain()
	return served
})

// noRoom is returned for a buffer that could not hold even the failure.
const noRoom = math.MinInt32

// The exports are called from entry.c.

//export attachThread
func attachThread() {}

//export openClient
func openClient(callback unsafe.Pointer, context uintptr, options unsafe.Pointer, size int32, reply unsafe.Pointer, room int32) int32 {
	if reply == nil || room < flat.LeastRoom {
		return noRoom
	}
	return sizeOf(library().Open(wrap(callback, context), bytesAt(options, size), bytesAt(reply, room)[:0]))
}

//export callClient
func callClient(client, op, typ uint32, entity uint64, data unsafe.Pointer, size int32, reply unsafe.Pointer, room int32) int32 {
	if reply == nil || room < flat.LeastRoom {
		return noRoom
	}
	request := flat.Request{Op: flat.Op(op), Type: typ, Entity: entity, Data: bytesAt(data, size)}
	return sizeOf(library().Call(client, request, bytesAt(reply, room)[:0]))
}

func bytesAt(first unsafe.Pointer, size int32) []byte {
	if first == nil || size < 0 {
		return nil
	}
	return unsafe.Slice((*byte)(first), size)
}

// sizeOf is negative for a failure. A reply that outgrew the caller's buffer has moved out of it, and is dropped.
func sizeOf(reply []byte, ok bool) int32 {
	if !ok {
		return -int32(len(reply))
	}
	return int32(len(reply))
}
