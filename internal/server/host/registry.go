package host

import (
	"cmp"
	"slices"

	"github.com/sightline/sightline/ecs"
	"github.com/sightline/sightline/internal/server/lobby"
	"github.com/sightline/sightline/internal/session"
	"github.com/sightline/sightline/transport"
)

// Registry keeps sessions where a cluster's other gateways can find them. It is called on the goroutine that ticks.
type Registry interface {
	// Register records a connection before its client hears of it. Between later ticks it must Install the player and
	// call answer, or call it with no player if there is no such session.
	Register(claim Claim, answer func(Seat))
	FindPlayer(identity string) ecs.PlayerID
	// Knows reports a token that is some session's, at any gateway.
	Knows(token session.Token) bool
	// Revoke ends a token.
	Revoke(player ecs.PlayerID, token session.Token)
}

// Claim is for the Player if the game vouched for one, else for the session of the Offered token if that is not zero,
// and else for the Login.
type Claim struct {
	Player         ecs.PlayerID
	Offered, Fresh session.Token
	Login          lobby.Login
	// Outdated reports that the Login must not make a new player. See [lobby.Lobby.Outdated].
	Outdated func() bool
}

// Seat is the answer to a Claim. Resumed is set if the player has had a connection to any gateway, and
// Unavailable if the registry could not be reached, so that the client should try again.
type Seat struct {
	Player               ecs.PlayerID
	Resumed, Unavailable bool
	// Outdated has the hook asked again.
	Outdated bool
	// ByToken is set if the client offered a token of this very session.
	ByToken bool
}

// register stands in for seat.
func (h *Host) register(c *lobby.Candidate) *transport.Closed {
	known := c.Player != 0 || h.tokens[c.Hello.Token] != nil
	switch agrees := h.agrees(c); {
	case !agrees && (known || c.Login != nil || h.Registry.Knows(c.Hello.Token)):
		return h.disagree(c)
	case !agrees:
		return h.Lobby.FallBack(c)
	case h.sessions >= h.MaxConnections && !known && !h.takesOverHere(c.Login):
		return h.full()
	}
	token, why := h.newToken()
	if why != nil {
		return why
	}
	claim := Claim{Player: c.Player, Offered: c.Hello.Token, Fresh: token}
	claim.Outdated = func() bool { return c.Login != nil && h.Lobby.Outdated(c) }
	if c.Login != nil {
		claim.Login = *c.Login
	}
	var answer *Seat
	c.Await = func() *transport.Closed { return h.takeRegistered(c, token, answer) }
	h.Registry.Register(claim, func(seat Seat) { answer = &seat })
	return nil
}

func (h *Host) takesOverHere(login *lobby.Login) bool {
	return login != nil && login.TakesOver() && h.Has(h.Registry.FindPlayer(login.Identity))
}

func (h *Host) takeRegistered(c *lobby.Candidate, token session.Token, seat *Seat) *transport.Closed {
	switch {
	case seat == nil:
		return nil
	case seat.Unavailable:
		return session.Refusal(transport.Overloaded, "the cluster's sessions cannot be reached")
	case seat.Outdated:
		c.AskAgain()
		return nil
	case seat.Player == 0 && c.Login == nil:
		return h.Lobby.FallBack(c)
	}
	p, offered := h.find(seat.Player), c.Hello.Token
	if p != nil {
		p.carriesOn = seat.ByToken
	}
	why := h.take(c, p, token, seat.Resumed)
	if p != nil && p.welcome.Token == token && c.Player == 0 { // another gateway's token must be revoked too, once the new one is acked
		p.formerToken = offered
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
