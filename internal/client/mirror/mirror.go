// Package mirror keeps a client's copy of what frames have said, and writes the game's world from it.
//
// The Parser reads a frame into the State, which knows nothing of the world. Entities pairs the state's ids with the
// world's entities. The spawner makes those, the Writer fills them in, the Announcer calls the game, and the remover
// takes them out again.
package mirror

import (
	"github.com/sightline/sightline/ecs"
	"github.com/sightline/sightline/internal/compat"
	"github.com/sightline/sightline/internal/scenes"
	"github.com/sightline/sightline/internal/schema"
)

// Mirror takes each frame through its parts: Parser.Parse, and then Show, Announce and Remove. Parsing does not touch
// the world, so a bad frame leaves it as it was. The world is never read back, so nothing that the game does there can
// spoil the next difference.
type Mirror struct {
	Hooks

	State     State
	Parser    Parser
	Entities  Entities
	Writer    Writer
	Announcer Announcer
	spawner   spawner
	remover   remover
}

// Hooks are how the rest of the client takes part. They outlast Clear.
type Hooks struct {
	Spawned []func(ecs.Entity)
	Removed []func(ecs.Entity, Reason)
	Stale   []func(e ecs.Entity, stale bool)
	// Changed and Cleared are by column index.
	Changed, Cleared [][]func(ecs.Entity)

	Claimer Claimer
	// Recorder is nil until the game asks about the past.
	Recorder Recorder
	// Holding keeps spawns, removals and staleness back until they are released. The world then has each entity from
	// the frame that brings it until its removal is released.
	Holding bool
	// Player's own entities are announced at once.
	Player ecs.PlayerID
}

// Claimer lets a predicted entity stand for the one that the server spawned.
type Claimer interface {
	// Claim is given a root that came with a key. It returns the entities that stand for the root and for its pieces,
	// in order, or nothing.
	Claim(key ecs.Key, prefab ecs.PrefabID, pieces int) []ecs.Entity
	// Arrived is told of each such root once it is in the world, and whether it was claimed.
	Arrived(key ecs.Key, e ecs.Entity, claimed bool)
}

// Recorder is told what each frame does to the world, before the game is.
type Recorder interface {
	// Appeared is told whether the spawn waits for the drawn moment.
	Appeared(e ecs.Entity, held bool)
	Linked(e ecs.Entity)
	// Changed may call State.Touched.
	Changed()
	Staled(e ecs.Entity, stale bool)
	Left(e ecs.Entity)
}

// New registers the schema's components with the scene's world.
func New(scene *scenes.Scene, s *schema.Schema) *Mirror {
	m := &Mirror{}
	m.Changed, m.Cleared = make([][]func(ecs.Entity), len(s.Columns)), make([][]func(ecs.Entity), len(s.Columns))
	m.start(scene, s, nil)
	return m
}

// start makes the parts anew, in place, since others point to them.
func (m *Mirror) start(scene *scenes.Scene, s *schema.Schema, adapter *compat.Adapter) {
	m.State, m.Parser = newState(s), Parser{state: &m.State}
	m.Parser.Adapt(adapter)
	m.Entities = Entities{scene: scene, state: &m.State}
	shared := parts{scene, &m.State, &m.Entities, &m.Hooks}
	m.Writer, m.Announcer = newWriter(shared), Announcer{parts: shared}
	m.spawner = spawner{parts: shared, writer: &m.Writer}
	m.remover = remover{parts: shared, writer: &m.Writer, announcer: &m.Announcer}
}

// parts are what all that touches the world needs.
type parts struct {
	scene    *scenes.Scene
	state    *State
	entities *Entities
	hooks    *Hooks
}

// Tick is the server's tick in the last frame, or 0.
func (m *Mirror) Tick() uint64 { return m.State.tick }

// Show writes the parsed frame's spawns and changes to the world. It fails if a value cannot be decoded.
func (m *Mirror) Show() error {
	m.Writer.writeChanges()
	m.spawner.spawn()
	m.Writer.resolveAgain()
	if m.Recorder == nil {
		return m.State.err
	}
	for _, id := range m.State.shown {
		m.Recorder.Appeared(m.Entities.Held(id), m.Announcer.holdSpawn(id))
	}
	for _, link := range m.State.links {
		if m.Entities.isOld(link.id) {
			m.Recorder.Linked(m.Entities.Held(link.id))
		}
	}
	m.Recorder.Changed()
	return m.State.err
}

// Remove carries out the parsed frame's removals, after its events have fired. Children go before their parents.
func (m *Mirror) Remove() error {
	m.remover.remove()
	return m.State.err
}

// ReleaseRemovals carries out the removals that were held back, up to a tick.
func (m *Mirror) ReleaseRemovals(tick uint64) {
	m.remover.released = min(tick, m.State.tick)
	m.remover.takeOutOverdue()
}

// Clear removes every entity as hidden, and starts again from nothing. Nothing may be held back.
func (m *Mirror) Clear() {
	m.remover.takeOutAll()
	m.start(m.Entities.scene, m.State.schema, m.Parser.Adapter)
}
