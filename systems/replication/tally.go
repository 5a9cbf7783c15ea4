package replication

import (
	"github.com/sightline/sightline/internal/dense"
	"github.com/sightline/sightline/internal/snapshot"
	"github.com/sightline/sightline/internal/wire"
)

// Tally counts the bits that frames spent on each column's values. It encodes them a second time, after the frame, so
// that the frames it is not asked about cost nothing.
type Tally struct {
	// Bits are by column index.
	Bits   []uint64
	weight uint64
	w      wire.Writer
}

// Add counts this tick's frame, if r wrote one, so many times.
func (t *Tally) Add(r *Receiver, times uint64, scratch *Scratch) {
	if r.LastFrame() != r.Snap.Tick {
		return
	}
	t.weight = times
	for _, id := range r.findChanged(scratch) {
		t.addPublic(r.Snap, r.entries[id].slot, r.Baseline())
	}
	for i := range r.exceptions {
		if x := &r.exceptions[i]; x.sent.newest == r.Snap.Tick && x.op <= spawnOp {
			t.addPublic(r.Snap, r.entries[x.id].slot, x.base)
			t.addPersonal(r, x)
		}
	}
	for _, v := range r.values.sending {
		for i := range v.chunks {
			if v.chunks[i].newest == r.Snap.Tick {
				t.Bits[r.personal(v.bit).Index] += times * 8 * uint64(min(chunkSize, len(v.patch)-i*chunkSize))
			}
		}
	}
}

func (t *Tally) addPublic(snap *snapshot.Snapshot, at slot, base uint64) {
	for index := range snap.Nodes[at].PublicColumns() {
		t.addCell(snap, &snap.Columns[index], at, base, base == 0 || snap.Nodes[at].ReshapedAt > base)
	}
}

func (t *Tally) addPersonal(r *Receiver, x *exception) {
	e := &r.entries[x.id]
	for bit := range dense.Ones(e.granted) {
		if column := r.personal(bit); column.Plan != nil {
			t.addCell(r.Snap, column, e.slot, x.base, x.regranted&column.Bit != 0)
		}
	}
}

func (t *Tally) addCell(snap *snapshot.Snapshot, column *snapshot.Column, at slot, base uint64, whole bool) {
	t.w.Rewind(0)
	if whole {
		writeWhole(&t.w, snap, column, at)
	} else if snap.ChangedAfter(column, at, base) {
		writeDifference(&t.w, snap, column, at, base)
	}
	t.Bits[column.Index] += t.weight * uint64(t.w.Len())
}
