package host

import (
	"github.com/sightline/sightline/ecs"
	"github.com/sightline/sightline/internal/message"
	"github.com/sightline/sightline/internal/server/commands"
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
	// Former is nil unless the session comes from another gateway, whose ids for the client are known.
	Former FormerNames
}

// FormerNames are the ids that a client had from another gateway.
type FormerNames = commands.FormerNames

// register stands in for seat.
func (d *door) register(c *lobby.Candidate) *transport.Closed {
	known := c.Player != 0 || d.sessions.tokens.byToken[c.Hello.Token] != nil
	switch agrees := d.schemas.agrees(c); {
	case !agrees && (known || c.Login != nil || d.Registry.Knows(c.Hello.Token)):
		return d.schemas.disagree(c)
	case !agrees:
		return d.Lobby.FallBack(c)
	case d.sessions.count >= d.MaxConnections && !known && !d.takesOverHere(c.Login):
		return d.full()
	}
	token, why := d.sessions.tokens.fresh()
	if why != nil {
		return why
	}
	claim := Claim{Player: c.Player, Offered: c.Hello.Token, Fresh: token}
	claim.Outdated = func() bool { return c.Login != nil && d.Lobby.Outdated(c) }
	if c.Login != nil {
		claim.Login = *c.Login
	}
	var answer *Seat
	c.Await = func() *transport.Closed { return d.takeRegistered(c, token, answer) }
	d.Registry.Register(claim, func(seat Seat) { answer = &seat })
	return nil
}

func (d *door) takesOverHere(login *lobby.Login) bool {
	return login != nil && login.TakesOver() && d.sessions.Has(d.Registry.FindPlayer(login.Identity))
}

func (d *door) takeRegistered(c *lobby.Candidate, token session.Token, seat *Seat) *transport.Closed {
	switch {
	case seat == nil:
		return nil
	case seat.Unavailable:
		return session.Refusal(transport.Overloaded, "the cluster's sessions cannot be reached")
	case seat.Outdated:
		c.AskAgain()
		return nil
	case seat.Player == 0 && c.Login == nil:
		return d.Lobby.FallBack(c)
	}
	p, offered := d.sessions.find(seat.Player), c.Hello.Token
	if p != nil {
		p.carriesOn = seat.ByToken
		if seat.ByToken && seat.Former != nil {
			p.former = seat.Former
		}
	}
	why := d.take(c, p, token, seat.Resumed)
	if p != nil && p.welcome.Token == token && c.Player == 0 { // another gateway's token must be revoked too, once the new one is acked
		p.formerToken = offered
	}
	return why
}

// Relay is a cluster's gateway, which passes commands on to workers and events on from them, and must see each through.
type Relay interface {
	// Heard is given the stamps of some events that a player's client has acked.
	Heard(player ecs.PlayerID, stamps []uint64)
	// Restarted says that the events which waited for a player's client have been dropped.
	Restarted(player ecs.PlayerID)
}

// relay goes on with the commands of a client that comes from another gateway, or else names a new stream by the tick.
func (d *door) relay(p *peer, hello *session.Hello, keptEvents bool) {
	switch {
	case p.welcome.KeptCommands:
	case p.carriesOn && hello.Stream != 0 && hello.Stream <= d.tick+uint64(d.TickRate):
		p.commands, p.welcome.KeptCommands = commands.Relayed(hello.Stream, hello.CommandsAcked), true
	default:
		p.commands = commands.Relayed(max(d.tick, 1), message.Progress{})
	}
	p.welcome.Stream, p.carriesOn = p.commands.Stream(), false
	if p.former != nil && p.welcome.KeptCommands {
		p.commands.Former, p.welcome.Named = p.former, p.former.Ticks()
	}
	if !keptEvents {
		d.Relay.Restarted(p.id)
	}
}
