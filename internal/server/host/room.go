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

// Room makes a host one of a hub's, and moves players between two.
type Room struct {
	*shared
	sessions *sessions
}

// Open leaves logins to front.
func (r *Room) Open(name string, front *lobby.Lobby, listing Listing) error {
	switch {
	case r.listing != unlisted{}:
		return errors.New("the server has been opened before")
	case r.Registry != nil:
		return errors.New("the server is a cluster's gateway: there, an instance is a layer from NewLayer")
	case r.Lobby.Closed() != nil:
		return errors.New("the server has shut down")
	}
	r.room, r.listing = name, listing
	r.Lobby.StandBehind(front)
	for token := range r.sessions.tokens.byToken {
		listing.AddToken(token)
	}
	for _, id := range r.sessions.Players() {
		listing.AddIdentity(r.sessions.identities.Of(id))
	}
	return nil
}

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
func (r *Room) BeginTransfer(id ecs.PlayerID, data []byte) (*Transfer, error) {
	p := r.sessions.find(id)
	if p == nil || !p.inSession {
		return nil, errors.New("the player is not in this room, or has no client")
	}
	t := &Transfer{player: id, Login: lobby.Login{Identity: r.sessions.identities.Of(id), Data: bytes.Clone(data)}}
	t.Tokens = slices.DeleteFunc([]session.Token{p.welcome.Token, p.formerToken}, func(token session.Token) bool {
		return token == session.Token{}
	})
	return t, t.Login.Check()
}

// Depart removes the player, and leaves their connection to the transfer.
func (r *Room) Depart(t *Transfer) {
	why := transport.Closed{Code: transport.Moved, Reason: "the player moved to another room"}
	if p := r.sessions.find(t.player); p.conn != nil {
		var w wire.Writer
		r.sessions.farewells.write(&w, p, why)
		t.conn, t.leg = p.conn, p.line.stream.Sent()+1
		session.Move{Leg: t.leg, Token: p.welcome.Token, Handled: p.commands.Taken()}.Write(&w)
		t.farewell = session.NewFarewell(w.Bytes(), p.leg)
	}
	r.sessions.RemovePlayer(t.player, why)
}

// Expect has the player join in the next tick, and then calls arrived. It reports false if the server has shut down.
// Any goroutine may call it.
func (r *Room) Expect(t *Transfer, arrived func()) bool {
	why := r.Lobby.Post(func() {
		defer arrived()
		r.arrive(t)
	})
	if why != nil && t.conn != nil {
		t.conn.Close(*why)
	}
	return why == nil
}

// arrive does not wait for the client, so that the game gets its data back in OnLeave if the client never comes.
// The game has chosen this player, so MaxConnections does not keep them out.
func (r *Room) arrive(t *Transfer) {
	p := r.sessions.find(r.sessions.identities.Find(t.Login.Identity))
	if p == nil || p.inSession { // else the game has kept a seat, with AddPlayerAs
		p = r.sessions.find(r.sessions.addPlayer(t.Login.Identity))
		p.accepted = true
	}
	r.sessions.count++
	p.inSession, p.arriving, p.changedAt = true, true, max(r.tick, 1)
	p.welcome = session.Welcome{Token: t.Tokens[0]}
	for _, token := range t.Tokens {
		r.sessions.tokens.add(token, p)
	}
	if len(t.Tokens) > 1 {
		p.formerToken = t.Tokens[1]
	}
	if t.conn != nil {
		p.incoming = r.Lobby.Continue(t.conn, t.leg, t.farewell)
	}
	r.sessions.announceJoin(p, t.Login.Identity, t.Login.Data)
}
