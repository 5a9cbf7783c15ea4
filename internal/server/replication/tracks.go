package replication

import (
	"github.com/sightline/sightline/internal/dense"
	"github.com/sightline/sightline/internal/snapshot"
)

// historyTicks is how far back a track reaches. An entity that lags by more is sent whole.
const historyTicks = 16

// tracks keep the recent public words of the entities that lag for someone. A game in which none does has none.
//
// A receiver reads a track only for ticks at which it asked for one itself. So what it sends never depends on who else did.
type tracks struct {
	bySlot dense.Table[*track]
	all    []*track
	spare  []*track
}

type track struct {
	slot     slot
	dead     bool
	wantedAt uint64
	// Each version has the words of all the entity's public components, and holds from its tick on. They form a ring.
	ticks         [historyTicks + 1]uint64
	words         []uint64
	width         int
	newest, count int
}

// follow adds the last commit to each track, and ends those that nobody can need any more.
func (ts *tracks) follow(snap *snapshot.Snapshot) {
	kept := ts.all[:0]
	for _, t := range ts.all {
		switch node := &snap.Nodes[t.slot]; {
		case !node.Alive && !t.dead:
			t.dead = true // it serves the partings of this tick
		case t.dead || snap.Tick-t.wantedAt > 2*historyTicks:
			ts.bySlot.Delete(t.slot)
			ts.spare = append(ts.spare, t)
			continue
		case node.ReshapedAt == snap.Tick:
			t.count = 0
			t.add(snap, snap.Tick)
		case snap.Records.Changed.Has(t.slot):
			t.add(snap, snap.Tick)
		}
		kept = append(kept, t)
	}
	ts.all = kept
	if len(kept) == 0 {
		ts.spare = dense.Empty(ts.spare)
	}
}

// want keeps a track going, or starts one with this tick and the one before.
func (ts *tracks) want(snap *snapshot.Snapshot, at slot) {
	kept := ts.bySlot.Put(at)
	if *kept == nil {
		if len(ts.spare) == 0 {
			ts.spare = append(ts.spare, &track{})
		}
		t := dense.Pop(&ts.spare)
		t.slot, t.dead, t.count, *kept, ts.all = at, false, 0, t, append(ts.all, t)
		undoLastStep(snap, at, t.add(snap, snap.Tick-1))
		t.add(snap, snap.Tick)
	}
	(*kept).wantedAt = snap.Tick
}

func undoLastStep(snap *snapshot.Snapshot, at slot, words []uint64) {
	for rank := range snap.Nodes[at].Shape.All() {
		column := snap.Public[rank]
		row := column.Row(at)
		steps := column.Layout.Steps(row)
		for i := 0; i < len(steps) && row.ChangedAt() == snap.Tick; i++ {
			words[i] -= steps[i]
		}
		words = words[len(steps):]
	}
}

// add makes the snapshot's words the newest version, and returns it.
func (t *track) add(snap *snapshot.Snapshot, tick uint64) []uint64 {
	if t.count == 0 {
		t.newest, t.words = -1, t.words[:0]
	}
	t.newest, t.count = (t.newest+1)%len(t.ticks), min(t.count+1, len(t.ticks))
	t.ticks[t.newest] = tick
	all := t.words
	t.words = t.words[:t.newest*t.width]
	for rank := range snap.Nodes[t.slot].Shape.All() {
		t.words = append(t.words, snap.Public[rank].Words(t.slot)...)
	}
	if t.count == 1 {
		t.width = len(t.words)
	}
	version := t.words[t.newest*t.width:]
	if len(all) > len(t.words) {
		t.words = all
	}
	return version
}

// at returns the words as of a tick.
func (t *track) at(tick uint64) []uint64 {
	// Most entities change in every tick, which makes this guess right.
	back := int(min(t.ticks[t.newest]-min(tick, t.ticks[t.newest]), uint64(t.count-1)))
	index := (t.newest + len(t.ticks) - back) % len(t.ticks)
	for ; back > 0 && t.ticks[(index+1)%len(t.ticks)] <= tick; back-- {
		index = (index + 1) % len(t.ticks)
	}
	return t.words[index*t.width:][:t.width]
}
