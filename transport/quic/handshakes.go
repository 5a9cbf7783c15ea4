//go:build !js

package quic

import (
	"context"
	"errors"
	"net"
	"sync/atomic"

	quicgo "github.com/quic-go/quic-go"
)

const defaultMaxHandshakes = 1024

// handshakes counts the connections that have begun and have not yet been given to the server.
type handshakes struct {
	limit   int64
	pending atomic.Int64
}

type handshakeKey struct{}

var errTooManyHandshakes = errors.New("quic: too many handshakes in progress")

// crowded makes clients prove their address once a quarter of the places are taken, so forged ones take no more.
func (h *handshakes) crowded(net.Addr) bool { return h.pending.Load() >= h.limit/4 }

// begin takes a place, until the connection ends or finishHandshake is called.
func (h *handshakes) begin(ctx context.Context, _ *quicgo.ClientInfo) (context.Context, error) {
	if h.pending.Add(1) > h.limit {
		h.pending.Add(-1)
		return nil, errTooManyHandshakes
	}
	release := func() { h.pending.Add(-1) }
	cancelRelease := context.AfterFunc(ctx, release)
	return context.WithValue(ctx, handshakeKey{}, func() bool {
		first := cancelRelease()
		if first {
			release()
		}
		return first
	}), nil
}

// finishHandshake frees a connection's place. It returns false if that has already happened.
func finishHandshake(conn *quicgo.Conn) bool {
	return conn.Context().Value(handshakeKey{}).(func() bool)()
}
