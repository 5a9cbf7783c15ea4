package lobby

import (
	"context"
	"errors"
	"net/netip"
	"slices"

	"github.com/sightline/sightline/ecs"
	"github.com/sightline/sightline/internal/schema"
	"github.com/sightline/sightline/internal/session"
	"github.com/sightline/sightline/internal/wire"
	"github.com/sightline/sightline/transport"
)

// maxParsedPerTick keeps strangers who all finish a long hello at once from stalling a tick. The rest wait their turn.
const maxParsedPerTick = 256 << 10

const sessionOver = "the session is over: its token is wrong, expired or replaced, or its player has left"

// A Candidate is a connection in its handshake.
type Candidate struct {
	// Player is 0 unless the game has vouched for the connection.
	Player ecs.PlayerID
	// Hello has no Schema, which could take far more memory than the packets did.
	Hello *session.Hello
	// Login is the hook's answer, once it has come.
	Login *Login
	// Leg is 0 unless the connection has been in another room. See [session.Move].
	Leg uint64
	// Await, if the door has set it, is called in the door's place.
	Await func() *transport.Closed

	conn    transport.Conn
	trusted bool
	// rank is its place among its network's candidates, when there are too many.
	network netip.Prefix
	rank    int
	since   uint64
	flood   session.Flood
	parts   *wire.Assembly
	message []byte
	// farewell is that of the room before, or a description. It is repeated until the hello comes.
	farewell *session.Farewell
	done     func()

	// described has the digests of the descriptions that it was sent since its last move.
	described []uint64
	// hadToken is set once a token has turned out to be stale.
	hadToken bool
	verdict  chan verdict
	cancel   context.CancelFunc
	// askedAt is the count of departures when the hook was called.
	askedAt uint64
}

// Schema is the client's. What differs from the server's names the game's types, so only a client that would be
// admitted may be told of it.
func (c *Candidate) Schema() []schema.Entry {
	hello, _ := session.ParseHello(c.message) // it has been parsed before
	return hello.Schema
}

func (l *Lobby) advance(c *Candidate) *transport.Closed {
	if err := c.flood.Drain(c.conn, c.read); err != nil {
		return new(transport.ReasonFor(err))
	}
	if why := l.parseHello(c); why != nil {
		return why
	}
	switch {
	case l.HandshakeTime != 0 && l.tick-c.since > l.HandshakeTime:
		return session.Refusal(transport.TimedOut, "the handshake took more than %d ticks", l.HandshakeTime)
	case c.Hello == nil && c.farewell != nil:
		c.farewell.Step(func(packet []byte) { _ = c.conn.Send(packet) }) // the next Receive reports an error
		return nil
	case c.Hello == nil:
		return nil
	case c.Await != nil:
		return c.Await()
	case c.Player != 0 || c.Login != nil || c.Hello.Token != session.Token{}:
		return l.door(c)
	case l.front != nil:
		return l.passToFront(c)
	case c.verdict == nil:
		return l.authenticate(c)
	}
	return l.awaitVerdict(c)
}

// Describe sends a client the server's description of its schema, and waits for its next hello. It reports false for one
// that has had that already. A Login stays good.
func (c *Candidate) Describe(description []byte, digest uint64) bool {
	if slices.Contains(c.described, digest) {
		return false
	}
	c.described = append(c.described, digest)
	c.beginLeg(description)
	return true
}

// Redirect sends a client the farewell of a move that it has missed, and waits for its next hello.
func (c *Candidate) Redirect(farewell []byte) {
	c.described = nil
	c.beginLeg(farewell)
}

func (c *Candidate) beginLeg(farewell []byte) {
	c.Hello, c.farewell = nil, session.NewFarewell(farewell, c.Leg)
	c.Leg++
}

// FallBack is for a candidate whose token the door does not know. The hook is asked, as if there had been no token.
func (l *Lobby) FallBack(c *Candidate) *transport.Closed {
	c.Await = nil
	switch {
	case c.Player != 0 || l.front == nil && l.Hook == nil:
		return session.Refusal(transport.Refused, sessionOver)
	case l.front != nil: // the player may have moved to another room
		return l.passToFront(c)
	}
	c.Hello.Token, c.Login, c.verdict, c.hadToken = session.Token{}, nil, nil, true
	return nil
}

func (c *Candidate) read(packet []byte) error {
	header, payload, err := wire.ParsePacket(packet, 0)
	switch {
	case err != nil:
	case c.farewell != nil && (header.Kind != wire.Hello || header.Tick != c.Leg):
		c.farewell.Read(packet) // anything else was for the leg before
	case header.Kind == wire.Farewell: // it comes again
	case header.Kind != wire.Hello:
		err = errors.New("it is no hello")
	case c.Hello == nil:
		if c.parts == nil {
			c.parts = &wire.Assembly{}
			c.parts.Start(header)
		}
		_, err = c.parts.Add(header, payload)
	}
	if err != nil {
		return session.Refusal(transport.BadPacket, "a packet in the handshake: %v", err)
	}
	return nil
}

func (l *Lobby) parseHello(c *Candidate) (why *transport.Closed) {
	if c.parts == nil || c.parts.Arrived < c.parts.Parts || !c.trusted && l.parsed > maxParsedPerTick {
		return nil
	}
	c.message, c.parts = c.parts.AppendMessage(nil), nil
	if !c.trusted {
		l.parsed += len(c.message)
	}
	c.Hello, why = session.ParseHello(c.message)
	if why == nil {
		c.Hello.Schema = nil
	}
	if why == nil && c.hadToken {
		c.Hello.Token = session.Token{}
	}
	return why
}
