package ws

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"syscall/js"
	"time"

	"github.com/sightline/sightline/transport"
	"github.com/sightline/sightline/transport/internal/browser"
)

const (
	// maxWaiting is how many messages wait for Read, which the pump calls at once.
	maxWaiting = 256
	// maxBuffered is how many bytes the browser may hold before Write waits. It would hold any number.
	maxBuffered = 16 << 10
	// normalClosure is the one status that a page may close with, beside those of applications.
	normalClosure = 1000
)

type platformSettings struct{}

// socket is a pump.Socket on the browser's WebSocket.
type socket struct {
	webSocket js.Value
	listeners map[string]js.Func
	messages  chan js.Value
	opened    chan struct{}
	ended     context.Context // its cause says why
	end       context.CancelCauseFunc
	freeing   sync.Once
	buffer    [transport.MaxPacket + 1]byte
}

func (platformSettings) dial(ctx context.Context, url string) (*socket, error) {
	webSocket, err := browser.New(js.Global().Get("WebSocket"), url)
	if err != nil {
		return nil, fmt.Errorf("ws: dialing %s: %w", url, err)
	}
	s := newSocket(webSocket)
	select {
	case <-s.opened:
		return s, nil
	case <-s.ended.Done():
		err = context.Cause(s.ended)
	case <-ctx.Done():
		err = ctx.Err()
	}
	// A browser connects to a host one WebSocket at a time, so one that is left connecting would block every later dial.
	s.Abort(transport.Closed{})
	return nil, fmt.Errorf("ws: dialing %s: %w", url, err)
}

func newSocket(webSocket js.Value) *socket {
	s := &socket{webSocket: webSocket, listeners: map[string]js.Func{}, messages: make(chan js.Value, maxWaiting), opened: make(chan struct{})}
	s.ended, s.end = context.WithCancelCause(context.Background())
	webSocket.Set("binaryType", "arraybuffer")
	s.listen("open", func(js.Value) { close(s.opened) })
	s.listen("close", func(event js.Value) {
		s.end(fmt.Errorf("the WebSocket closed with status %d", event.Get("code").Int()))
	})
	s.listen("message", func(event js.Value) {
		if len(s.messages) == maxWaiting { // a listener must not block
			<-s.messages
		}
		s.messages <- event.Get("data")
	})
	return s
}

func (s *socket) listen(name string, handle func(event js.Value)) {
	s.listeners[name] = js.FuncOf(func(_ js.Value, args []js.Value) any {
		handle(args[0])
		return nil
	})
	s.webSocket.Call("addEventListener", name, s.listeners[name])
}

func (s *socket) Read() ([]byte, error) {
	var data js.Value
	select {
	case data = <-s.messages:
	case <-s.ended.Done():
		if len(s.messages) == 0 {
			return nil, context.Cause(s.ended)
		}
		data = <-s.messages
	}
	if data.Type() == js.TypeString {
		return nil, parseFarewell([]byte(data.String()))
	}
	return s.buffer[:js.CopyBytesToGo(s.buffer[:], browser.View(data))], nil
}

func (s *socket) Write(packets [][]byte) error {
	const poll = 5 * time.Millisecond // no event tells of room
	for _, packet := range packets {
		for s.ended.Err() == nil && s.webSocket.Get("bufferedAmount").Int() > maxBuffered {
			time.Sleep(poll)
		}
		if s.ended.Err() != nil {
			return context.Cause(s.ended)
		}
		s.webSocket.Call("send", browser.Bytes(packet))
	}
	return nil
}

func (s *socket) Close(why transport.Closed) {
	if s.ended.Err() == nil {
		s.webSocket.Call("send", string(farewell(why)))
	}
}

// Abort leaves it to the browser to send what it holds, and to give up on a peer that does not answer.
func (s *socket) Abort(transport.Closed) {
	s.end(errors.New("the WebSocket was closed"))
	s.freeing.Do(func() {
		for name, listener := range s.listeners {
			s.webSocket.Call("removeEventListener", name, listener)
			listener.Release()
		}
		s.webSocket.Call("close", normalClosure)
	})
}
