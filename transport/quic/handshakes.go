//go:build !js

package quic

import (
	"context"
	"errors"
	"net"
	"net/netip"
	"sync"

	quicgo "github.com/quic-go/quic-go"

	"github.com/sightline/sightline/transport"
)

const defaultMaxHandshakes = 1024

// handshakes counts the connections that have begun and have not yet been given to the server.
type handshakes struct {
	limit int

	mu        sync.Mutex
	pending   int
	byNetwork map[netip.Prefix]int
}

func newHandshakes(limit int) *handshakes {
	if limit <= 0 {
		limit = defaultMaxHandshakes
	}
	return &handshakes{limit: limit, byNetwork: map[netip.Prefix]int{}}
}

type handshakeKey struct{}

var errTooManyHandshakes = errors.New("quic: too many handshakes in progress")

// crowded makes clients prove their address once a quarter of the places are taken, so forged ones take no more.
func (h *handshakes) crowded(net.Addr) bool {
	h.mu.Lock()
	defer h.mu.Unlock()
	return h.pending >= h.limit/4
}

// take gives a network a place while it has fewer than are free, so that no few can take them all.
func (h *handshakes) take(network netip.Prefix) bool {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.byNetwork[network] >= h.limit-h.pending {
		return false
	}
	h.pending++
	h.byNetwork[network]++
	return true
}

func (h *handshakes) release(network netip.Prefix) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.pending--
	h.byNetwork[network]--
	if h.byNetwork[network] == 0 {
		delete(h.byNetwork, network)
	}
}

// begin takes a place, until the connection ends or finishHandshake is called.
func (h *handshakes) begin(ctx context.Context, client *quicgo.ClientInfo) (context.Context, error) {
	network := transport.NetworkOf(addressOf(client.RemoteAddr))
	if !h.take(network) {
		return nil, errTooManyHandshakes
	}
	cancelRelease := context.AfterFunc(ctx, func() { h.release(network) })
	return context.WithValue(ctx, handshakeKey{}, func() bool {
		first := cancelRelease()
		if first {
			h.release(network)
		}
		return first
	}), nil
}

// finishHandshake frees a connection's place. It returns false if that has already happened.
func finishHandshake(conn *quicgo.Conn) bool {
	return conn.Context().Value(handshakeKey{}).(func() bool)()
}

func addressOf(peer net.Addr) netip.Addr { return peer.(*net.UDPAddr).AddrPort().Addr().Unmap() }
