package visibility

import "github.com/sightline/sightline/internal/dense"

// resolve looks at the slots in t.queue and at the viewer's own, and at whatever each answer unsettles, until nothing
// changes. The result does not depend on the order.
func (t *thread) resolve(v *Viewer) {
	t.queue, v.queue = append(t.queue, v.queue...), v.queue[:0]
	t.queueHeld(v)
	for len(t.queue) > 0 {
		v.fetchHold(t.queue, len(t.queue)-lookAhead)
		t.evaluate(v, dense.Pop(&t.queue))
	}
	firstGained, firstLost := len(t.gained), len(t.lost)
	for i, at := range t.touched {
		v.fetchHold(t.touched, i+lookAhead)
		switch h := v.holds.Find(at); {
		case h == nil:
		case !h.is:
			if h.was {
				t.lost = append(t.lost, at)
			}
			v.holds.Delete(at)
		case !h.was:
			h.was, t.gained = true, append(t.gained, at)
		}
	}
	v.Gained, v.Lost, v.rescan, t.touched = t.gained[firstGained:], t.lost[firstLost:], false, t.touched[:0]
}

// queueHeld queues what the viewer holds and must look at again, with the children that may have to follow.
func (t *thread) queueHeld(v *Viewer) {
	first, children := len(t.queue), &t.structure.reparented
	if v.rescan {
		t.queue, children = v.AppendHeld(t.queue), &t.snap.Tree
	} else if t.structure.recheck.Len() > 0 {
		t.queue = dense.AppendShared(&v.holds, t.queue, &t.structure.recheck)
	}
	for _, at := range t.queue[first:] {
		t.queue = children.AppendChildren(t.queue, at)
	}
}

func (t *thread) evaluate(v *Viewer, at slot) {
	node, parent := &t.snap.Nodes[at], t.snap.Tree.Parent(at)
	before := v.holds.Get(at)
	now := hold{pins: before.pins, was: before.was}
	if node.Alive {
		above := hold{open: v.spectator == nil}
		if parent != 0 {
			above = v.holds.Get(parent)
		}
		needed := now.pins > 0 || t.judge.forced(v, at) != NotForced
		if needed {
			now.pinned = parent
		}
		if node.Piece && t.withheld.Has(at) {
			above = hold{}
		}
		now.open = above.open && (node.Piece || t.judge.denial(v, at) == NotDenied)
		now.is = now.open || needed || node.Piece && above.is
	}
	if now == before {
		return
	}
	*v.holds.Put(at), t.touched = now, append(t.touched, at)
	if now.pinned != before.pinned {
		t.pin(v, before.pinned, -1)
		t.pin(v, now.pinned, +1)
	}
	if now.open != before.open || now.is != before.is {
		t.queue = t.snap.Tree.AppendChildren(t.queue, at)
	}
}

func (t *thread) pin(v *Viewer, at slot, by int32) {
	if at != 0 {
		v.holds.Put(at).pins += by
		t.queue, t.touched = append(t.queue, at), append(t.touched, at)
	}
}
