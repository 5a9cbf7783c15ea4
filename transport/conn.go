// Package transport is how packets travel between a server and its clients: a small connection interface, and an
// in-memory link with seeded faults. Real sockets are in the packages beneath it.
package transport

import (
	"context"
	"net/netip"
)

// MaxPacket is the most bytes that Sightline puts in one packet, and the most that it accepts.
const MaxPacket = 1100

// Conn carries packets to one peer. It may lose, repeat and reorder them, but never alters or splits one.
//
// No method blocks. Sightline calls them from one goroutine at a time, though not always the same one.
type Conn interface {
	// Send hands over one packet of 1 to MaxPacket bytes, and keeps no reference to it. When the peer is slow it
	// drops packets rather than let a queue grow. An error means that the connection has ended.
	Send(packet []byte) error
	// Receive returns the next packet, or nil if none waits. The bytes are valid until the next call.
	// An error means that the connection has ended. It is a *Closed if either side gave a reason.
	Receive() ([]byte, error)
	// Close ends the connection and tells the peer why, if it can. Later calls do nothing.
	Close(why Closed)
}

// Dialer opens a new connection to one server each time it is called, so that a client can reconnect.
// The context bounds the dialing alone: the connection outlives it.
//
// A server that turns the client away at once may do so before dialing ends. The error then wraps a *Closed.
type Dialer func(ctx context.Context) (Conn, error)

// Addressed is a Conn that knows where its client is. A crowded server shares its places for handshakes among networks.
type Addressed interface {
	// RemoteAddr is the zero value if it is not known.
	RemoteAddr() netip.Addr
}

// NetworkOf returns what one party is taken to hold: an IPv4 address, or the /48 around an IPv6 one.
func NetworkOf(address netip.Addr) netip.Prefix {
	address = address.Unmap()
	network, _ := address.Prefix(min(address.BitLen(), 48)) // it fails only for a length out of range
	return network
}

// Lingerer is a Conn whose Close goes on in the background. A client that closes, or a server that shuts down, waits for it.
type Lingerer interface {
	// Linger returns a channel that is closed once the peer has been told why the connection ended, or given up on,
	// which must take no more than a few seconds.
	Linger() <-chan struct{}
}

// Linger returns a Lingerer's channel, and for any other Conn one that is closed.
func Linger(conn Conn) <-chan struct{} {
	if lingerer, ok := conn.(Lingerer); ok {
		return lingerer.Linger()
	}
	done := make(chan struct{})
	close(done)
	return done
}
