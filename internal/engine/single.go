package engine

import (
	arche "github.com/mlange-42/arche/ecs"

	"github.com/sightline/sightline/ecs"
	"github.com/sightline/sightline/internal/server/host"
	"github.com/sightline/sightline/systems/visibility"
)

// Single is the Composer of a server that is in no cluster.
func Single(e *Engine) (Driver, error) {
	return Driver{
		Stages: stages{e}, Players: players{e.Host}, Entities: entities{Engine: e}, Layers: newOwnLayers(),
		Callbacks: &e.Host.Callbacks, Commands: &e.Host.Dispatcher.Handlers,
		Observe: func(list *[]visibility.Observer, observer visibility.Observer) { *list = append(*list, observer) },
		Drain:   func(reason string) { e.Host.Drain(reason, stages{e}.repeat) },
	}, nil
}

type stages struct{ e *Engine }

func (s stages) Next() uint64 { return max(s.e.Tick, s.e.Snap.Tick) + 1 }

func (s stages) Receive() {
	s.e.Receive()
	s.e.Host.Feeder.Relay()
}

func (s stages) Simulate(systems func() error) error { return systems() }

func (s stages) Commit() error {
	s.e.CaptureChanges()
	err := s.e.Commit()
	s.e.Events.Commit()
	return err
}

func (s stages) Output() { s.e.Host.Send() }

// repeat sends the last tick's world again. It captures nothing, since no system has run to hide what is new.
func (s stages) repeat(tick uint64) {
	s.e.Snap.Advance(tick)
	s.e.Snap.Settle()
	_ = s.e.Commit() // the last tick returned the same error
	s.e.Events.Commit()
	s.Output()
	s.e.EndTick()
}

type players struct{ *host.Host }

func (p players) SetTeam(id ecs.PlayerID, team ecs.TeamID) bool {
	return p.Snap.Roster.SetTeam(id, team)
}

func (p players) Spectate(id ecs.PlayerID, watch visibility.Watch) {
	p.Viewers.Watches.Spectate(id, watch)
}

type entities struct {
	*Engine
	NoBorders
}

func (e entities) Acquire(id ecs.PlayerID, target ecs.Entity) visibility.Handle {
	return e.Viewers.Acquisitions.Acquire(id, target)
}

func (e entities) Attach(child, parent ecs.Entity) error {
	return e.Scene.Hierarchy.Attach(child, parent)
}

func (e entities) Release(handle visibility.Handle) { e.Viewers.Acquisitions.Release(handle) }

// NoBorders are those of a single server, and of a client.
type NoBorders struct{}

// IsGhost is false.
func (NoBorders) IsGhost(ecs.Entity) bool { return false }

// IsDistant is false.
func (NoBorders) IsDistant(ecs.Entity) bool { return false }

// GhostTag is empty.
func (NoBorders) GhostTag() arche.Mask { return arche.Mask{} }
