package host

import (
	"fmt"

	"github.com/sightline/sightline/ecs"
	"github.com/sightline/sightline/internal/server/lobby"
	"github.com/sightline/sightline/internal/session"
	"github.com/sightline/sightline/internal/stream"
	"github.com/sightline/sightline/transport"
)

// Connect takes a connection that the game knows to be a player's.
func (h *Host) Connect(id ecs.PlayerID, conn transport.Conn) error {
	if conn == nil {
		return fmt.Errorf("the connection for player %d is nil", id)
	} else if h.find(id) == nil {
		return fmt.Errorf("player %d is not in the game: get an id from AddPlayer", id)
	}
	if why := h.Lobby.Connect(id, conn); why != nil {
		return fmt.Errorf("the server has shut down: %w", why)
	}
	return nil
}

func (h *Host) full() *transport.Closed {
	return session.Refusal(transport.Overloaded, "the server has %d sessions, which is its limit", h.MaxConnections)
}

// seat is the lobby's door. It gives the connection to the player that the candidate has a right to, or to a new one.
func (h *Host) seat(c *lobby.Candidate) *transport.Closed {
	if h.Registry != nil {
		return h.register(c)
	}
	p := h.claimedBy(c)
	switch {
	case p == nil && c.Login == nil:
		return h.Lobby.FallBack(c)
	case p == nil && h.Lobby.Outdated(c):
		c.AskAgain()
		return nil
	case !h.agrees(c):
		return h.disagree(c)
	case (p == nil || !p.inSession) && h.sessions >= h.MaxConnections:
		return h.full()
	}
	token, why := h.newToken()
	if why != nil {
		return why
	}
	if p == nil {
		p = h.find(h.addPlayer(c.Login.Identity))
		p.accepted = true
	}
	return h.take(c, p, token, p.joined)
}

// claimedBy returns nil if the candidate has no player in the game.
func (h *Host) claimedBy(c *lobby.Candidate) *peer {
	switch {
	case c.Player != 0:
		return h.find(c.Player)
	case c.Login == nil:
		return h.tokens[c.Hello.Token]
	case c.Login.TakesOver():
		return h.find(h.identities.Find(c.Login.Identity))
	}
	return nil
}

// take ends the handshake. p is nil if the player left while a cluster's registry was asked.
func (h *Host) take(c *lobby.Candidate, p *peer, token session.Token, resumed bool) *transport.Closed {
	if p != nil {
		h.disconnect(p, session.Refusal(transport.Replaced, "the player connected again"))
	}
	if p == nil || p.left { // the game may have thrown the player out, so the client does not start again by itself
		return session.Refusal(transport.Refused, "the session is over: its player has left")
	}
	arriving := p.arriving
	h.attach(p, h.Lobby.Take(c), c.Hello, token)
	p.leg, p.line.stream = c.Leg, stream.SenderAfter(c.Leg)
	switch {
	case arriving: // the game has heard of the join
	case resumed:
		h.totals.Resumes++
		for i := 0; i < len(h.Resumed) && !p.left; i++ {
			h.Resumed[i](p.id)
		}
	case c.Login != nil:
		h.announceJoin(p, c.Login.Identity, c.Login.Data)
	default:
		h.announceJoin(p, h.identities.Of(p.id), nil)
	}
	return nil
}

func (h *Host) announceJoin(p *peer, identity string, data []byte) {
	h.totals.Joins++
	p.joined = true
	present := func() bool { return !p.left }
	h.Join(p.id, identity, data, present)
	h.Introduce(p.id, present)
}
