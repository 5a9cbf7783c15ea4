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
	tick    uint64
	tracked dense.Bits
	count   int
	bySlot  []track
	// versions are the words of all tracks, each as of one tick. Writing a tick then runs straight through memory.
	versions [historyTicks + 1][]uint64
	free     map[uint32][]uint32 // the starts that no track uses, by width
}

// A track is the same range in each version.
type track struct {
	start, width, wantedAt uint32
	dead                   bool
}

func (ts *tracks) version(tick uint64) []uint64 { return ts.versions[tick%uint64(len(ts.versions))] }

// at returns the words of a slot's public components as of a tick.
func (ts *tracks) at(at slot, tick uint64) []uint64 {
	t := &ts.bySlot[at]
	return ts.version(tick)[t.start:][:t.width]
}

// follow adds the last commit to each track, and ends those that nobody can need any more.
func (ts *tracks) follow(snap *snapshot.Snapshot) {
	last := ts.tick
	ts.tick = snap.Tick
	if ts.free == nil {
		return
	}
	for tick := max(last, snap.Tick-min(snap.Tick, historyTicks+1)) + 1; tick <= snap.Tick; tick++ {
		copy(ts.version(tick), ts.version(last))
	}
	for at := range ts.tracked.All() {
		switch t, node := &ts.bySlot[at], &snap.Nodes[at]; {
		case !node.Alive && !t.dead:
			t.dead = true // it serves the partings of this tick
		case t.dead || uint32(snap.Tick)-t.wantedAt > 2*historyTicks:
			ts.end(at)
		case node.ReshapedAt == snap.Tick:
			wantedAt := t.wantedAt
			ts.end(at)
			ts.begin(snap, at)
			t.wantedAt = wantedAt
		case snap.Records.Changed.Has(at):
			readWords(snap, at, ts.at(at, snap.Tick))
		}
	}
	if ts.count == 0 {
		const burst = 1 << 12 // in words
		for i, version := range ts.versions {
			ts.versions[i] = version[:0]
			if cap(version) > burst {
				ts.versions[i] = nil
			}
		}
		ts.free = nil
	}
}

// want keeps a track going, or starts one.
func (ts *tracks) want(snap *snapshot.Snapshot, at slot) {
	if !ts.tracked.Has(at) {
		ts.begin(snap, at)
	}
	ts.bySlot[at].wantedAt = uint32(snap.Tick)
}

// begin starts a track with this tick and the one before.
func (ts *tracks) begin(snap *snapshot.Snapshot, at slot) {
	shape, width := &snap.Nodes[at].Shape, 0
	for rank := range shape.All() {
		width += len(snap.Public[rank].Plan.Fields)
	}
	*dense.Reach(&ts.bySlot, at) = track{start: ts.allocate(uint32(width)), width: uint32(width)}
	ts.tracked.Add(at)
	ts.count++
	readWords(snap, at, ts.at(at, snap.Tick))
	before := ts.at(at, snap.Tick-1)
	copy(before, ts.at(at, snap.Tick))
	for rank := range shape.All() {
		column := snap.Public[rank]
		row := column.Row(at)
		steps := column.Layout.Steps(row)
		for i := 0; i < len(steps) && row.ChangedAt() == snap.Tick; i++ {
			before[i] -= steps[i]
		}
		before = before[len(steps):]
	}
}

func (ts *tracks) allocate(width uint32) (start uint32) {
	if ts.free == nil {
		ts.free = map[uint32][]uint32{}
	}
	if starts := ts.free[width]; len(starts) > 0 {
		start = dense.Pop(&starts)
		ts.free[width] = starts
		return start
	}
	start = uint32(len(ts.versions[0]))
	for i := range ts.versions {
		ts.versions[i] = append(ts.versions[i], make([]uint64, width)...)
	}
	return start
}

func (ts *tracks) end(at slot) {
	t := &ts.bySlot[at]
	ts.tracked.Remove(at)
	ts.count--
	ts.free[t.width] = append(ts.free[t.width], t.start)
}

func readWords(snap *snapshot.Snapshot, at slot, into []uint64) {
	next := 0
	for rank := range snap.Nodes[at].Shape.All() {
		for _, word := range snap.Public[rank].Words(at) {
			into[next] = word
			next++
		}
	}
}
