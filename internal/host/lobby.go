package host

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/sightline/sightline/ecs"
	"github.com/sightline/sightline/internal/session"
	"github.com/sightline/sightline/internal/wire"
	"github.com/sightline/sightline/transport"
)

// lobby holds the connections that have not finished their handshake.
type lobby struct {
	mu       sync.Mutex
	arrivals []*candidate
	closed   *transport.Closed
	// crowdedOut counts those whom Accept has refused since the last tick.
	crowdedOut uint64
	// pending counts the candidates that came through Accept, and authenticating the calls of the hook that are running.
	pending, authenticating atomic.Int64
	candidates              []*candidate
}

type candidate struct {
	conn   transport.Conn
	player ecs.PlayerID // 0 unless the game has vouched for it
	since  uint64
	parts  *wire.Assembly
	hello  *session.Hello
	flood  flood

	verdict chan verdict
	cancel  context.CancelFunc
}

type verdict struct {
	identity string
	err      error
}

// Accept takes a connection from a stranger. Any goroutine may call it.
func (h *Host) Accept(conn transport.Conn) {
	h.mu.Lock()
	defer h.mu.Unlock()
	switch {
	case h.closed != nil:
		conn.Close(*h.closed)
	case h.pending.Load() >= int64(h.MaxPending):
		h.crowdedOut++
		conn.Close(*refusal(transport.Overloaded, "%d handshakes are under way, which is the limit", h.MaxPending))
	default:
		h.pending.Add(1)
		h.arrivals = append(h.arrivals, &candidate{conn: conn})
	}
}

// Connect takes a connection that the game knows to be a player's.
func (h *Host) Connect(id ecs.PlayerID, conn transport.Conn) error {
	if conn == nil || h.find(id) == nil {
		return fmt.Errorf("player %d is not in the game, or the connection is nil", id)
	}
	h.mu.Lock()
	defer h.mu.Unlock()
	h.arrivals = append(h.arrivals, &candidate{conn: conn, player: id})
	return nil
}

func (h *Host) takeArrivals() {
	h.mu.Lock()
	defer h.mu.Unlock()
	for _, c := range h.arrivals {
		c.since, h.candidates = h.tick, append(h.candidates, c)
	}
	if h.arrivals = nil; h.crowdedOut > 0 {
		h.totals.Closed[transport.Overloaded] += h.crowdedOut
		h.crowdedOut = 0
	}
}

func (h *Host) closeLobby(why transport.Closed) {
	h.mu.Lock()
	h.closed = &why
	h.mu.Unlock()
	h.takeArrivals()
	for _, c := range h.candidates {
		h.release(c, &why)
	}
}

func refusal(code transport.Code, format string, args ...any) *transport.Closed {
	return &transport.Closed{Code: code, Reason: fmt.Sprintf(format, args...)}
}

func (h *Host) admit() {
	h.takeArrivals()
	for i := 0; i < len(h.candidates); i++ {
		if c := h.candidates[i]; c.conn != nil {
			if why := h.advance(c); why != nil {
				h.turnAway(c, why)
			}
		}
	}
	h.candidates = slices.DeleteFunc(h.candidates, func(c *candidate) bool { return c.conn == nil })
}

func (h *Host) turnAway(c *candidate, why *transport.Closed) {
	if why.Code != transport.Left {
		h.Snap.Report(fmt.Errorf("a client was turned away: %w", why))
	}
	h.release(c, why)
}

// release takes a candidate out of the lobby, and closes its connection unless why is nil.
func (h *Host) release(c *candidate, why *transport.Closed) {
	if c.conn == nil {
		return
	}
	if why != nil {
		h.closeConn(c.conn, *why)
	}
	if c.cancel != nil {
		c.cancel()
	}
	if c.conn = nil; c.player == 0 {
		h.pending.Add(-1)
	}
}

