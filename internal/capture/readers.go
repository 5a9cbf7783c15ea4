package capture

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/sightline/sightline/ecs"
	"github.com/sightline/sightline/internal/codec"
	"github.com/sightline/sightline/internal/snapshot"
	"github.com/sightline/sightline/spatial"
)

// A reader takes one arche component into the snapshot: into a column if it is replicated, and else through builtIn.
type reader struct {
	id      ecs.ID
	column  *snapshot.Column
	builtIn func(slot snapshot.Slot, value codec.Pointer)
}

func (r *reader) manual() bool { return r.column != nil && r.column.Manual }

// batched reports whether changes are read many at a time, from the watcher's copy of the column.
func (r *reader) batched() bool { return r.column != nil && r.column.Plan != nil && !r.column.Manual }

// read takes nil for a component that is gone.
func (c *Capture) read(r *reader, slot snapshot.Slot, value codec.Pointer) {
	switch {
	case r.column == nil:
		r.builtIn(slot, value)
	case value == nil:
		c.snap.Remove(r.column, slot)
	case r.column.Plan != nil:
		c.snap.SetComponent(r.column, slot, value)
	default:
		c.readValue(r.column, slot, value)
	}
}

func watch[T any](c *Capture, id ecs.ID, read func(snapshot.Slot, *T)) {
	c.readers = append(c.readers, &reader{id: id, builtIn: func(slot snapshot.Slot, value codec.Pointer) {
		read(slot, (*T)(value))
	}})
}

func keep[T comparable](c *Capture, id ecs.ID, attribute *snapshot.Attribute[T]) {
	watch(c, id, func(slot snapshot.Slot, value *T) { attribute.Set(slot, value) })
}

func orZero[T any](value *T) (zero T) {
	if value != nil {
		return *value
	}
	return zero
}

func (c *Capture) addBuiltInReaders() {
	ids, snap := c.scene.IDs, c.snap
	watch(c, ids.Scope, func(slot snapshot.Slot, scope *ecs.Scope) { snap.SetScope(slot, orZero(scope)) })
	watch(c, ids.Layer, func(slot snapshot.Slot, layer *ecs.Layer) { snap.SetLayer(slot, orZero(layer).ID) })
	watch(c, ids.Parent, func(slot snapshot.Slot, _ *ecs.Parent) { c.relinked.Add(slot) })
	watch(c, ids.Piece, func(slot snapshot.Slot, _ *ecs.Piece) { c.relinked.Add(slot) })
	watch(c, ids.Owner, c.readOwner)
	watch(c, ids.Sight, c.readSight)
	watch(c, ids.Size, c.readSize)
	keep(c, ids.Pawn, &snap.Pawns)
	keep(c, ids.Remembered, &snap.Remembered)
	watch(c, ids.Priority, c.readPriority)
	keep(c, ids.SpawnKey, &snap.Keys)
}

// readOwner removes an Owner who is not in the game, so that no later player can inherit the entity.
// One who left in this very tick is no mistake of the game's.
func (c *Capture) readOwner(slot snapshot.Slot, component *ecs.Owner) {
	owner := orZero(component).Player
	if owner != 0 && owner != ecs.AbsentPlayer && c.snap.Roster.Find(owner) == nil {
		if !slices.ContainsFunc(c.snap.Roster.Left, func(p *snapshot.Player) bool { return p.ID == owner }) {
			c.snap.Fault(slot, fmt.Errorf("its owner, player %d, is not in the game, so it has none", owner))
		}
		owner, c.disowned = 0, append(c.disowned, c.snap.Nodes[slot].Entity)
	}
	c.snap.SetOwner(slot, owner)
}

// ErrNoSight is wrapped by the report of a Sight that makes no sense.
var ErrNoSight = errors.New("it gives no sight")

func (c *Capture) readSight(slot snapshot.Slot, sight *ecs.Sight) {
	if sight != nil && !sight.Valid() {
		c.snap.Fault(slot, fmt.Errorf("%w, since a number in Sight%+v is not finite, "+
			"or the radius or the angle is negative", ErrNoSight, *sight))
		sight = nil
	}
	c.snap.Sights.Set(slot, sight)
}

func (c *Capture) readSize(slot snapshot.Slot, size *ecs.Size) {
	if size != nil && !spatial.ValidRadius(size.Radius) {
		c.snap.Fault(slot, fmt.Errorf("it counts as a point, since the radius of its Size is %v", size.Radius))
		size = nil
	}
	c.snap.Sizes.Set(slot, size)
}

func (c *Capture) readPriority(slot snapshot.Slot, priority *ecs.Priority) {
	if weight := orZero(priority).Weight; weight < 0 || math.IsNaN(float64(weight)) {
		c.snap.Fault(slot, fmt.Errorf("it has the normal priority, since the weight of its Priority is %v", weight))
		priority = nil
	}
	c.snap.Priorities.Set(slot, priority)
}
