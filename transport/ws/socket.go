//go:build !js

package ws

import (
	"context"
	"errors"
	"io"

	"github.com/coder/websocket"

	"github.com/sightline/sightline/transport"
)

// socket is a pump.Socket. It passes no deadlines to the library, where each costs allocations: Abort ends all waits.
type socket struct {
	conn   *websocket.Conn
	sever  func() // closes what is beneath conn
	buffer [transport.MaxPacket + 1]byte
}

func newSocket(conn *websocket.Conn, sever func()) *socket {
	conn.SetReadLimit(-1) // Read stops by itself, and the library's limit would close without our reason
	return &socket{conn: conn, sever: sever}
}

func (s *socket) Read() ([]byte, error) {
	kind, message, err := s.conn.Reader(context.Background())
	if err != nil {
		return nil, err
	}
	// Not io.ReadFull, which reports a short message and a broken connection alike.
	size := 0
	for err == nil && size < len(s.buffer) {
		var n int
		n, err = message.Read(s.buffer[size:])
		size += n
	}
	if err != nil && !errors.Is(err, io.EOF) {
		return nil, err
	}
	if kind == websocket.MessageText {
		return nil, parseFarewell(s.buffer[:size])
	}
	return s.buffer[:size], nil
}

func (s *socket) Write(packets [][]byte) error {
	for _, packet := range packets {
		if err := s.conn.Write(context.Background(), websocket.MessageBinary, packet); err != nil {
			return err
		}
	}
	return nil
}

func (s *socket) Close(why transport.Closed) {
	// A peer that is gone cannot be told, and there is nothing else to do about it.
	_ = s.conn.Write(context.Background(), websocket.MessageText, farewell(why))
	_ = s.conn.Close(websocket.StatusNormalClosure, "")
}

func (s *socket) Abort(transport.Closed) { s.sever() }
