package host

import (
	"github.com/sightline/sightline/ecs"
	"github.com/sightline/sightline/internal/message"
	"github.com/sightline/sightline/internal/server/commands"
	"github.com/sightline/sightline/internal/session"
)

// Relay is a cluster's gateway, which passes commands on to workers and events on from them, and must see each through.
type Relay interface {
	// Heard is given the stamps of some events that a player's client has acked.
	Heard(player ecs.PlayerID, stamps []uint64)
	// Restarted says that the events which waited for a player's client have been dropped.
	Restarted(player ecs.PlayerID)
}

// relay goes on with the commands of a client that comes from another gateway, or else names a new stream by the tick.
func (h *Host) relay(p *peer, hello *session.Hello, keptWorld bool) {
	switch {
	case p.welcome.KeptCommands:
	case p.carriesOn && hello.Stream != 0 && hello.Stream <= h.tick+uint64(h.TickRate):
		p.commands, p.welcome.KeptCommands = commands.Relayed(hello.Stream, hello.CommandsAcked), true
	default:
		p.commands = commands.Relayed(max(h.tick, 1), message.Progress{})
	}
	p.welcome.Stream, p.carriesOn = p.commands.Stream(), false
	if !keptWorld {
		h.Relay.Restarted(p.id)
	}
}

// ConfirmCommands has the first so many commands of a player's stream acked.
func (h *Host) ConfirmCommands(id ecs.PlayerID, stream, count uint64) {
	if p := h.find(id); p != nil {
		p.commands.Confirm(stream, count)
	}
}

// InSession reports a player for whom events are kept.
func (h *Host) InSession(id ecs.PlayerID) bool {
	p := h.find(id)
	return p != nil && p.inSession
}
