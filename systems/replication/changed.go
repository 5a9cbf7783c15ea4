package replication

import (
	"slices"

	"github.com/sightline/sightline/internal/cache"
	"github.com/sightline/sightline/internal/dense"
	"github.com/sightline/sightline/internal/snapshot"
)

// findChanged lists, in order, the ids that follow the baseline and changed after it.
func (r *Receiver) findChanged(scratch *Scratch) []NetID {
	// Looking up one of the world's changes costs as much as passing over this many of the player's entities.
	const entriesPerLookup = 32
	changed, window := dense.Spare(scratch.changed[:0], len(r.watch)), scratch.records.window.Since(r.Snap, r.Baseline())
	switch scratch.changed = changed; {
	case window == nil:
		return r.compareStamps(changed[:0])
	case window.Count == 0:
		return nil
	case window.Count*entriesPerLookup+len(window.Any) < len(r.watch):
		return r.lookUpChanged(window, changed[:0], scratch)
	}
	return changed[:keepChanged(r.watch, dense.Uncheck(window.Any), dense.Uncheck(changed))]
}

// keepChanged has no branch that depends on what it reads. Slot 0, which stands for no entity, never changes.
func keepChanged(watch []slot, changed dense.Unchecked[uint64], ids dense.Unchecked[NetID]) (count uint32) {
	keep := func(id int, at slot) {
		*ids.At(count) = NetID(id)
		if *changed.At(at / 64)&(1<<(at%64)) != 0 {
			count++
		}
	}
	id := 0
	for ; id < len(watch)-3; id += 4 {
		four := (*[4]slot)(watch[id:])
		keep(id, four[0])
		keep(id+1, four[1])
		keep(id+2, four[2])
		keep(id+3, four[3])
	}
	for ; id < len(watch); id++ {
		keep(id, watch[id])
	}
	return count
}

func (r *Receiver) compareStamps(changed []NetID) []NetID {
	for id, at := range r.watch {
		if at != 0 && r.Snap.PublicChangedAfter(at, r.Baseline()) {
			changed = append(changed, NetID(id))
		}
	}
	return changed
}

func (r *Receiver) lookUpChanged(window *snapshot.Stirred, changed []NetID, scratch *Scratch) []NetID {
	const batch = 64
	marks := &scratch.marks
	scratch.slots = slices.AppendSeq(scratch.slots[:0], window.Any.All())
	for slots := range slices.Chunk(scratch.slots, batch) {
		for _, at := range slots {
			dense.Fetch(&r.ids, at)
		}
		for _, at := range slots {
			if id := r.ids.Get(at); id != 0 && !r.excepted.Has(id) {
				marks.Add(id)
			}
		}
	}
	for id := range marks.All() {
		changed = append(changed, id)
	}
	cache.FetchEach(r.watch, changed)
	*marks = (*marks)[:0]
	return changed
}
