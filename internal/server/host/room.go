package host

import (
	"bytes"
	"errors"
	"slices"

	"github.com/sightline/sightline/ecs"
	"github.com/sightline/sightline/internal/server/lobby"
	"github.com/sightline/sightline/internal/session"
	"github.com/sightline/sightline/internal/wire"
	"github.com/sightline/sightline/transport"
)

// Listing is told of a room's tokens and identities, so that their clients are sent there.
type Listing interface {
	AddToken(session.Token)
	RemoveToken(session.Token)
	AddIdentity(string)
	RemoveIdentity(string)
}

// unlisted is the Listing of a server that is no room.
type unlisted struct{}

func (unlisted) AddToken(session.Token)    {}
func (unlisted) RemoveToken(session.Token) {}
func (unlisted) AddIdentity(string)        {}
func (unlisted) RemoveIdentity(string)     {}

// BecomeRoom leaves logins to front.
func (h *Host) BecomeRoom(name string, front *lobby.Lobby, listing Listing) error {
	switch {
	case h.listing != unlisted{}:
		return errors.New("the server has been opened before")
	case h.Registry != nil:
		return errors.New("the server is a cluster's gateway: there, an instance is a layer from NewLayer")
	case h.Lobby.Closed() != nil:
		return errors.New("the server has shut down")
	}
	h.room, h.listing = name, listing
	h.Lobby.StandBehind(front)
	for token := range h.tokens {
		listing.AddToken(token)
	}
	for _, id := range h.Players() {
		listing.AddIdentity(h.identities.Of(id))
	}
	return nil
}

// ShutDown returns why the server has shut down, or nil.
func (h *Host) ShutDown() *transport.Closed { return h.shutDown }

// A Transfer is a session on its way to another room. Its tokens stay good, in case the connection breaks.
type Transfer struct {
	Login lobby.Login
	// Tokens are the newest, and any before it that the client may still hold.
	Tokens []session.Token

	player ecs.PlayerID
	// conn is nil if the player is disconnected.
	conn     transport.Conn
	leg      uint64
	farewell *session.Farewell
}

// BeginTransfer changes nothing.
func (h *Host) BeginTransfer(id ecs.PlayerID, data []byte) (*Transfer, error) {
	p := h.find(id)
	if p == nil || !p.inSession {
		return nil, errors.New("the player is not in this room, or has no client")
	}
	t := &Transfer{player: id, Login: lobby.Login{Identity: h.identities.Of(id), Data: bytes.Clone(data)}}
	t.Tokens = slices.DeleteFunc([]session.Token{p.welcome.Token, p.formerToken}, func(token session.Token) bool {
		return token == session.Token{}
	})
	return t, t.Login.Check()
}

// Depart removes the player, and leaves their connection to the transfer.
func (h *Host) Depart(t *Transfer) {
	why := transport.Closed{Code: transport.Moved, Reason: "the player moved to another room"}
	if p := h.find(t.player); p.conn != nil {
		var w wire.Writer
		h.writeFarewell(&w, p, why)
		t.conn, t.leg = p.conn, p.line.stream.Sent()+1
		session.Move{Leg: t.leg, Token: p.welcome.Token, Handled: p.commands.Taken()}.Write(&w)
		t.farewell = session.NewFarewell(w.Bytes(), p.leg)
	}
	h.RemovePlayer(t.player, why)
}

// Expect has the player join in the next tick, and then calls arrived. It reports false if the server has shut down.
// Any goroutine may call it.
func (h *Host) Expect(t *Transfer, arrived func()) bool {
	why := h.Lobby.Post(func() {
		defer arrived()
		h.arrive(t)
	})
	if why != nil && t.conn != nil {
		t.conn.Close(*why)
	}
	return why == nil
}

// arrive does not wait for the client, so that the game gets its data back in OnLeave if the client never comes.
// The game has chosen this player, so MaxConnections does not keep them out.
func (h *Host) arrive(t *Transfer) {
	p := h.find(h.identities.Find(t.Login.Identity))
	if p == nil || p.inSession { // else the game has kept a seat, with AddPlayerAs
		p = h.find(h.addPlayer(t.Login.Identity))
		p.accepted = true
	}
	h.sessions++
	p.inSession, p.arriving, p.changedAt = true, true, max(h.tick, 1)
	p.welcome = session.Welcome{Token: t.Tokens[0]}
	for _, token := range t.Tokens {
		h.addToken(token, p)
	}
	if len(t.Tokens) > 1 {
		p.formerToken = t.Tokens[1]
	}
	if t.conn != nil {
		h.Lobby.Continue(t.conn, t.leg, t.farewell)
	}
	h.announceJoin(p, t.Login.Identity, t.Login.Data)
}
