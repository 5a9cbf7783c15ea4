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

type keptState struct {
	tick   uint64 // the last at which it was known to be right
	at     slot
	length uint32
	words  [2]uint64 // of wire.MaxPut bits each
}

const mostStates = 1 << 14

func (s *states) find(at slot) *keptState { return &s.kept[int(at)&(len(s.kept)-1)] }

func (s *states) fetch(snap *snapshot.Snapshot, at slot) {
	if len(s.kept) > 0 && len(snap.Nodes) > snapshot.FitsInCache {
		cache.Fetch(s.find(at))
		if snap.Recent(snap.Tick).Any.Has(at) {
			cache.Fetch(&snap.Nodes[at])
		}
	}
}

// write is writeState. A slot is not given out again in the tick after a frame named it, so an entry of the last tick
// is the same entity's.
func (s *states) write(w *wire.Writer, snap *snapshot.Snapshot, at slot) {
	if len(s.kept) < min(len(snap.Nodes), mostStates) {
		s.kept = make([]keptState, min(1<<bits.Len(uint(len(snap.Nodes))), mostStates))
	}
	kept := s.find(at)
	if kept.at != at || kept.tick != snap.Tick && (kept.tick != snap.Tick-1 || snap.Recent(snap.Tick).Any.Has(at)) {
		s.scratch.Rewind(0)
		if writeState(&s.scratch, snap, at); s.scratch.Len() > len(kept.words)*wire.MaxPut {
			w.Raw(s.scratch.Bytes(), s.scratch.Len())
			return
		}
		kept.at, kept.length, kept.words[1] = at, uint32(s.scratch.Len()), 0
		if kept.length > wire.MaxPut {
			kept.words[1] = s.scratch.TakeBack(wire.MaxPut)
		}
		kept.words[0] = s.scratch.TakeBack(0)
	}
	kept.tick = snap.Tick
	first := min(uint(kept.length), wire.MaxPut)
	w.End(w.Begin(2).Put(kept.words[0], first).Put(kept.words[1], uint(kept.length)-first))
}
