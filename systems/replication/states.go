package replication

import (
	"math/bits"

	"github.com/sightline/sightline/internal/cache"
	"github.com/sightline/sightline/internal/snapshot"
	"github.com/sightline/sightline/internal/wire"
)

// states keeps short whole states. A spawn is repeated until it is acked, and in a crowd many gain the same entity.
// Of two that collide, the later stays.
type states struct {
	kept    []keptState // by the low bits of the slot
	scratch wire.Writer
}

// A keptState has the position apart, so that a mover's other components need not be read again. Each part ends
// before its first record that is 0.
type keptState struct {
	at       slot
	tick     uint32 // the low bits of the last at which it was known to be right
	position [2]record
	rest     [5]record
}

const mostStates = 1 << 14

func (s *states) find(at slot) *keptState { return &s.kept[int(at)&(len(s.kept)-1)] }

func (s *states) fetch(at slot) {
	if len(s.kept) > snapshot.FitsInCache {
		cache.Fetch(s.find(at))
	}
}

// write is writeState. A slot is not given out again in the tick after a frame named it, so an entry of the last tick
// is the same entity's.
func (s *states) write(w *wire.Writer, snap *snapshot.Snapshot, at slot) {
	if len(s.kept) < min(len(snap.Nodes), mostStates) {
		s.kept = make([]keptState, min(1<<bits.Len(uint(len(snap.Nodes))), mostStates))
	}
	kept := s.find(at)
	if (kept.at != at || kept.tick != uint32(snap.Tick)) && !s.refresh(kept, snap, at) {
		writeState(w, snap, at)
		return
	}
	run := w.Begin(len(kept.position) + len(kept.rest))
	w.End(putRecords(putRecords(run, kept.position[:]), kept.rest[:]))
}

func putRecords(run wire.Run, records []record) wire.Run {
	for i := 0; i < len(records) && records[i] != 0; i++ {
		run = run.Put(records[i].bits(), records[i].length())
	}
	return run
}

// refresh reports false for a state that is too long to keep.
func (s *states) refresh(kept *keptState, snap *snapshot.Snapshot, at slot) bool {
	changed := snap.Recent(snap.Tick)
	all := kept.at != at || kept.tick != uint32(snap.Tick-1) || changed.Rest.Has(at)
	kept.at = 0
	if all || changed.Placed.Has(at) {
		if writePositionOfState(&s.scratch, snap, at); !s.take(kept.position[:]) {
			return false
		}
	}
	if all {
		if writeRestOfState(&s.scratch, snap, at); !s.take(kept.rest[:]) {
			return false
		}
	}
	kept.at, kept.tick = at, uint32(snap.Tick)
	return true
}

// take empties the scratch into records, and reports whether it fitted.
func (s *states) take(records []record) bool {
	if s.scratch.Len() > len(records)*wire.MaxPut {
		s.scratch.Rewind(0)
		return false
	}
	for i := len(records) - 1; i >= 0; i-- {
		if records[i] = 0; s.scratch.Len() > i*wire.MaxPut {
			records[i] = takeRecord(&s.scratch, i*wire.MaxPut)
		}
	}
	return true
}
