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
	transport.Conn
	link   *transport.Link
	socket *polled
}

// Dial opens a connection with no faults yet. It waits for up to ten seconds.
func Dial(ctx context.Context, dial transport.Dialer, seed uint64) (*Conn, error) {
	ctx, cancel := context.WithTimeout(ctx, 10*time.Second)
	defer cancel()
	socket, err := dial(ctx)
	if err != nil {
		return nil, err
	}
	c := &Conn{link: transport.NewLink(seed, transport.Faults{}), socket: &polled{Conn: socket}}
	c.Conn = c.link.Wrap(c.socket)
	return c, nil
}

// Set gives the round trip, which is rounded to whole ticks, and the share of packets lost in each direction.
func (c *Conn) Set(roundTrip time.Duration, loss float64) {
	roundTrip, loss = min(max(roundTrip, 0), MaxRoundTrip), min(loss, MaxLoss)
	ticks := int(math.Round(roundTrip.Seconds() * game.TickRate))
	c.link.SetFaults(transport.Faults{Loss: loss, Delay: ticks - ticks/2}, transport.Faults{Loss: loss, Delay: ticks / 2})
}

// Advance moves time on by a tick.
func (c *Conn) Advance() { c.link.Advance() }

// Poll reports whether it is worth waiting for the socket: nothing has come, and it is open.
func (c *Conn) Poll() (waiting bool) {
	c.socket.packet, c.socket.err = c.socket.Receive()
	return c.socket.packet == nil && c.socket.err == nil
}

// polled keeps what Poll received.
type polled struct {
	transport.Conn
	packet []byte
	err    error
}

func (p *polled) Receive() (packet []byte, err error) {
	packet, p.packet = p.packet, nil
	if packet != nil || p.err != nil {
		return packet, p.err
	}
	return p.Conn.Receive()
}

// Linger implements [transport.Lingerer].
func (c *Conn) Linger() <-chan struct{} { return transport.Linger(c.socket.Conn) }
