package draw

import (
	arche "github.com/mlange-42/arche/ecs"

	"github.com/sightline/sightline/ecs"
	"github.com/sightline/sightline/internal/blend"
	"github.com/sightline/sightline/internal/codec"
	"github.com/sightline/sightline/internal/dense"
	"github.com/sightline/sightline/internal/layout"
	"github.com/sightline/sightline/internal/schema"
	"github.com/sightline/sightline/spatial"
)

// Read writes a component as it is drawn, and reports whether it is. For an entity that is in the world but is not
// drawn, it writes the nearest value that it has. The column must not be stored.
func (d *Drawer) Read(column *schema.Column, e ecs.Entity, value codec.Pointer) bool {
	d.look()
	present, drawn := d.read(d.keep(column), e, value)
	return present && drawn
}

// ReadNearest is Read, but reports whether there is a value, even if the entity is not drawn.
func (d *Drawer) ReadNearest(column *schema.Column, e ecs.Entity, value codec.Pointer) bool {
	d.look()
	present, _ := d.read(d.keep(column), e, value)
	return present
}

// IsDrawn reports whether an entity is drawn, whatever components it has.
func (d *Drawer) IsDrawn(e ecs.Entity) bool {
	d.look()
	k := d.keep(d.schema.Position)
	_, drawn := d.readUnfaded(k, e, k.scratch)
	return drawn
}

// read leaves value zero if the component is not present.
func (d *Drawer) read(k *kept, e ecs.Entity, value codec.Pointer) (present, drawn bool) {
	present, drawn = d.readUnfaded(k, e, value)
	if !present {
		codec.ClearPlain(value, k.form.Size)
	} else if k.fades.Len() > 0 {
		k.applyFade(e, value, d.now())
	}
	return present, drawn
}

func (d *Drawer) readUnfaded(k *kept, e ecs.Entity, value codec.Pointer) (present, drawn bool) {
	if !d.scene.Alive(e) {
		return false, false
	}
	l := d.lifeOf(e)
	predicted, despawned := d.Predictions.Fate(e)
	drawn = !despawned && (l == nil || l.covers(d.view))
	if l != nil && !predicted && l.vanishes != 0 {
		return k.read(e.ID(), d.view, value), drawn
	}
	now := d.scene.World.GetUnchecked(e, k.component)
	if now == nil {
		return false, drawn
	}
	if predicted && d.hasFraction && d.glidesTo(k, e, value, now) {
		k.form.Mix(value, value, now, d.fraction)
	} else {
		k.form.Copy(value, now)
	}
	return true, drawn
}

// glidesTo writes a predicted entity's previous value, and reports whether it glides from there.
func (d *Drawer) glidesTo(k *kept, e ecs.Entity, previous, now codec.Pointer) bool {
	k.form.Copy(previous, now) // for the fields that are not sent
	ticks := d.Predictions.Previous(e, k.column, previous)
	return ticks > 0 && (k.column != d.schema.Position || !d.space.IsJump(previous, now, d.TeleportSpeed*float64(ticks)))
}

// ReadAll returns the entities that are drawn with a component, and its values. Both are
// valid until the next call for that column.
func (d *Drawer) ReadAll(column *schema.Column) (entities []ecs.Entity, values *dense.Array) {
	d.look()
	k, ids := d.keep(column), &d.scene.IDs
	d.packLives(k)
	for q := d.scene.Query(arche.All(k.component, ids.Pending), arche.Mask{}); q.Next(); {
		if d.lifeOf(q.Entity()) == nil {
			d.pack(k, q.Entity())
		}
	}
	for q := d.scene.Query(arche.All(k.component), arche.All(ids.Replicated, ids.Pending)); q.Next(); {
		d.pack(k, q.Entity())
	}
	return k.entities, &k.packed
}

