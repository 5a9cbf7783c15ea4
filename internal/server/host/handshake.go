package host

import (
	"context"
	"errors"
	"net/netip"

	"github.com/sightline/sightline/ecs"
	"github.com/sightline/sightline/internal/session"
	"github.com/sightline/sightline/internal/wire"
	"github.com/sightline/sightline/transport"
)

// maxParsedPerTick keeps strangers who all finish a long hello at once from stalling a tick. The rest wait their turn.
const maxParsedPerTick = 256 << 10

const sessionOver = "the session is over: its token is wrong, expired or replaced, or its player has left"

type candidate struct {
	conn   transport.Conn
	player ecs.PlayerID // 0 unless the game has vouched for it
	// rank is its place among its network's candidates, when there are too many.
	network netip.Prefix
	rank    int
	since   uint64
	flood   flood
	parts   *wire.Assembly
	hello   *session.Hello
	// mismatch names the game's types, so only a client that would be admitted is told of it.
	mismatch error

	verdict chan verdict
	cancel  context.CancelFunc

	registration *registration
}

// advance takes a handshake as far as it can go in this tick.
func (h *Host) advance(c *candidate) *transport.Closed {
	if err := c.flood.drain(c.conn, c.read); err != nil {
		return new(transport.ReasonFor(err))
	}
	if why := h.parseHello(c); why != nil {
		return why
	}
	switch {
	case h.HandshakeTime != 0 && h.tick-c.since > h.HandshakeTime:
		return refusal(transport.TimedOut, "the handshake took more than %d ticks", h.HandshakeTime)
	case c.hello == nil:
		return nil
	case c.registration != nil:
		return h.awaitRegistry(c)
	case c.player != 0:
		return h.seat(c, h.find(c.player), "")
	case c.hello.Token != session.Token{}:
		return h.seat(c, h.tokens[c.hello.Token], "")
	case c.verdict == nil:
		return h.authenticate(c)
	}
	return h.awaitVerdict(c)
}

func (c *candidate) read(packet []byte) error {
	header, payload, err := wire.ParsePacket(packet, 0)
	if err == nil && header.Kind == wire.Farewell {
		return nil // it comes again
	}
	if err == nil && header.Kind != wire.Hello {
		err = errors.New("it is no hello")
	}
	if err == nil && c.hello == nil {
		if c.parts == nil {
			c.parts = &wire.Assembly{}
			c.parts.Start(header)
		}
		_, err = c.parts.Add(header, payload)
	}
	if err != nil {
		return refusal(transport.BadPacket, "a packet in the handshake: %v", err)
	}
	return nil
}

func (h *Host) parseHello(c *candidate) (why *transport.Closed) {
	if c.parts == nil || c.parts.Arrived < c.parts.Parts || c.player == 0 && h.parsed > maxParsedPerTick {
		return nil
	}
	message := c.parts.AppendMessage(nil)
	c.parts = nil
	if c.player == 0 {
		h.parsed += len(message)
	}
	c.hello, why = session.ParseHello(message)
	if why == nil {
		c.mismatch, c.hello.Schema = h.schema.Compare(c.hello.Schema), nil
	}
	return why
}

func (h *Host) full() *transport.Closed {
	return refusal(transport.Overloaded, "the server has %d sessions, which is its limit", h.MaxConnections)
}

// seat gives the connection to p, or to a new player if the candidate has been authenticated.
func (h *Host) seat(c *candidate, p *peer, identity string) *transport.Closed {
	switch {
	case h.Registry != nil:
		return h.register(c, identity)
	case p == nil && c.verdict == nil:
		return refusal(transport.Refused, sessionOver)
	case c.mismatch != nil:
		return refusal(transport.SchemaMismatch, "%v", c.mismatch)
	case (p == nil || !p.inSession) && h.sessions >= h.MaxConnections:
		return h.full()
	}
	token, err := h.newToken()
	if err != nil {
		return refusal(transport.Overloaded, "making a token: %v", err)
	}
	if p == nil {
		p = h.find(h.AddPlayer())
		p.accepted = true
	}
	return h.take(c, p, token, p.welcome.Player != 0, identity)
}

// take ends the handshake. p is nil if a cluster's registry knows of no such session.
func (h *Host) take(c *candidate, p *peer, token session.Token, resumed bool, identity string) *transport.Closed {
	if p == nil {
		return refusal(transport.Refused, sessionOver)
	}
	h.disconnect(p, refusal(transport.Replaced, "the player connected again"))
	if p.left {
		return refusal(transport.Refused, "the session is over: its player has left")
	}
	conn := c.conn
	h.release(c, nil)
	h.attach(p, conn, c.hello, token)
	h.announce(p, resumed, identity)
	return nil
}

// announce stops once a callback has removed the player, so that no other hears of a join after the leave.
func (h *Host) announce(p *peer, resumed bool, identity string) {
	if resumed {
		h.totals.Resumes++
		for i := 0; i < len(h.Resumed) && !p.left; i++ {
			h.Resumed[i](p.id)
		}
		return
	}
	h.totals.Joins++
	for i := 0; i < len(h.Joined) && !p.left; i++ {
		h.Joined[i](p.id, identity)
	}
}
