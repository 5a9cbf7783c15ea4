package replication

import (
	"math/bits"
	"slices"

	"github.com/sightline/sightline/internal/delta"
	"github.com/sightline/sightline/internal/frame"
	"github.com/sightline/sightline/internal/snapshot"
	"github.com/sightline/sightline/internal/wire"
)

// encoder makes what the snapshot's records cannot say: states, and changes over other spans of ticks. Each is the same
// bits for every receiver, so in a crowd it keeps them for the next.
type encoder struct {
	tick   uint64
	arena  delta.Arena
	writer wire.Writer
	kept   []keptUpdate // of two that collide, the later stays
	spare  keptUpdate
	misses []uint64
	// wanted are the slots that lag for someone, so that they need a track.
	wanted []slot
}

// An update brings an entity up to date. With the basis Nothing it has no record.
type update struct {
	record delta.Record
	basis  frame.Basis
}

type keptUpdate struct {
	record delta.Record
	slot   slot
	kind   updateKind
	basis  frame.Basis
	tick   uint16
}

// An updateKind is one of these, or else twice the ticks by which an entity lags, plus one if it is predicted to be steady.
type updateKind uint8

const (
	stateKind     updateKind = 0
	firstStepKind updateKind = 1
	wholeKind     updateKind = 2 * (historyTicks + 1)
)

func kindOf(age uint32, steady bool) updateKind {
	switch {
	case age > historyTicks:
		return wholeKind
	case steady && age > 1 && 2*age <= historyTicks:
		return updateKind(2*age + 1)
	}
	return updateKind(2 * age)
}

func (e *encoder) placeOf(at slot, kind updateKind) *keptUpdate {
	const scatter = 2411 // keeps the kinds of one slot apart, and neighbouring slots together
	if len(e.kept) == 0 {
		return &e.spare
	}
	return &e.kept[(at+uint32(kind)*scatter)&uint32(len(e.kept)-1)]
}

// lookUp returns nil unless an update of this tick is kept.
func (e *encoder) lookUp(tick uint64, at slot, kind updateKind) *keptUpdate {
	if kept := e.placeOf(at, kind); kept.slot == at && kept.kind == kind && kept.tick == uint16(tick) && e.tick == tick {
		return kept
	}
	return nil
}

// find returns the place for an update, and whether it is there already.
func (e *encoder) find(s *System, at slot, kind updateKind) (kept *keptUpdate, found bool) {
	if e.tick != s.Snap.Tick {
		e.begin(s)
	}
	if kept := e.lookUp(e.tick, at, kind); kept != nil {
		return kept, true
	}
	kept = e.placeOf(at, kind)
	*kept = keptUpdate{slot: at, kind: kind, tick: uint16(e.tick)}
	return kept, false
}

func (e *encoder) begin(s *System) {
	const kindsPerSlot, most = 16, 1 << 16
	if s.Snap.Tick>>16 != e.tick>>16 {
		clear(e.kept)
		e.spare = keptUpdate{}
	}
	e.tick = s.Snap.Tick
	e.arena.Reset()
	if size := min(1<<bits.Len(uint(kindsPerSlot*len(s.Snap.Nodes)-1)), most); !s.crowded {
		e.kept = nil
	} else if size > len(e.kept) {
		e.kept = make([]keptUpdate, size)
	}
}

// write appends a record without its first bit, which is always 1, and with the 0 that ends it.
func (e *encoder) write(w *wire.Writer, record delta.Record) { e.arena.WriteTail(w, record) }

func (e *encoder) writeState(s *System, w *wire.Writer, at slot) {
	if !s.crowded {
		encodeState(s.Snap, w, at)
		return
	}
	kept, found := e.find(s, at, stateKind)
	if !found {
		encodeState(s.Snap, &e.writer, at)
		kept.record = e.arena.Take(&e.writer)
	}
	e.arena.Write(w, kept.record)
}

func encodeState(snap *snapshot.Snapshot, w *wire.Writer, at slot) {
	shape := &snap.Nodes[at].Shape
	frame.WriteShape(w, shape, len(snap.Public))
	for rank := range shape.All() {
		column := snap.Public[rank]
		frame.WriteWhole(w, column.Plan, column.Words(at))
	}
}

// firstStep is this tick's change of an entity, for a client that predicts none. It tells nothing of earlier ticks.
func (e *encoder) firstStep(s *System, at slot) (*delta.Arena, delta.Record) {
	// A shared record that predicted nothing is the same bits, unless a Manual component may have joined it out of order.
	if records := &s.Snap.Records; !records.ChangedBefore.Has(at) && !s.Snap.HasManual {
		return &records.Arena, records.BySlot[at]
	}
	kept, found := e.find(s, at, firstStepKind)
	if !found {
		kept.record = e.encodeSteps(s.Snap, at)
	}
	return &e.arena, kept.record
}

func (e *encoder) writeFirstStep(s *System, w *wire.Writer, at slot) {
	arena, record := e.firstStep(s, at)
	arena.WriteTail(w, record)
}

func (e *encoder) encodeSteps(snap *snapshot.Snapshot, at slot) delta.Record {
	passedOver := 0
	for rank := range snap.Nodes[at].Shape.All() {
		column := snap.Public[rank]
		if row := column.Row(at); row.ChangedAt() == snap.Tick {
			delta.WriteComponentHead(&e.writer, passedOver)
			column.Layout.Write(&e.writer, column.Layout.Steps(row))
			passedOver = 0
		} else {
			passedOver++
		}
	}
	return e.arena.Take(&e.writer)
}

// catchUp is the update for a client that has an entity as of age ticks ago. steady says that its last one spanned as many.
func (e *encoder) catchUp(s *System, at slot, age uint32, steady, whole bool) update {
	snap, kind := s.Snap, kindOf(age, steady)
	if whole {
		kind = wholeKind
	}
	kept, found := e.find(s, at, kind)
	if !found {
		e.wanted = append(e.wanted, at)
		kept.basis = frame.Resting
		switch {
		case kind == wholeKind || snap.Nodes[at].ReshapedAt > snap.Tick-uint64(age) || age == 1 && snap.Records.BySlot[at] == delta.Reshaped:
			kept.basis = frame.Nothing
		case age == 1:
			kept.record = e.encodeSteps(snap, at)
		default:
			if kind%2 == 1 {
				kept.basis = frame.Steady
			}
			kept.record = e.encodeSpan(snap, s.tracks.bySlot.Get(at), uint64(age), kept.basis)
		}
	}
	if kind == wholeKind && !whole && !snap.ChangedAfter(at, snap.Tick-uint64(age)) {
		return update{basis: frame.Resting}
	}
	return update{kept.record, kept.basis}
}

func (e *encoder) encodeSpan(snap *snapshot.Snapshot, t *track, age uint64, basis frame.Basis) delta.Record {
	now, then := t.at(snap.Tick), t.at(snap.Tick-age)
	before := then
	if basis == frame.Steady {
		before = t.at(snap.Tick - 2*age)
	}
	e.misses = append(e.misses[:0], now...)
	for i := range e.misses {
		e.misses[i] -= 2*then[i] - before[i]
	}
	from, passedOver := 0, 0
	for rank := range snap.Nodes[t.slot].Shape.All() {
		column := snap.Public[rank]
		to := from + len(column.Plan.Fields)
		if slices.Equal(now[from:to], then[from:to]) {
			passedOver++
		} else {
			delta.WriteComponentHead(&e.writer, passedOver)
			column.Layout.Write(&e.writer, e.misses[from:to])
			passedOver = 0
		}
		from = to
	}
	return e.arena.Take(&e.writer)
}
