package draw

import (
	"math"

	"github.com/sightline/sightline/ecs"
	"github.com/sightline/sightline/internal/client/mirror"
	"github.com/sightline/sightline/internal/layout"
)

// This file implements mirror.Recorder.

// Appeared starts the life of an entity that the frame in hand has brought.
func (d *Drawer) Appeared(e ecs.Entity, held bool) {
	tick := d.mirror.Tick()
	l := d.begin(e, tick)
	if held {
		l.appears = float64(tick)
	}
	if d.view.Frame == 0 { // there is nothing earlier to show
		d.view = View{float64(tick), tick}
		d.shown = d.view
	}
}

// Linked records the parent that an entity has from this frame on.
func (d *Drawer) Linked(e ecs.Entity) {
	if d.lifeOf(e) != nil {
		d.parents.add(e, d.above(e), d.mirror.Tick(), d.oldest())
	}
}

// Changed records the components that the mirror has just written.
func (d *Drawer) Changed() {
	for _, k := range d.kept {
		for _, ids := range d.mirror.State.Touched(k.column) {
			d.record(k, ids)
		}
	}
}

func (d *Drawer) record(k *kept, ids []mirror.LocalID) {
	m, world, oldest, isPosition := d.mirror, d.scene.World, d.oldest(), k.column == d.schema.Position
	for _, id := range ids {
		e := m.Entities.Held(id)
		if d.lifeOf(e) == nil || !layout.Alive(world, e) {
			continue
		}
		value := world.GetUnchecked(e, k.component)
		if world.HasUnchecked(e, d.scene.IDs.Predicted) {
			value = d.serverValue(k, e)
		}
		took, age := m.State.Glide(id)
		if took > 1 {
			d.glides[0], d.glidedAt = max(d.glides[0], age), m.Tick()
		}
		// The node is found first, so that the wait for its memory and the wait for the last value overlap.
		last := k.newest(e.ID())
		node := k.history.add(e.ID(), m.Tick(), took, value != nil, oldest)
		if isPosition && value != nil && d.space.IsJump(last, value, d.TeleportSpeed*float64(took)) {
			k.history.nodes[node].took = 0
		}
		k.put(node, value)
	}
}

// Staled records that the frame in hand freezes an entity, or brings it back.
func (d *Drawer) Staled(e ecs.Entity, stale bool) {
	switch l := d.lifeOf(e); {
	case l == nil:
	case stale:
		l.staleFrom, l.staleUntil = d.mirror.Tick(), math.MaxUint64
	default:
		l.staleUntil = d.mirror.Tick()
	}
}

// Left ends the life of an entity that the frame in hand removes. A predicted one is past that tick already.
func (d *Drawer) Left(e ecs.Entity) {
	if l := d.lifeOf(e); l != nil {
		l.end, l.vanishes = d.mirror.Tick(), float64(d.mirror.Tick())
		if predicted, despawned := d.Predictions.Fate(e); predicted || despawned {
			l.vanishes = 0
		}
	}
}
