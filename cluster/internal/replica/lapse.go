package replica

import (
	"slices"

	"github.com/sightline/sightline/ecs"
)

// A copy lapses when its entity dies, when its source drops it, or when it has had no source for too long.

// Bury removes the copies that have died. Until then any node's events can still name them.
func (w *World) Bury() {
	// Those that die together must all be marked first, or a child would be taken for one that only lost its parent.
	dead := slices.DeleteFunc(w.dying, func(e *Entry) bool { return e.Own || !e.dead || w.byID[e.ID] != e })
	for _, e := range dead {
		e.Shown = false
	}
	for _, e := range dead {
		if w.tombs[e.ID] = (tomb{e.Epoch, *w.Now, true}); w.Scene.Alive(e.Entity) {
			w.holdChildren(e)
		}
		w.forget(e)
	}
	clear(dead)
	w.dying = dead[:0]
}

// drop gives up a copy, but not while one of the node's own entities hangs from it.
func (w *World) drop(e *Entry) {
	if e.Own || !e.recorded || e.dead {
		return
	}
	if e.Shown && !w.Gateway && w.bearsOwn(e) {
		w.orphan(e, false)
		e.expiresAt = 0
		return
	}
	w.tombs[e.ID] = tomb{e.Epoch, *w.Now, false}
	e.Parts, e.source, e.recorded = nil, nil, false
	w.held.Remove(e)
	w.orphans.Remove(e)
	w.hide(e)
}

func (w *World) bearsOwn(e *Entry) bool {
	return slices.ContainsFunc(w.AppendTree(nil, e), func(beneath *Entry) bool { return beneath.Own })
}

func (w *World) orphan(e *Entry, inTransit bool) {
	if e.recorded {
		e.source, e.inTransit, e.expiresAt = nil, inTransit, *w.Now+w.Patience
		w.orphans.Add(e)
	}
}

// Orphan keeps the copies of a node that is gone for a while, since another may take its regions.
func (w *World) Orphan(gone *Source) {
	for _, e := range gone.copies {
		if e != nil && e.source == gone {
			w.orphan(e, false)
		}
	}
}

// Supersede is for the letters of Receive. It drops the copies from a region's former workers, now that the one that
// claimed it has sent its own.
func (w *World) Supersede(region uint16, claim uint64) {
	w.claims[region] = max(w.claims[region], claim)
}

func (w *World) dropSuperseded() {
	if len(w.claims) == 0 {
		return
	}
	for _, e := range w.byID {
		if e.recorded && !e.inTransit && e.Epoch < w.claims[e.Region] {
			w.drop(e)
		}
	}
	clear(w.claims)
}

// hide takes a copy out of the world, and with it the copies beneath. On a gateway it stays for one commit where no
// player can receive it, so that clients are told that it is hidden, and not that it is destroyed.
func (w *World) hide(e *Entry) {
	if !e.Shown {
		return
	}
	e.Shown = false
	w.Sources.Remove(e)
	if !w.Scene.Alive(e.Entity) {
		return
	}
	w.holdChildren(e)
	w.setPolicy(e, Policy{})
	if !w.Gateway {
		w.strip(e)
		return
	}
	ids := &w.Scene.IDs
	for _, id := range [...]ecs.ID{ids.Owner, ids.Sight, ids.Remembered, ids.Pawn} {
		w.Scene.Drop(e.Entity, id)
	}
	if _, piece := w.Scene.Link(e.Entity); !piece {
		w.Scene.SetLink(e.Entity, ecs.Entity{}, false)
	}
	*(*ecs.Scope)(w.Scene.Ensure(e.Entity, ids.Scope)) = ecs.ScopeListed
	w.concealed.Add(e)
}

func (w *World) holdChildren(e *Entry) {
	for _, entity := range w.Scene.AppendChildren(nil, e.Entity) {
		if child := w.at(entity); child != nil && !child.Own && child.Shown {
			w.hide(child)
			w.held.Keep(child, child.recorded)
		}
	}
}

// strip leaves an entity only its place, if anything needs that.
func (w *World) strip(e *Entry) {
	if w.concealed.Remove(e); !e.recorded && e.referencedIn != w.sweeps {
		w.forget(e)
	} else if w.Scene.Alive(e.Entity) {
		w.Scene.NoteLink(e.Entity, ecs.Entity{})
		w.Scene.ForgetValues(e.Entity)
		if ids := w.Scene.World.Ids(e.Entity); len(ids) > 0 {
			w.Scene.World.Remove(e.Entity, ids...)
		}
	}
}

// Committed follows each commit. It ends the entries whose entities died, and the copies that have been given up.
func (w *World) Committed() {
	for _, slot := range w.Snap.Died {
		w.followDeath(w.at(w.Snap.Nodes[slot].Entity))
	}
	for _, e := range w.unseen {
		w.followDeath(e)
	}
	w.identified, w.unseen = 0, w.unseen[:0]
	for e := range w.concealed.All {
		w.strip(e)
	}
	for e := range w.orphans.All {
		if e.expiresAt <= *w.Now {
			w.drop(e)
		}
	}
}

func (w *World) followDeath(e *Entry) {
	switch {
	case e == nil || !e.Shown || w.Scene.IsReplicated(e.Entity):
	case e.Own:
		w.retire(e, deadOp, e.Region)
		w.tombs[e.ID] = tomb{e.Epoch, *w.Now, true}
		w.unbind(e) // the game may keep the entity, and only have taken its tag off
		e.Entity = ecs.Entity{}
		w.forget(e)
	default: // it went with what it hung from, or the game removed it
		w.hide(e)
		w.held.Add(e)
	}
}
