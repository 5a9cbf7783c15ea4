package replication

import (
	"cmp"
	"slices"

	"github.com/sightline/sightline/internal/frame"
	"github.com/sightline/sightline/internal/wire"
)

// A parting is a lagging entity that a client which draws has lost in this tick. The client is sent its state as of the
// tick before, the last that it was allowed to see, so that it does not vanish short of there.
type parting struct {
	id   netID
	slot slot
	age  uint8
}

func (r *Receiver) noteParting(id netID, at slot) {
	l := &r.updates.lagging
	if !r.Drawing || !l.has(id) {
		return
	}
	age := uint32(r.Snap.Tick) - l.baseOf(id)
	if l.lags[id].state != waitsWhole && age > 1 && age <= historyTicks && r.Snap.Nodes[at].ReshapedAt <= r.Snap.Tick-uint64(age) {
		r.partings = append(r.partings, parting{id, at, uint8(age)})
	}
}

// writePartings appends a run with as many as fit. They are worth nothing in a later frame.
func (r *Receiver) writePartings(w *wire.Writer, limit int) {
	if len(r.partings) == 0 {
		return
	}
	slices.SortFunc(r.partings, func(a, b parting) int { return cmp.Compare(a.id, b.id) })
	run := frame.NewRun(true, len(r.partings), len(r.entries))
	run.Aged = true
	limit -= max(0, limit-w.Len()) / 2 // the rest is for those that stay
	for _, p := range r.partings {
		start, before := w.Len(), run
		run.WriteNextWith(w, r.idWidth(), p.id, run.Head(frame.Nothing, p.age))
		r.writeLastState(w, p)
		if w.Len() >= limit {
			w.Rewind(start)
			run = before
			break
		}
		if r.Delivery != nil {
			r.Delivery.markParted(p.slot, p.age)
		}
	}
	run.WriteEnd(w)
}

func (r *Receiver) writeLastState(w *wire.Writer, p parting) {
	shape, words := &r.Snap.Nodes[p.slot].Shape, r.tracks.at(p.slot, r.Snap.Tick-1)
	frame.WriteTickBefore(w, 0, r.Snap.Tick)
	frame.WriteShape(w, shape, len(r.Snap.Public))
	for rank := range shape.All() {
		plan := r.Snap.Public[rank].Plan
		frame.WriteWhole(w, plan, words[:len(plan.Fields)])
		words = words[len(plan.Fields):]
	}
}