// advance takes a handshake as far as it can go in this tick.
func (h *Host) advance(c *candidate) *transport.Closed {
	if err := c.flood.drain(c.conn, c.read); err != nil {
		why := &transport.Closed{Code: transport.Left}
		errors.As(err, &why)
		return why
	}
	switch {
	case h.HandshakeTime != 0 && h.tick-c.since > h.HandshakeTime:
		return refusal(transport.TimedOut, "the handshake took more than %d ticks", h.HandshakeTime)
	case c.hello == nil:
		return nil
	case c.player != 0:
		return h.seat(c, h.find(c.player), "")
	case c.hello.Token != session.Token{}:
		return h.seat(c, h.tokens[c.hello.Token], "")
	case c.verdict == nil:
		return h.authenticate(c)
	}
	select {
	case v := <-c.verdict:
		if v.err != nil { // the game's own words are for its log, not for a stranger
			h.Snap.Report(fmt.Errorf("authenticating a client: %w", v.err))
			h.release(c, refusal(transport.Refused, "the credential was not accepted"))
			return nil
		}
		return h.seat(c, nil, v.identity)
	default:
		return nil
	}
}

func (c *candidate) read(packet []byte) error {
	header, payload, err := wire.ParsePacket(packet, 0)
	if err == nil && header.Kind != wire.Hello {
		err = errors.New("it is no hello")
	}
	if err != nil {
		return refusal(transport.BadPacket, "a packet in the handshake: %v", err)
	}
	if c.hello != nil {
		return nil
	}
	if c.parts == nil {
		c.parts = &wire.Assembly{}
		c.parts.Start(header)
	}
	if whole, err := c.parts.Add(header, payload); err != nil {
		return refusal(transport.BadPacket, "the hello: %v", err)
	} else if !whole {
		return nil
	}
	hello, why := session.ParseHello(c.parts.AppendMessage(nil))
	if c.hello, c.parts = hello, nil; why != nil {
		return why
	}
	return nil
}

// authenticate runs the game's hook on a goroutine of its own, since it may wait on a network.
func (h *Host) authenticate(c *candidate) *transport.Closed {
	if h.Authenticate == nil {
		return refusal(transport.Refused, "the server has no Authenticate option, so it admits nobody")
	}
	if h.authenticating.Load() >= int64(h.MaxPending) {
		return refusal(transport.Overloaded, "%d clients are being authenticated, which is the limit", h.MaxPending)
	}
	h.authenticating.Add(1)
	ctx, cancel := context.WithCancel(context.Background())
	c.cancel, c.verdict = cancel, make(chan verdict, 1)
	go func() {
		defer h.authenticating.Add(-1)
		identity, err := h.Authenticate(ctx, c.hello.Credential)
		c.verdict <- verdict{identity, err}
	}()
	return nil
}

// seat gives the connection to p, or to a new player if the candidate has been authenticated.
func (h *Host) seat(c *candidate, p *peer, identity string) *transport.Closed {
	if p == nil && c.verdict == nil {
		return refusal(transport.Refused, "the session is over: its token is wrong, expired or replaced, or its player has left")
	}
	if err := session.CompareSchemas(h.entries, c.hello.Schema); err != nil {
		return refusal(transport.SchemaMismatch, "%v", err)
	}
	if (p == nil || !p.inSession) && h.sessions >= h.MaxConnections {
		return refusal(transport.Overloaded, "the server has %d sessions, which is its limit", h.MaxConnections)
	}
	token, err := h.newToken()
	if err != nil {
		return refusal(transport.Overloaded, "making a token: %v", err)
	}
	if p == nil {
		p = h.find(h.AddPlayer())
		p.accepted = true
	}
	conn, resumed := c.conn, p.welcome.Player != 0
	h.release(c, nil)
	if h.attach(p, conn, c.hello, token); resumed {
		h.totals.Resumes++
	} else {
		h.totals.Joins++
	}
	for i := 0; i < len(h.Resumed) && resumed; i++ {
		h.Resumed[i](p.id)
	}
	for i := 0; i < len(h.Joined) && !resumed; i++ {
		h.Joined[i](p.id, identity)
	}
	return nil
}
