package gateway

import (
	"context"

	"github.com/sightline/sightline/cluster/internal/node"
	"github.com/sightline/sightline/ecs"
	"github.com/sightline/sightline/internal/engine"
	"github.com/sightline/sightline/systems/visibility"
	"github.com/sightline/sightline/transport"
)

// players keeps the host and visibility in step with the directory.
type players struct {
	engine    *engine.Engine
	directory *node.Directory
	roster    *node.Roster
	sessions  *node.Sessions
	commands  *commands
	self      uint64
	// unloaded are the players whose hides and acquisitions visibility has yet to be told.
	unloaded map[ecs.PlayerID]bool
}

// observe keeps one of the game's observers to the gateway's own players.
func (ps *players) observe(observers *[]visibility.Observer, observer visibility.Observer) {
	*observers = append(*observers, func(id ecs.PlayerID, root ecs.Entity) {
		if ps.engine.Host.Has(id) {
			observer(id, root)
		}
	})
}

func (ps *players) changed(now, before *node.Player) {
	h, here := ps.engine.Host, now.Gateway == ps.self && !now.Ending
	switch {
	case here:
		ps.roster.Enrol(now.ID)
		h.Install(now.ID, now.Accepted)
		if now.HasBudget {
			h.SetBudget(now.ID, now.Budget)
		}
	case before.Gateway == ps.self:
		h.Evict(now.ID, transport.Closed{Code: transport.Replaced, Reason: "the player connected again"})
	}
	if ps.roster.Enrolled[now.ID] {
		ps.setWatch(now)
	}
	if here && before.Gateway != ps.self || now.Team != before.Team && ps.directory.Serves(ps.self, now.ID, false) {
		ps.serve(now)
	}
	if here && now.Spectates() {
		for _, p := range ps.directory.Players {
			if p != now && ps.directory.Serves(ps.self, p.ID, false) {
				ps.serve(p)
			}
		}
	}
}

// serve is for a player whose view the gateway must now work out.
func (ps *players) serve(p *node.Player) {
	if ps.roster.Enrol(p.ID) {
		ps.setWatch(p)
	}
	ps.unloaded[p.ID] = true
}

// setWatch has another gateway's spectator follow nobody. It matters here only that nobody can follow a spectator.
func (ps *players) setWatch(p *node.Player) {
	watch := p.Watch
	if p.Gateway != ps.self && p.Spectates() {
		watch = visibility.Watch{Player: p.ID}
	}
	ps.engine.Viewers.Watches.Spectate(p.ID, watch)
}

func (ps *players) left(id ecs.PlayerID, why transport.Closed) {
	if ps.roster.Enrolled[id] {
		ps.roster.MarkAbsent(id)
	}
	ps.engine.Host.RemovePlayer(id, why)
	ps.roster.Remove(id)
	ps.engine.Host.Lobby.NoteLeave(ps.sessions.Identity(id))
}

// endSession ends the player too, unless the client has resumed at another gateway while this one was cut off.
func (ps *players) endSession(id ecs.PlayerID) {
	ps.roster.MarkAbsent(id)
	delete(ps.roster.Enrolled, id) // the host takes the player out of the engine's roster
	p := ps.directory.Players[id]
	if p != nil {
		p.Ending = true
	}
	ps.commands.whenDrained(id, func() { // a client may send a last command and leave
		ps.sessions.End(id, func(_ context.Context, s node.Session) bool { return p == nil || s.Gateway == ps.self })
	})
}

// evictAll lets the clients go, so that they resume at another gateway.
func (ps *players) evictAll() {
	for _, id := range ps.engine.Host.Players() {
		ps.engine.Host.Evict(id, transport.Closed{Code: transport.TimedOut, Reason: "the gateway is stopping"})
	}
}

// playerCalls are the game's calls on players.
type playerCalls struct {
	*node.Sessions
	*node.Settings
}
