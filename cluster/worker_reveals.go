package cluster

import (
	"errors"
	"maps"
	"slices"

	"github.com/sightline/sightline"
	"github.com/sightline/sightline/cluster/internal/replica"
	"github.com/sightline/sightline/ecs"
	"github.com/sightline/sightline/systems/visibility"
)

// reveals are acquisitions. Each is part of its target's record. A release of one that is not here goes to every
// worker, and each remembers it for a while, since the target or the acquisition itself may be on its way.
type reveals struct {
	revealed map[uint64]*replica.Entry
	released map[uint64]uint64 // the tick at which each was
	undone   []release
}

// A release ends the acquisition with a Serial. Without one it ends all that a dead worker made after a checkpoint,
// since their handles were lost with it.
type release struct{ Serial, By, After, Until uint64 }

func (r *reveals) initReveals() {
	r.revealed, r.released = map[uint64]*replica.Entry{}, map[uint64]uint64{}
}

func (w *worker) Acquire(id ecs.PlayerID, entity ecs.Entity) visibility.Handle {
	e := w.rootOf(entity)
	if e == nil || !w.inner.Snap.Roster.Known(id) || len(w.held) == 0 {
		return visibility.Handle{}
	}
	reveal := replica.Reveal{Serial: w.newID(), By: w.id, Player: id}
	w.reveal(e, reveal)
	return visibility.HandleOf(reveal.Serial)
}

func (w *worker) reveal(e *replica.Entry, reveal replica.Reveal) {
	if !e.Own {
		w.mailTo(e, letter{kind: acquireLetter, player: reveal.Player, body: seal(&w.node, reveal)})
	} else if !w.isReleased(reveal) {
		w.revealed[reveal.Serial] = e
		w.world.Reveal(e, reveal)
	}
}

func (w *worker) isReleased(reveal replica.Reveal) bool {
	_, released := w.released[reveal.Serial]
	return released || slices.ContainsFunc(w.undone, func(r release) bool {
		return r.By == reveal.By && tickOf(reveal.Serial) > r.After && tickOf(reveal.Serial) <= r.Until
	})
}

func (w *worker) unreveal(e *replica.Entry, over func(replica.Reveal) bool) {
	for _, reveal := range w.world.Unreveal(e, over) {
		delete(w.revealed, reveal.Serial)
	}
}

func (w *worker) Release(handle visibility.Handle) {
	serial := visibility.SerialOf(handle)
	if e := w.revealed[serial]; e != nil {
		w.unreveal(e, func(reveal replica.Reveal) bool { return reveal.Serial == serial })
	} else if _, released := w.released[serial]; serial != 0 && !released {
		w.release(release{Serial: serial})
	}
}

func (w *worker) release(r release) {
	w.broadcast(letter{kind: releaseLetter, body: seal(&w.node, r)}, false)
	w.takeRelease(r)
}

// repeatReleases is for a worker that is new, or whose link broke with some on their way.
func (w *worker) repeatReleases(p *peer) {
	releases := slices.Clone(w.undone)
	for serial := range w.released {
		releases = append(releases, release{Serial: serial})
	}
	for _, r := range releases {
		p.Post((&letter{kind: releaseLetter, body: seal(&w.node, r)}).bytes())
	}
}

func (w *worker) takeRelease(r release) {
	if _, known := w.released[r.Serial]; known || slices.Contains(w.undone, r) {
		return
	} else if r.Serial == 0 {
		w.undone = append(w.undone, r)
		for _, e := range w.revealed {
			w.unreveal(e, w.isReleased)
		}
	} else if w.released[r.Serial] = w.tick; w.revealed[r.Serial] != nil {
		w.unreveal(w.revealed[r.Serial], w.isReleased)
	}
}

// adoptReveals also drops what an entity that was on its way has missed.
func (w *worker) adoptReveals(e *replica.Entry) {
	left := func(id ecs.PlayerID) bool { return w.presume(id) == nil }
	for _, reveal := range e.Policy.Reveals {
		w.revealed[reveal.Serial] = e
	}
	w.unreveal(e, func(reveal replica.Reveal) bool { return left(reveal.Player) || w.isReleased(reveal) })
	w.world.Unrule(e, left)
}

func (w *worker) sweepReveals() {
	old := func(tick uint64) bool { return max(tick+4*w.patience, w.sparedUntil) < w.tick }
	maps.DeleteFunc(w.released, func(_, tick uint64) bool { return old(tick) })
	w.undone = slices.DeleteFunc(w.undone, func(r release) bool { return old(r.Until) })
}

func (w *worker) checkAcquisitions() error {
	for e := range sightline.All[ecs.Acquisition](w.server) {
		return &ecs.EntityError{Entity: e, Err: errors.New("its Acquisition would be lost in a handover: use AcquireVisibility")}
	}
	return nil
}
