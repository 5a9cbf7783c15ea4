package host

import (
	"bytes"
	"cmp"
	"errors"
	"slices"

	"github.com/sightline/sightline/ecs"
	"github.com/sightline/sightline/internal/server/lobby"
	"github.com/sightline/sightline/internal/session"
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
	moves  moves
	// passage has no connection if the player is disconnected.
	passage lobby.Passage
}

// BeginTransfer changes nothing.
func (r *Room) BeginTransfer(id ecs.PlayerID, data []byte) (*Transfer, error) {
	p := r.sessions.find(id)
	if p == nil || !p.inSession || p.connecting {
		return nil, errors.New("the player is not in this room, or has no client")
	}
	t := &Transfer{player: id, Login: lobby.Login{Identity: r.sessions.identities.Of(id), Data: bytes.Clone(data)}}
	t.Tokens = slices.DeleteFunc([]session.Token{p.welcome.Token, p.formerToken}, func(token session.Token) bool {
		return token == session.Token{}
	})
	return t, cmp.Or(t.Login.Check(), p.moves.checkRoomForAnother())
}

// Depart removes the player, and leaves their connection to the transfer.
func (r *Room) Depart(t *Transfer) {
	p := r.sessions.find(t.player)
	t.moves = moves{count: p.moves.count + 1, unheard: p.moves.unheard}
	m := &move{
		Move:    session.Move{Number: t.moves.count, Token: p.welcome.Token, Handled: p.commands.Taken()},
		schemas: r.sessions.schemas,
		seated:  !p.arriving, acked: p.receiver != nil && p.receiver.Baseline() != 0, keptWorld: p.welcome.KeptWorld,
	}
	hasEvents := p.outbox.WriteLast(&m.events, r.Events, p.id, p.receiver)
	if hasEvents || m.seated {
		t.moves.unheard = append(t.moves.unheard, m)
	}
	if p.conn != nil {
		leg := p.line.stream.Sent() + 1
		t.passage = lobby.Passage{Conn: p.conn, Leg: leg, Farewell: session.NewFarewell(m.farewell(leg, m.keptWorld), p.leg)}
	} else if p.incoming != nil {
		t.passage = r.Lobby.Interrupt(p.incoming)
	}
	r.sessions.RemovePlayer(t.player, moved())
}

// Expect has the player join in the next tick, and then calls arrived. It reports false if the server has shut down.
// Any goroutine may call it.
func (r *Room) Expect(t *Transfer, arrived func()) bool {
	why := r.Lobby.Post(func() {
		defer arrived()
		r.arrive(t)
	})
	if why != nil && t.passage.Conn != nil {
		t.passage.Conn.Close(*why)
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
	r.sessions.beginSession(p)
	p.arriving, p.welcome, p.moves = true, session.Welcome{Token: t.Tokens[0]}, t.moves
	for _, token := range t.Tokens {
		r.sessions.tokens.add(token, p)
	}
	if len(t.Tokens) > 1 {
		p.formerToken = t.Tokens[1]
	}
	if t.passage.Conn != nil {
		p.incoming = r.Lobby.Continue(t.passage)
	}
	r.sessions.announceJoin(p, t.Login.Identity, t.Login.Data)
}
