package wasm

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"syscall/js"

	"github.com/sightline/sightline/internal/bindings/flat"
	"github.com/sightline/sightline/transport"
	"github.com/sightline/sightline/transport/quic"
	"github.com/sightline/sightline/transport/ws"
)

// Dial knows the transports that a browser has.
func Dial(url, trustHash string) (transport.Dialer, error) {
	switch scheme, _, _ := strings.Cut(url, "://"); scheme {
	case "ws", "wss":
		return ws.Dialer(url), nil
	case "https":
		return quic.WebTransportDialer(url, quic.TrustHash(trustHash)), nil
	}
	return nil, fmt.Errorf("the URL %q must start with ws:// or wss:// for WebSocket, or https:// for WebTransport", url)
}

// exports keeps its buffers from call to call. A call from inside a callback may share them, since an operation has
// read its data before it calls back, and writes its reply after.
type exports struct {
	library     *flat.Library
	data, reply []byte
}

// Serve gives open and call to the global function that the module's first argument names. It never returns.
func Serve(library *flat.Library) {
	if len(os.Args) < 2 {
		panic("this module is a Sightline client: load it through its generated index.js")
	}
	x := &exports{library: library, reply: make([]byte, 0, flat.LeastRoom)}
	js.Global().Call(os.Args[1], js.FuncOf(x.open), js.FuncOf(x.call))
	select {}
}

// open takes a callback, the options, their size, and room for the reply.
func (x *exports) open(_ js.Value, args []js.Value) any {
	callback, uint8Array := args[0], js.Global().Get("Uint8Array")
	reply, ok := x.library.Open(func(signal flat.Signal, typ uint32, entity uint64, data []byte) {
		bytes := js.Undefined()
		if len(data) > 0 {
			bytes = uint8Array.New(len(data))
			js.CopyBytesToJS(bytes, data)
		}
		callback.Invoke(uint32(signal), typ, entity, bytes)
	}, x.take(args[1], args[2].Int()), x.reply[:0])
	return x.give(args[3], reply, ok)
}

// call takes a client, an operation, a type, an entity, data, its size, and room for the reply.
func (x *exports) call(_ js.Value, args []js.Value) any {
	request := flat.Request{Op: flat.Op(args[1].Int()), Type: uint32(args[2].Int()), Entity: uint64(args[3].Int()), Data: x.take(args[4], args[5].Int())}
	reply, ok := x.library.Call(uint32(args[0].Int()), request, x.reply[:0])
	return x.give(args[6], reply, ok)
}

func (x *exports) take(data js.Value, size int) []byte {
	x.data = slices.Grow(x.data[:0], size)[:size]
	if size > 0 {
		js.CopyBytesToGo(x.data, data)
	}
	return x.data
}

// give returns the reply's size, which is negative for a failure.
func (x *exports) give(room js.Value, reply []byte, ok bool) int {
	x.reply = reply
	if len(reply) > 0 {
		js.CopyBytesToJS(room, reply)
	}
	if !ok {
		return -len(reply)
	}
	return len(reply)
}