// packLives is pack for all the server's entities. Most are neither predicted nor fading, and are mixed in batches.
func (d *Drawer) packLives(k *kept) {
	clear(d.special)
	d.Predictions.Mark(&d.special)
	for id := range k.fades.All() {
		d.special.Add(id)
	}
	k.entities = k.entities[:0]
	k.packed.Fit(len(d.lives) + 1) // so that pack moves nothing
	var room [64]blend.Pair
	count, view, world := 0, d.view, d.scene.World
	for i := range d.lives {
		l := &d.lives[i]
		switch {
		case !l.covers(view) || !layout.Alive(world, l.entity):
			continue
		case d.special.Has(uint32(i)):
			d.pack(k, l.entity)
			continue
		}
		from, to, share := k.history.find(uint32(i), view)
		if !k.history.nodes[from].present {
			continue
		}
		into := k.packed.At(uint32(len(k.entities)))
		k.entities = append(k.entities, l.entity)
		if share <= 0 {
			k.form.Copy(into, k.values.At(from))
			continue
		}
		room[count] = blend.Pair{Into: into, From: k.values.At(from), To: k.values.At(to), Share: share}
		count++
		if count == len(room) {
			k.form.MixAll(room[:])
			count = 0
		}
	}
	k.form.MixAll(room[:count])
}

func (d *Drawer) pack(k *kept, e ecs.Entity) {
	k.packed.Fit(len(k.entities) + 1)
	present, drawn := d.read(k, e, k.packed.At(uint32(len(k.entities))))
	if present && drawn {
		k.entities = append(k.entities, e)
	}
}

// Parent returns what an entity's drawn position counts from: a root's parent, a piece's root, or the zero entity.
func (d *Drawer) Parent(e ecs.Entity) ecs.Entity {
	d.look()
	return d.parent(e)
}

func (d *Drawer) parent(e ecs.Entity) ecs.Entity {
	if !d.scene.Alive(e) {
		return ecs.Entity{}
	}
	if predicted, _ := d.Predictions.Fate(e); predicted || d.lifeOf(e) == nil {
		return d.above(e)
	}
	return d.SeenParent(e, d.view)
}

// Place is Read for the axes of the position.
func (d *Drawer) Place(e ecs.Entity) (spatial.Point, bool) {
	k := d.keep(d.schema.Position)
	drawn := d.Read(k.column, e, k.scratch)
	return d.space.Place(k.scratch), drawn
}

// PlaceInWorld is Place, taken through the drawn positions of all that an entity hangs from.
func (d *Drawer) PlaceInWorld(e ecs.Entity) (spatial.Point, bool) {
	at, placed, drawn := d.placeInWorld(e)
	return at, placed && drawn
}

// NearestInWorld is PlaceInWorld, but reports whether there is a place, even if the entity is not drawn.
func (d *Drawer) NearestInWorld(e ecs.Entity) (spatial.Point, bool) {
	at, placed, _ := d.placeInWorld(e)
	return at, placed
}

func (d *Drawer) placeInWorld(e ecs.Entity) (at spatial.Point, placed, drawn bool) {
	d.look()
	k := d.keep(d.schema.Position)
	// The links of two timelines may form a ring for a moment.
	for depth := 0; d.scene.Alive(e) && depth <= len(d.lives); depth++ {
		present, shown := d.read(k, e, k.scratch)
		if present {
			at, placed = d.space.Outside(at, k.scratch), true
		}
		drawn = drawn || depth == 0 && shown
		e = d.parent(e)
	}
	return at, placed, drawn
}

// Seen writes the server's value of a component as it is in a view, and reports whether the player received it then.
func (d *Drawer) Seen(column *schema.Column, e ecs.Entity, view View, value codec.Pointer) bool {
	d.looksBack = true
	k, l := d.keep(column), d.lifeOf(e)
	return l != nil && d.scene.Alive(e) && l.isReceived(view) && k.read(e.ID(), view, value)
}

// SeenParent is Seen for what an entity hangs from.
func (d *Drawer) SeenParent(e ecs.Entity, view View) ecs.Entity {
	if d.lifeOf(e) == nil {
		return ecs.Entity{}
	}
	return d.parents.read(e, view)
}
