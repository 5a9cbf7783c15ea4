package draw

import (
	"github.com/sightline/sightline/ecs"
	"github.com/sightline/sightline/internal/blend"
	"github.com/sightline/sightline/internal/codec"
	"github.com/sightline/sightline/internal/dense"
)

// A fade is an offset in drawing, which shrinks to nothing between two times of the display.
type fade struct {
	entity      ecs.Entity
	offset      blend.Offset
	from, until float64
}

// changing is a component as it was drawn before a rollback or a change of timeline.
type changing struct {
	entity, parent ecs.Entity
	kept           *kept
	at             uint32 // in kept.noted
	predicted      bool
}

func (k *kept) applyFade(e ecs.Entity, value codec.Pointer, now float64) {
	if f := k.fades.Get(e.ID()); f != nil && f.entity == e && now < f.until {
		k.form.Shift(value, &f.offset, min(1, (f.until-now)/(f.until-f.from)))
	}
}

func (k *kept) endFade(id uint32) {
	if f := k.fades.Get(id); f != nil {
		f.until = 0
	}
}

func (k *kept) endFades(now float64) {
	if k.fades.Len() == 0 {
		return
	}
	ended := len(k.spare)
	for _, f := range k.fades.All() {
		if (*f).until <= now {
			k.spare = append(k.spare, *f)
		}
	}
	for _, f := range k.spare[ended:] {
		k.fades.Delete(f.entity.ID())
	}
}

// Cut ends the fades of an entity that has teleported.
func (d *Drawer) Cut(e ecs.Entity) {
	for _, k := range d.kept {
		k.endFade(e.ID())
	}
}

// Changing notes how an entity is drawn, before something that would make it snap. Settle must follow.
func (d *Drawer) Changing(e ecs.Entity) {
	if !d.Drawing() || d.FadeTicks == 0 || !d.scene.Alive(e) || d.noted.Has(e.ID()) {
		return
	}
	d.noted.Add(e.ID())
	if l := d.lifeOf(e); l != nil && l.first >= d.mirror.Tick() && !d.mirror.Entities.IsClaimed(d.mirror.Entities.Local(e)) {
		return // it has only just come
	}
	predicted, _ := d.Predictions.Fate(e)
	for _, k := range d.kept {
		if !k.form.Fades() {
			continue
		}
		at := uint32(len(d.changing))
		k.noted.Fit(len(d.changing) + 1)
		present, drawn := d.readUnfaded(k, e, k.noted.At(at))
		if present && drawn {
			d.changing = append(d.changing, changing{e, d.parent(e), k, at, predicted})
		}
	}
}

// Settle has what Changing noted stay where it was drawn, and fade from there.
func (d *Drawer) Settle() {
	for _, c := range d.changing {
		k, before := c.kept, c.kept.noted.At(c.at)
		present, _ := d.readUnfaded(k, c.entity, k.scratch)
		switch {
		case !present || codec.EqualPlain(before, k.scratch, k.form.Size):
		case d.hasJumped(c, before, k.scratch):
			k.endFade(c.entity.ID())
		default:
			d.startFade(c, before, k.scratch)
		}
	}
	d.changing = d.changing[:0]
	d.noted.Clear()
}

// gap is how many ticks lie between the two timelines.
func (d *Drawer) gap() float64 { return max(1, float64(d.Predictions.Ahead())-d.view.Tick) }

func (d *Drawer) hasJumped(c changing, before, after codec.Pointer) bool {
	ticks, since := 1.0, d.view.Frame
	if predicted, _ := d.Predictions.Fate(c.entity); predicted != c.predicted {
		ticks, since = d.gap(), uint64(d.view.Tick)
	}
	return d.parent(c.entity) != c.parent || d.mirror.State.TeleportedAt(d.mirror.Entities.Local(c.entity)) > since ||
		c.kept.column == d.schema.Position && d.space.IsJump(before, after, d.TeleportSpeed*ticks)
}

func (d *Drawer) startFade(c changing, before, after codec.Pointer) {
	k, now := c.kept, d.now()
	k.applyFade(c.entity, before, now)
	slot := k.fades.Put(c.entity.ID())
	if *slot == nil && len(k.spare) > 0 {
		*slot = dense.Pop(&k.spare)
	} else if *slot == nil {
		*slot = &fade{}
	}
	f := *slot
	k.form.Measure(&f.offset, after, before)
	f.entity, f.from, f.until = c.entity, now, now+d.FadeTicks
	if predicted, _ := d.Predictions.Fate(c.entity); c.predicted && !predicted {
		// What falls back in time runs at half speed until it is there, and so never backwards. A new one must
		// first wait for the moment to reach its spawn.
		if l := d.lifeOf(c.entity); l != nil {
			f.from += max(0, float64(l.first)-d.view.Tick)
		}
		f.until = f.from + max(d.FadeTicks, 2*d.gap())
	}
}
