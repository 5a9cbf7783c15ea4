package visibility

import "github.com/sightline/sightline/internal/dense"

// resolve looks at the slots in w.queue and at the viewer's own, and at whatever each answer unsettles, until nothing
// changes. The result does not depend on the order.
func (w *worker) resolve(v *Viewer) {
	w.queue, v.queue = append(w.queue, v.queue...), v.queue[:0]
	w.queueHeld(v)
	for len(w.queue) > 0 {
		v.fetchHold(w.queue, len(w.queue)-lookAhead)
		w.evaluate(v, dense.Pop(&w.queue))
	}
	firstGained, firstLost := len(w.gained), len(w.lost)
	for i, at := range w.touched {
		v.fetchHold(w.touched, i+lookAhead)
		switch h := v.holds.Find(at); {
		case h == nil:
		case !h.is:
			if h.was {
				w.lost = append(w.lost, at)
			}
			v.holds.Delete(at)
		case !h.was:
			h.was, w.gained = true, append(w.gained, at)
		}
	}
	v.Gained, v.Lost, v.rescan, w.touched = w.gained[firstGained:], w.lost[firstLost:], false, w.touched[:0]
}

// queueHeld queues what the viewer holds and must look at again, with the children that may have to follow.
func (w *worker) queueHeld(v *Viewer) {
	first, children := len(w.queue), &w.structure.reparented
	if v.rescan {
		w.queue, children = v.AppendHeld(w.queue), &w.snap.Tree
	} else if w.structure.recheck.Len() > 0 {
		w.queue = dense.AppendShared(&v.holds, w.queue, &w.structure.recheck)
	}
	for _, at := range w.queue[first:] {
		w.queue = children.AppendChildren(w.queue, at)
	}
}

func (w *worker) evaluate(v *Viewer, at slot) {
	node, parent := &w.snap.Nodes[at], w.snap.Tree.Parent(at)
	before := v.holds.Get(at)
	now := hold{pins: before.pins, was: before.was}
	if node.Alive {
		above := hold{open: v.spectator == nil}
		if parent != 0 {
			above = v.holds.Get(parent)
		}
		needed := now.pins > 0 || w.judge.forced(v, at) != NotForced
		if needed {
			now.pinned = parent
		}
		if node.Piece && w.withheld.Has(at) {
			above = hold{}
		}
		now.open = above.open && (node.Piece || w.judge.denial(v, at) == NotDenied)
		now.is = now.open || needed || node.Piece && above.is
	}
	if now == before {
		return
	}
	*v.holds.Put(at), w.touched = now, append(w.touched, at)
	if now.pinned != before.pinned {
		w.pin(v, before.pinned, -1)
		w.pin(v, now.pinned, +1)
	}
	if now.open != before.open || now.is != before.is {
		w.queue = w.snap.Tree.AppendChildren(w.queue, at)
	}
}

func (w *worker) pin(v *Viewer, at slot, by int32) {
	if at != 0 {
		v.holds.Put(at).pins += by
		w.queue, w.touched = append(w.queue, at), append(w.touched, at)
	}
}
