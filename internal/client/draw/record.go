package draw

import (
	"unsafe"

	"github.com/sightline/sightline/ecs"
	"github.com/sightline/sightline/internal/client/mirror"
)

// This file implements mirror.Recorder.

// Appeared starts the life of an entity that the frame in hand has brought.
func (d *Drawer) Appeared(e ecs.Entity, held bool) {
	tick := d.mirror.Tick()
	if l := d.begin(e, tick); held {
		l.appears = float64(tick)
	}
	if d.view.Frame == 0 { // there is nothing earlier to show
		d.view = View{float64(tick), tick}
		d.shown = d.view
	}
}

// Linked records the parent that an entity has from this frame on.
func (d *Drawer) Linked(e ecs.Entity) {
	if parent := d.above(e); d.lifeOf(e) != nil && parent != *(*ecs.Entity)(d.parents.newest(e.ID())) {
		d.parents.add(e.ID(), unsafe.Pointer(&parent), d.mirror.Tick(), 0, d.oldest())
	}
}

// Changed records the components that the mirror has just written.
func (d *Drawer) Changed() {
	tick, oldest := d.mirror.Tick(), d.oldest()
	for _, k := range d.kept {
		for id := range d.mirror.Touched(k.column) {
			d.record(k, id, tick, oldest)
		}
	}
}

func (d *Drawer) record(k *kept, id mirror.LocalID, tick, oldest uint64) {
	e := d.mirror.Held(id)
	if d.lifeOf(e) == nil {
		return
	}
	value := d.mirror.Value(id, k.column, k.scratch)
	took, age := d.mirror.Glide(id)
	if took > 1 {
		d.glides[0], d.glidedAt = max(d.glides[0], age), tick
	}
	if k.column == d.schema.Position && value != nil && d.space.IsJump(k.newest(e.ID()), value, d.TeleportSpeed*float64(took)) {
		took = 0
	}
	k.add(e.ID(), value, tick, took, oldest)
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
