package host

import (
	"github.com/sightline/sightline/internal/server/commands"
	"github.com/sightline/sightline/internal/server/events"
	"github.com/sightline/sightline/internal/server/lobby"
	"github.com/sightline/sightline/internal/session"
	"github.com/sightline/sightline/internal/stream"
	"github.com/sightline/sightline/transport"
)

// door gives each client that has passed the lobby its player.
type door struct {
	*shared
	sessions *sessions
	schemas  *schemas
}

func (d *door) full() *transport.Closed {
	return session.Refusal(transport.Overloaded, "the server has %d sessions, which is its limit", d.MaxConnections)
}

// seat gives the connection to the player that the candidate has a right to, or to a new one.
func (d *door) seat(c *lobby.Candidate) *transport.Closed {
	if d.Registry != nil {
		return d.register(c)
	}
	p := d.claimedBy(c)
	if p != nil && p == d.sessions.tokens.byToken[c.Hello.Token] {
		told := p.moves.tell(c)
		if told {
			return nil
		}
	}
	switch {
	case p == nil && c.Login == nil:
		return d.Lobby.FallBack(c)
	case p == nil && d.Lobby.Outdated(c):
		c.AskAgain()
		return nil
	case !d.schemas.agrees(c):
		return d.schemas.disagree(c)
	case (p == nil || !p.inSession) && d.sessions.count >= d.MaxConnections:
		return d.full()
	}
	token, why := d.sessions.tokens.fresh()
	if why != nil {
		return why
	}
	if p == nil {
		p = d.sessions.find(d.sessions.addPlayer(c.Login.Identity))
		p.accepted = true
	}
	return d.take(c, p, token, p.joined)
}

// claimedBy returns nil if the candidate has no player in the game.
func (d *door) claimedBy(c *lobby.Candidate) *peer {
	switch {
	case c.Player != 0:
		return d.sessions.find(c.Player)
	case c.Login == nil:
		return d.sessions.tokens.byToken[c.Hello.Token]
	case c.Login.TakesOver():
		return d.sessions.find(d.sessions.identities.Find(c.Login.Identity))
	}
	return nil
}

// take ends the handshake. p is nil if the player left while a cluster's registry was asked.
func (d *door) take(c *lobby.Candidate, p *peer, token session.Token, resumed bool) *transport.Closed {
	if p != nil {
		d.sessions.disconnect(p, session.Refusal(transport.Replaced, "the player connected again"))
	}
	if p == nil || p.left { // the game may have thrown the player out, so the client does not start again by itself
		return session.Refusal(transport.Refused, "the session is over: its player has left")
	}
	arriving := p.arriving
	d.attach(p, d.Lobby.Take(c), c.Hello, token)
	p.leg, p.line.stream = c.Leg, stream.SenderAfter(c.Leg)
	switch {
	case arriving: // the game has heard of the join
	case resumed:
		d.sessions.totals.Resumes++
		for i := 0; i < len(d.sessions.Resumed) && !p.left; i++ {
			d.sessions.Resumed[i](p.id)
		}
	case c.Login != nil:
		d.sessions.announceJoin(p, c.Login.Identity, c.Login.Data)
	default:
		d.sessions.announceJoin(p, d.sessions.identities.Of(p.id), nil)
	}
	return nil
}

// attach makes conn the player's connection, which must have none.
func (d *door) attach(p *peer, conn transport.Conn, hello *session.Hello, token session.Token) {
	if !p.inSession {
		d.sessions.beginSession(p)
	}
	ours := d.sessions.tokens.byToken[hello.Token] == p
	d.sessions.tokens.removeAll(p, hello.Token)
	d.sessions.tokens.add(token, p)
	if ours {
		p.formerToken = hello.Token
	}
	// A client that has not yet heard that its commands or its world were dropped must be told so again.
	unheard := ours && hello.Token != p.welcome.Token
	keptCommands := ours && !p.arriving && hello.Tick != 0 && (!unheard || p.welcome.KeptCommands)
	keptWorld := keptCommands && p.receiver != nil && p.receiver.Continues(hello.Tick)
	// If no client has had a frame yet, the first ones were as good as lost, and the events in them are still owed.
	unread := p.receiver != nil && p.receiver.Baseline() == 0 && (p.arriving || p.connecting || hello.Tick == 0)
	p.welcome = session.Welcome{
		Player: p.id, TickRate: d.TickRate, Token: token, KeptCommands: keptCommands, KeptWorld: keptWorld, Room: d.room,
	}
	if !keptCommands {
		p.commands = commands.Queue{}
	}
	if d.Relay != nil {
		d.relay(p, hello, keptWorld || unread)
	}
	if keptWorld {
		_ = p.receiver.Acknowledge(hello.Tick) // Continues has checked it
	} else {
		p.inputs.Restart(hello.InputsDone)
	}
	if !keptWorld && !unread {
		p.receiver, p.outbox = nil, events.Outbox{}
	}
	p.line, p.moves = line{movedAt: d.tick}, moves{count: hello.Moves}
	p.arriving, p.connecting, p.incoming = false, false, nil
	p.conn, p.changedAt, p.flood, p.farewell = conn, d.tick, 0, nil
}
