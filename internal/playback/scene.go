package playback

import (
	"math"

	"github.com/sightline/sightline/ecs"
	"github.com/sightline/sightline/internal/recording"
)

// Spectator is the player who is shown the whole world. No server gives out so high an id.
const Spectator ecs.PlayerID = 1 << 31

// View chooses what is shown of a recording.
type View struct {
	// Player is one of the recording's, or Spectator.
	Player ecs.PlayerID
	// Revealed are shown too, with their pieces and all that they hang from.
	Revealed []recording.Name
	// Granted is set if the player has every column of what they hold, as in an export.
	Granted bool
}

// A scene is what a view has of one tick.
type scene struct {
	tick uint64
	held []*recording.Entity
	// events are those addressed to the view, and those that involve entities, whoever holds them.
	events         []*recording.Event
	memories       map[uint64]recording.Memory
	foundDestroyed []uint64
	team           ecs.TeamID
	pawn           recording.Name
	// mayRemember is set if the stage is recorded, and any of its entities may become stale.
	mayRemember bool
	granted     func(*recording.Entity) uint64
}

// A reel reads one view of a tape.
type reel struct {
	*recording.Cursor
	view  View
	scene scene
}

func newReel(cursor *recording.Cursor, view View) *reel {
	r := &reel{Cursor: cursor, view: view}
	open := recording.OpenColumns(cursor.Schema)
	r.scene.granted = func(e *recording.Entity) uint64 {
		if view.Granted || view.Player == Spectator {
			return math.MaxUint64
		}
		if !cursor.View.Holds.Has(e.Slot) {
			return open
		}
		return open | cursor.View.Grants.Get(e.Slot)
	}
	return r
}

// memories is the scene that must come first after a seek. It holds what the player remembers, so that the next can
// take that away, and leave it stale. It is nil if there is nothing.
func (r *reel) memories() *scene {
	if len(r.View.Memories) == 0 || r.Tick < 2 {
		return nil
	}
	sc := &scene{tick: r.Tick - 1, granted: r.scene.granted, mayRemember: r.scene.mayRemember, team: r.View.Team}
	for _, memory := range r.View.Memories {
		sc.held = append(sc.held, memory...)
	}
	return sc
}

// now is the scene of the cursor's tick. It is valid until the next call.
func (r *reel) now() *scene {
	sc, view, whole := &r.scene, &r.View, r.view.Player == Spectator
	sc.tick, sc.held, sc.events = r.Tick, sc.held[:0], sc.events[:0]
	sc.memories, sc.foundDestroyed, sc.team, sc.pawn = view.Memories, view.FoundDestroyed, view.Team, view.Pawn
	if whole && !r.view.Granted {
		for entity := range r.All() {
			sc.held = append(sc.held, entity)
		}
	}
	for slot := range view.Holds.All() {
		if entity := r.At(slot); entity != nil {
			sc.held = append(sc.held, entity)
		}
	}
	r.reveal()
	for i := range r.Events {
		event := &r.Events[i]
		if event.Kind != nil && (event.Addressed && view.InGame || len(event.Involved) > 0 || whole && !event.Personal) {
			sc.events = append(sc.events, event)
		}
	}
	return sc
}

// reveal may add an entity that is held already, which does no harm.
func (r *reel) reveal() {
	if len(r.view.Revealed) == 0 {
		return
	}
	revealed := map[recording.Name]bool{}
	for _, name := range r.view.Revealed {
		for entity := r.Find(name); entity != nil && !revealed[entity.Name]; entity = r.Find(entity.Above) {
			revealed[entity.Name], r.scene.held = true, append(r.scene.held, entity)
		}
	}
	for entity := range r.Pieces {
		if !entity.Withheld && revealed[entity.Above] {
			r.scene.held = append(r.scene.held, entity)
		}
	}
}
