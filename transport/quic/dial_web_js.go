package quic

import (
	"context"
	"encoding/hex"
	"errors"
	"fmt"
	"syscall/js"

	"github.com/sightline/sightline/transport"
	"github.com/sightline/sightline/transport/internal/browser"
	"github.com/sightline/sightline/transport/internal/pump"
)

// browserQueue is how many datagrams the browser holds while the page is busy. Its default is less than a frame.
const browserQueue = 256

type platformSettings struct{}

// browserSocket is a pump.Socket on the browser's WebTransport.
type browserSocket struct {
	session, reader, writer js.Value
	buffer                  [transport.MaxPacket + 1]byte
}

func (s settings) dialWeb(ctx context.Context, url string) (pump.Socket, error) {
	session, err := newSession(url, s.trustedHash)
	if err != nil {
		return nil, err
	}
	session.Get("closed").Call("catch", js.Global().Get("Boolean")) // Read reports a failure, not the console
	defer context.AfterFunc(ctx, func() { session.Call("close") })()
	if _, err := await(session.Get("ready")); err != nil {
		return nil, errors.Join(ctx.Err(), err)
	}
	datagrams := session.Get("datagrams")
	// The standard has renamed this setting, and replaced the writable property with a method.
	datagrams.Set("incomingHighWaterMark", browserQueue)
	datagrams.Set("incomingMaxBufferedDatagrams", browserQueue)
	writable := datagrams.Get("writable")
	if writable.IsUndefined() {
		writable = datagrams.Call("createWritable")
	}
	reader := datagrams.Get("readable").Call("getReader")
	return &browserSocket{session: session, reader: reader, writer: writable.Call("getWriter")}, nil
}

func newSession(url, trustedHash string) (session js.Value, err error) {
	constructor := js.Global().Get("WebTransport")
	if constructor.IsUndefined() {
		return session, errors.New("this page has no WebTransport: it needs a recent browser, and https or localhost")
	}
	options := map[string]any{}
	if trustedHash != "" {
		const sha256Size = 32 // importing crypto/sha256 would link it
		hash, err := hex.DecodeString(trustedHash)
		if err != nil || len(hash) != sha256Size {
			return session, fmt.Errorf("the trusted hash %q is not a SHA-256 in hexadecimal", trustedHash)
		}
		options["serverCertificateHashes"] = []any{map[string]any{"algorithm": "sha-256", "value": browser.Bytes(hash)}}
	}
	return browser.New(constructor, url, options)
}

func (s *browserSocket) Read() ([]byte, error) {
	if result, err := await(s.reader.Call("read")); err == nil && !result.Get("done").Bool() {
		return s.buffer[:js.CopyBytesToGo(s.buffer[:], result.Get("value"))], nil
	}
	info, err := await(s.session.Get("closed"))
	if err != nil {
		return nil, err
	}
	if info.Get("closeCode").IsUndefined() {
		return nil, peerClosed(0, "")
	}
	return nil, peerClosed(uint64(info.Get("closeCode").Float()), info.Get("reason").String())
}

func (s *browserSocket) Write(packets [][]byte) error {
	for _, packet := range packets {
		if _, err := await(s.writer.Call("write", browser.Bytes(packet))); err != nil {
			return err
		}
	}
	return nil
}

func (s *browserSocket) Close(why transport.Closed) {
	s.session.Call("close", map[string]any{"closeCode": wireCode(why.Code), "reason": why.Reason})
}

func (s *browserSocket) Abort(why transport.Closed) { s.Close(why) }

func await(promise js.Value) (value js.Value, err error) {
	settled := make(chan struct{})
	resolve := js.FuncOf(func(_ js.Value, args []js.Value) any {
		value = args[0]
		close(settled)
		return nil
	})
	defer resolve.Release()
	reject := js.FuncOf(func(_ js.Value, args []js.Value) any {
		err = errors.New(js.Global().Call("String", args[0]).String())
		close(settled)
		return nil
	})
	defer reject.Release()
	promise.Call("then", resolve, reject)
	<-settled
	return value, err
}
