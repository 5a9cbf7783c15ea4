package replication

import (
	"github.com/sightline/sightline/internal/delta"
	"github.com/sightline/sightline/internal/dense"
	"github.com/sightline/sightline/internal/frame"
	"github.com/sightline/sightline/internal/snapshot"
	"github.com/sightline/sightline/internal/wire"
)

// encoder makes what the snapshot's records cannot say: states, and changes over other spans of ticks. Each is the same
// bits for every receiver, so in a crowd it caches them for the next.
type encoder struct {
	*System
	tick   uint64
	arena  delta.Arena
	writer wire.Writer
	// caches are in use only if caching is set.
	caches  [updateKinds]updateCache
	caching bool
	misses  []uint64
	// wanted are the slots that lag for someone, so that they need a track.
	wanted dense.Bits
}

// An updateCache has the updates of one kind, by slot. It has 0 for what is not encoded yet, and filled lists the rest.
type updateCache struct {
	records []delta.Record
	// tails are the same in the form that tiers read. They are nil until one does.
	tails  []delta.Tail
	filled []slot
	// demand counts what the tiers have asked for in this tick, and lastDemand in the one before.
	demand, lastDemand int
}

func (c *updateCache) empty() {
	for _, at := range c.filled {
		c.records[at] = 0
		if c.tails != nil {
			c.tails[at] = delta.Tail{}
		}
	}
	c.filled, c.lastDemand, c.demand = c.filled[:0], c.demand, 0
}

// An update brings an entity up to date. With the basis Nothing it has no record.
type update struct {
	record delta.Record
	basis  frame.Basis
}

// An updateKind is one of these, or else twice the ticks by which an entity lags, plus one if it is predicted to be steady.
type updateKind uint8

const (
	stateKind     updateKind = 0
	firstStepKind updateKind = 2
	updateKinds              = 2 * (historyTicks + 1)
)

func kindOf(age uint32, steady bool) updateKind {
	if steady && age > 1 && 2*age <= historyTicks {
		return updateKind(2*age + 1)
	}
	return updateKind(2 * age)
}

func (k updateKind) basis() frame.Basis { return frame.Resting - frame.Basis(k%2) }

// begin must come before the encoder is used in a tick.
func (e *encoder) begin(s *System) {
	if e.System == s && e.tick == s.Snap.Tick {
		return
	}
	e.System, e.tick = s, s.Snap.Tick
	e.arena.Reset()
	for kind := 0; kind < len(e.caches) && e.caching; kind++ {
		if s.crowded {
			e.caches[kind].empty()
		} else {
			e.caches[kind] = updateCache{}
		}
	}
	e.caching = s.crowded
}

// cache is only for a crowded world.
func (e *encoder) cache(kind updateKind) *updateCache {
	c := &e.caches[kind]
	if slots := len(e.Snap.Nodes); len(c.records) < slots {
		*c = updateCache{records: make([]delta.Record, slots+slots/4)}
	}
	return c
}

// tailsFor returns what is cached for a tier that needs so many updates. If most tracks will be asked for, it encodes them
// all now: in the order of their slots that takes half the time.
func (e *encoder) tailsFor(kind updateKind, count int) []delta.Tail {
	if !e.crowded {
		return nil
	}
	c := e.cache(kind)
	if c.tails == nil {
		c.tails = make([]delta.Tail, len(c.records))
	}
	if c.lastDemand > e.tracks.count {
		for at := range e.tracks.tracked.All() {
			e.encoded(at, kind)
		}
	}
	c.lastDemand, c.demand = 0, c.demand+count
	return c.tails
}

// encoded returns a slot's record of some kind. It is delta.Unchanged if there is nothing to say, and delta.Reshaped if
// differences cannot say it.
func (e *encoder) encoded(at slot, kind updateKind) delta.Record {
	if !e.crowded {
		return e.encode(at, kind)
	}
	c := e.cache(kind)
	if c.records[at] == 0 {
		c.records[at], c.filled = e.encode(at, kind), append(c.filled, at)
		if c.tails != nil {
			c.tails[at] = e.arena.Tail(c.records[at])
		}
	}
	return c.records[at]
}

func (e *encoder) encode(at slot, kind updateKind) (record delta.Record) {
	switch age := uint64(kind / 2); {
	case kind == stateKind:
		encodeState(e.Snap, &e.writer, at)
		record = e.arena.Keep(&e.writer)
	case e.Snap.Nodes[at].ReshapedAt > e.tick-age || age == 1 && e.Snap.Records.BySlot[at] == delta.Reshaped:
		record = delta.Reshaped
	case kind == firstStepKind:
		record = e.encodeSteps(at)
	default:
		record = e.encodeSpan(at, age, kind.basis())
	}
	if kind > firstStepKind {
		e.wanted.Add(at)
	}
	return record
}

func (e *encoder) writeState(w *wire.Writer, at slot) {
	if e.crowded {
		e.arena.Write(w, e.encoded(at, stateKind))
	} else {
		encodeState(e.Snap, w, at)
	}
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
func (e *encoder) firstStep(at slot) (*delta.Arena, delta.Record) {
	// A shared record that predicted nothing is the same bits, unless a Manual component may have joined it out of order.
	if records := &e.Snap.Records; !records.ChangedBefore.Has(at) && !e.Snap.HasManual {
		return &records.Arena, records.BySlot[at]
	}
	return &e.arena, e.encoded(at, firstStepKind)
}

func (e *encoder) encodeSteps(at slot) delta.Record {
	passedOver := 0
	for rank := range e.Snap.Nodes[at].Shape.All() {
		column := e.Snap.Public[rank]
		if row := column.Row(at); row.ChangedAt() == e.tick {
			delta.WriteComponentHead(&e.writer, passedOver)
			column.Layout.Write(&e.writer, column.Layout.Steps(row))
			passedOver = 0
		} else {
			passedOver++
		}
	}
	return e.arena.Keep(&e.writer)
}

// catchUp is the update for a client that has an entity as of age ticks ago. steady says that its last one spanned as many.
func (e *encoder) catchUp(at slot, age uint32, steady, whole bool) update {
	if age <= 1 || age > historyTicks || whole {
		e.wanted.Add(at)
	}
	switch {
	case !whole && age > historyTicks && !e.Snap.ChangedAfter(at, e.tick-uint64(age)):
		return update{delta.Unchanged, frame.Resting}
	case whole || age > historyTicks:
		return update{basis: frame.Nothing}
	}
	kind := kindOf(age, steady)
	if record := e.encoded(at, kind); record != delta.Reshaped {
		return update{record, kind.basis()}
	}
	return update{basis: frame.Nothing}
}

func (e *encoder) encodeSpan(at slot, age uint64, basis frame.Basis) delta.Record {
	now, then := e.tracks.at(at, e.tick), e.tracks.at(at, e.tick-age)
	before := then
	if basis == frame.Steady {
		before = e.tracks.at(at, e.tick-2*age)
	}
	e.misses = dense.Spare(e.misses[:0], len(now))
	from, passedOver := 0, 0
	for rank := range e.Snap.Nodes[at].Shape.All() {
		column := e.Snap.Public[rank]
		to, differ := from+len(column.Plan.Fields), uint64(0)
		for i := from; i < to; i++ {
			e.misses[i], differ = now[i]-2*then[i]+before[i], differ|(now[i]^then[i])
		}
		if differ == 0 {
			passedOver++
		} else {
			delta.WriteComponentHead(&e.writer, passedOver)
			column.Layout.Write(&e.writer, e.misses[from:to])
			passedOver = 0
		}
		from = to
	}
	return e.arena.Keep(&e.writer)
}
