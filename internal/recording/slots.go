package recording

import (
	"errors"
	"math/bits"

	"github.com/sightline/sightline/internal/dense"
	"github.com/sightline/sightline/internal/frame"
	"github.com/sightline/sightline/internal/snapshot"
	"github.com/sightline/sightline/internal/wire"
)

// A recording names an entity by its slot in the server's snapshot, which is written as a frame writes an id.
const maxSlots = 1 << frame.MaxIDWidth

func (e *Encoder) writeSlotWidth(w *wire.Writer) frame.IDWidth {
	width := frame.IDWidth(wire.WidthFor(len(e.Snap.Nodes)))
	width.Write(w)
	return width
}

// writeNextSlot adds to a list, which ends with a 0.
func writeNextSlot(w *wire.Writer, width frame.IDWidth, at snapshot.Slot) {
	w.Put(uint64(at)<<1|1, 1+uint(width))
}

func writeSlots(w *wire.Writer, width frame.IDWidth, slots []snapshot.Slot) {
	for _, at := range slots {
		writeNextSlot(w, width, at)
	}
	w.Flag(false)
}

// writeSet appends a count, and the gaps between the slots in a Rice code that suits them.
func writeSet(w *wire.Writer, set dense.Bits) {
	count := set.Len()
	w.Uint(uint64(count))
	if count == 0 {
		return
	}
	shift, next := uint(bits.Len(uint(64*len(set)/count))-1), uint32(0)
	w.Put(uint64(shift), 5)
	for at := range set.All() {
		w.Rice(at-next, shift)
		next = at + 1
	}
}

// readSet adds what writeSet wrote to a set, counting from a slot.
func readSet(r *wire.Reader, set *dense.Bits, from snapshot.Slot) {
	count := r.Below(maxSlots, "a count of entities")
	if count == 0 {
		return
	}
	shift, next := uint(r.Bits(5)), uint64(from)
	for ; count > 0 && r.OK(); count-- {
		at := next + min(r.Rice(shift), maxSlots)
		if at >= maxSlots {
			r.Fail(errors.New("a slot is past the limit"))
			return
		}
		set.Add(uint32(at))
		next = at + 1
	}
}
