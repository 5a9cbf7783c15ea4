package host

import (
	"cmp"
	"slices"

	"github.com/sightline/sightline/ecs"
	"github.com/sightline/sightline/internal/session"
	"github.com/sightline/sightline/transport"
)

// Registry keeps sessions where a cluster's other gateways can find them. It is called on the goroutine that ticks.
type Registry interface {
	// Register records a connection before its client hears of it. Between later ticks it must Install the player and
	// call answer, or call it with no player if there is no such session.
	Register(claim Claim, answer func(Seat))
	// Revoke ends a token.
	Revoke(player ecs.PlayerID, token session.Token)
}

// Claim is for the Player if the game vouched for one, else for the session of the Offered token if that is not zero,
// and else for a new player.
type Claim struct {
	Player         ecs.PlayerID
	Offered, Fresh session.Token
	Identity       string
}

// Seat is the answer to a Claim. Resumed is set if the player has had a connection to any gateway, and
// Unavailable if the registry could not be reached, so that the client should try again.
type Seat struct {
	Player               ecs.PlayerID
	Resumed, Unavailable bool
}

// registration is a candidate's wait for the Registry.
type registration struct {
	Seat
	token    session.Token
	identity string
	answered bool
}

// register stands in for seat.
func (h *Host) register(c *candidate, identity string) *transport.Closed {
	switch {
	case c.mismatch != nil && (c.player != 0 || c.verdict != nil || h.tokens[c.hello.Token] != nil):
		return refusal(transport.SchemaMismatch, "%v", c.mismatch)
	case c.mismatch != nil:
		return refusal(transport.Refused, "the session is over, or the client's schema is not the server's")
	case h.sessions >= h.MaxConnections && c.player == 0 && h.tokens[c.hello.Token] == nil:
		return h.full()
	}
	token, err := h.newToken()
	if err != nil {
		return refusal(transport.Overloaded, "making a token: %v", err)
	}
	r := &registration{token: token, identity: identity}
	c.registration = r
	h.Registry.Register(Claim{c.player, c.hello.Token, token, identity}, func(seat Seat) { r.Seat, r.answered = seat, true })
	return nil
}

func (h *Host) awaitRegistry(c *candidate) *transport.Closed {
	r := c.registration
	if r.Unavailable {
		return refusal(transport.Overloaded, "the cluster's sessions cannot be reached")
	} else if !r.answered {
		return nil
	}
	p := h.find(r.Player)
	why := h.take(c, p, r.token, r.Resumed, r.identity)
	if why == nil && c.player == 0 { // another gateway's token must be revoked too, once the new one is acked
		p.formerToken = c.hello.Token
	}
	return why
}

// Install adds a player whose id a cluster chose, unless the host has it. An accepted one leaves unless a client comes
// within the grace.
func (h *Host) Install(id ecs.PlayerID, accepted bool) {
	if h.find(id) != nil {
		return
	}
	h.Snap.Roster.Enrol(id)
	p := &peer{id: id, accepted: accepted, inSession: accepted, changedAt: max(h.tick, h.Snap.Tick, 1), budget: budget{perSecond: h.Budget}}
	if accepted {
		h.sessions++
	}
	at, _ := slices.BinarySearchFunc(h.peers, id, func(p *peer, id ecs.PlayerID) int { return cmp.Compare(p.id, id) })
	*h.byID.Put(uint32(id)), h.peers = p, slices.Insert(h.peers, at, p)
}

// Has reports whether a player is this host's.
func (h *Host) Has(id ecs.PlayerID) bool { return h.find(id) != nil }

// LoseInput tells a player's client that a cluster has passed over one of its inputs.
func (h *Host) LoseInput(id ecs.PlayerID) {
	if p := h.find(id); p != nil {
		p.inputs.Lost++
	}
}

// Evict lets go of a player who stays in the game, at another gateway. The game hears nothing of it.
func (h *Host) Evict(id ecs.PlayerID, why transport.Closed) {
	p := h.find(id)
	if p == nil {
		return
	}
	h.byID.Delete(uint32(id))
	h.totals.add(p.traffic)
	if p.conn != nil {
		h.closeConn(p.conn, why)
	}
	p.left, p.accepted, p.conn = true, false, nil
	h.endSession(p)
}

// revoke tells the registry of a token that is no longer good, unless the player has moved on with it.
func (h *Host) revoke(p *peer, token session.Token) {
	if h.Registry != nil && !p.left && token != (session.Token{}) {
		h.Registry.Revoke(p.id, token)
	}
}

// Prepare takes handshakes as far as the registry between ticks, so that the next tick can seat them.
func (h *Host) Prepare() {
	h.takeArrivals()
	for _, c := range h.candidates {
		if c.conn != nil && c.registration == nil {
			if why := h.advance(c); why != nil {
				h.turnAway(c, why)
			}
		}
	}
}
