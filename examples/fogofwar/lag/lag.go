// Package lag makes any connection slow and lossy, by passing its packets through a [transport.Link].
package lag

import (
	"context"
	"math"
	"time"

	"github.com/sightline/sightline/examples/fogofwar/game"
	"github.com/sightline/sightline/transport"
)

// The most that Set allows.
const (
	MaxRoundTrip = time.Second
	MaxLoss      = 0.9
)

// Conn is the client's end. Call Advance once per tick.
type Conn struct {
	socket    transport.Conn
	link      *transport.Link
	near, far transport.Conn // the link's ends
	ended     error
}

// Dial opens a connection with no faults yet. It waits for up to ten seconds.
func Dial(ctx context.Context, dial transport.Dialer, seed uint64) (*Conn, error) {
	ctx, cancel := context.WithTimeout(ctx, 10*time.Second)
	defer cancel()
	socket, err := dial(ctx)
	if err != nil {
		return nil, err
	}
	link := transport.NewLink(seed, transport.Faults{})
	return &Conn{socket: socket, link: link, near: link.ClientEnd(), far: link.ServerEnd()}, nil
}

// Set gives the round trip, which is rounded to whole ticks, and the share of packets lost in each direction.
func (c *Conn) Set(roundTrip time.Duration, loss float64) {
	roundTrip, loss = min(max(roundTrip, 0), MaxRoundTrip), min(loss, MaxLoss)
	ticks := int(math.Round(roundTrip.Seconds() * game.TickRate))
	c.link.SetFaults(transport.Faults{Loss: loss, Delay: ticks - ticks/2}, transport.Faults{Loss: loss, Delay: ticks / 2})
}

// Advance sends on the packets that are due, and moves time on by a tick.
func (c *Conn) Advance() {
	for packet, _ := c.far.Receive(); packet != nil; packet, _ = c.far.Receive() {
		_ = c.socket.Send(packet) // Poll hears of the socket's end too
	}
	c.link.Advance()
}

// Poll starts the packets that the socket has on their slow way. It reports whether it is worth waiting for more:
// none had come, and the socket is open.
func (c *Conn) Poll() (waiting bool) {
	for waiting = true; c.ended == nil; waiting = false {
		var packet []byte
		if packet, c.ended = c.socket.Receive(); packet == nil {
			break
		}
		_ = c.far.Send(packet) // the link is never closed
	}
	return waiting && c.ended == nil
}

// Send implements [transport.Conn].
func (c *Conn) Send(packet []byte) error { return c.near.Send(packet) }

// Receive implements [transport.Conn].
func (c *Conn) Receive() ([]byte, error) {
	c.Poll()
	if packet, _ := c.near.Receive(); packet != nil {
		return packet, nil
	}
	return nil, c.ended
}

// Close implements [transport.Conn].
func (c *Conn) Close(why transport.Closed) { c.socket.Close(why) }
