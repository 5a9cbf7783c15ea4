// Package mirror keeps a client's copy of what frames have said, and writes the game's world from it.
package mirror

import (
	arche "github.com/mlange-42/arche/ecs"

	"github.com/sightline/sightline/ecs"
	"github.com/sightline/sightline/internal/compat"
	"github.com/sightline/sightline/internal/delta"
	"github.com/sightline/sightline/internal/dense"
	"github.com/sightline/sightline/internal/frame"
	"github.com/sightline/sightline/internal/scenes"
	"github.com/sightline/sightline/internal/schema"
)

// Reason is why an entity left a client's world.
type Reason uint8

// The reasons.
const (
	// Hidden means that the player no longer receives it. It may live or not.
	Hidden Reason = iota
	// Destroyed means that it was despawned while the player received it.
	Destroyed
)

func (r Reason) String() string {
	if r == Destroyed {
		return "destroyed"
	}
	return "hidden"
}

// Callbacks are the game's, by what they hear of.
type Callbacks struct {
	Spawned []func(ecs.Entity)
	Removed []func(ecs.Entity, Reason)
	Stale   []func(e ecs.Entity, stale bool)
	// Changed and Cleared are by column index.
	Changed, Cleared [][]func(ecs.Entity)
}

// Claimer lets a predicted entity stand for the one that the server spawned.
type Claimer interface {
	// Claim is given a root that came with a key. It returns the entities that stand for the root and for its pieces,
	// in order, or nothing.
	Claim(key ecs.Key, prefab ecs.PrefabID, pieces int) []ecs.Entity
	// Arrived is told of each such root once it is in the world, and whether it was claimed.
	Arrived(key ecs.Key, e ecs.Entity, claimed bool)
}

// Mirror is a client's copy of what frames have said. The game's world is written from it and never read back, so
// nothing that the game does there can spoil the next difference.
//
// A frame goes through Parse, Show, Announce and Remove. Parse does not touch the world, so a bad frame leaves it as it was.
type Mirror struct {
	Callbacks
	Claimer Claimer
	Delay

	scene   *scenes.Scene
	schema  *schema.Schema
	columns []column
	sent    sent
	adapter *compat.Adapter
	activity
	remotes []remote             // by LocalID
	locals  dense.Table[LocalID] // by NetID
	tree    dense.Forest
	localOf []LocalID // by entity id
	references
	unread  []unreadValue
	prefab  *column
	overdue []overdue
	unshown []LocalID

	tick    uint64
	idWidth frame.IDWidth
	frameNews
	held
	climbs       uint64
	otherChanges []change
	scratch      []LocalID
	components   []ecs.ID
	err          error
}

type remote struct {
	entity ecs.Entity // zero while it is not in the world
	net    frame.NetID
	// shape is its public components, and updatedAt the last frame with a record or a state of them.
	shape     delta.Shape
	updatedAt uint64
	known     bool
	// partial is set for a root that must wait for more of its pieces.
	partial bool
	piece   bool
	// orphan is set when its parent's removal came before its own, or before its new link.
	orphan, stale  bool
	keyed, claimed bool
	leaving        frame.Op // while the frame that removes it is in hand
	// age is how many ticks the lagging update in the frame agedIn spanned. jumpedIn is the last frame that told of a jump.
	age              uint8
	agedIn, jumpedIn uint64
	key              ecs.Key
	// freedAt is the last frame that removed an entity with this id. No reference written by then means this one.
	freedAt               uint64
	shownAt, teleportedAt uint64
	climb                 uint64
}

type column struct {
	*schema.Column
	component ecs.ID
	store     *scenes.Values
	layout    *delta.Layout
	storer    *delta.Storer // for one that is nothing but numbers
	// A row goes on with the references' ids, and the tick at which those were written.
	rows   dense.Rows
	values dense.Table[*heldValue]
	// foreign is nil for a column of the client's own schema.
	foreign *compat.Column
}

func (c *column) layOut() {
	if c.Plan != nil {
		c.layout = delta.NewLayout(c.Plan)
		c.rows.Width = c.layout.RowWidth() + len(c.Plan.Refs) + min(len(c.Plan.Refs), 1)
	}
}

func (c *column) row(id LocalID) delta.Row { return c.rows.Row(id) }

func (c *column) words(id LocalID) []uint64 { return c.layout.Words(c.row(id)) }

func (c *column) refs(id LocalID) []uint64 { return c.row(id)[c.layout.RowWidth():] }

func (c *column) has(id LocalID) bool {
	if c.Plan != nil {
		return c.rows.Has(id)
	}
	held := c.values.Get(id)
	return held != nil && len(held.versions) > 0
}

func (c *column) forget(id LocalID) (had bool) {
	had = c.has(id)
	c.rows.Remove(id)
	c.values.Delete(id)
	return had
}

// frameNews is what the frame in hand changed.
type frameNews struct {
	changes  []change
	links    []newLink
	revived  []LocalID
	shown    []LocalID
	removals []removal
}

type change struct {
	id     LocalID
	column uint16
	gone   bool
}

type newLink struct {
	id    LocalID
	above frame.NetID
}

type removal struct {
	id LocalID
	op frame.Op
}

// New registers the schema's components with the scene's world.
func New(scene *scenes.Scene, s *schema.Schema) *Mirror {
	m := &Mirror{scene: scene, schema: s, remotes: make([]remote, 1), columns: make([]column, len(s.Columns))}
	m.Changed, m.Cleared = make([][]func(ecs.Entity), len(s.Columns)), make([][]func(ecs.Entity), len(s.Columns))
	for i, column := range s.Columns {
		c := &m.columns[i]
		c.Column = column
		if column.Stored {
			c.store = scene.Values(column.Type)
			continue
		}
		c.component = arche.TypeID(scene.World, column.Type)
		if c.component == scene.IDs.Prefab {
			m.prefab = c
		}
		c.layOut()
		if column.Plan != nil && len(column.Plan.Fields) > 0 && len(column.Plan.Refs) == 0 {
			c.storer = &delta.Storer{Layout: c.layout}
		}
	}
	m.Adapt(nil)
	return m
}

// Component returns the world's id for a column that is not stored.
func (m *Mirror) Component(column *schema.Column) ecs.ID { return m.columns[column.Index].component }

// Tick is the server's tick in the last frame, or 0.
func (m *Mirror) Tick() uint64 { return m.tick }
