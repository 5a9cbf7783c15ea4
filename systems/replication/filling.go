package replication

import (
	"slices"

	"github.com/sightline/sightline/internal/wire"
)

// filling chooses what goes in a frame that cannot simply hold everything.
type filling struct {
	r        *Receiver
	scratch  *Scratch
	queues   queues
	removals unackedRemovals
	// Public updates go in the frame's list, where they are shortest. The rest follow it, and wait here meanwhile.
	updates    chosenUpdates
	exceptions wire.Writer
	// room is in bits. The first news of each class may pass it, since otherwise a large entity would never go.
	room  int
	first bool
}

// shares are the quarters of what is left that each class may take: first in fairness, and then of what nobody needed.
var shares = [...][classes]int{{3, 1, 2, 4, 0}, {4, 4, 4, 4, 4}}

// writeMostPressing writes the news with the best claims. It reports whether some had to wait for lack of room.
func (f *filling) writeMostPressing(r *Receiver, w *wire.Writer, limit int, changed []NetID, scratch *Scratch) (full bool) {
	const listEnds = 2
	f.r, f.scratch, f.room = r, scratch, limit-w.Len()-listEnds
	f.queues.fill(r, changed, &scratch.nearest)
	f.updates.start(r)
	f.exceptions.Rewind(0)
	f.removals.listed = false
	for round := range shares {
		for c := range classes {
			f.first = round == 0 && c != repeatClass
			f.drain(&f.queues.byClass[c], f.used()+(f.room-f.used())*shares[round][c]/4)
		}
	}
	for _, waiting := range f.queues.byClass[:repeatClass] {
		for _, id := range waiting {
			if full = true; r.watch[id] != 0 {
				r.except(id) // the baseline will not speak for it
			}
		}
	}
	f.updates.write(r, w)
	w.Raw(f.exceptions.Bytes(), f.exceptions.Len())
	w.Flag(false)
	return full
}

func (f *filling) used() int { return f.updates.bits + f.exceptions.Len() }

func (f *filling) fits(before, after int) bool {
	const largest = 8 * MaxFrameParts * wire.PartSize
	return after <= f.room || f.first && (before == 0 || after <= largest)
}

func (f *filling) drain(queue *[]NetID, until int) {
	ids := *queue
	for len(ids) > 0 && (f.first || f.used() < until) && f.take(ids[0]) {
		ids = ids[1:]
	}
	*queue = ids
}

func (f *filling) take(id NetID) bool {
	r := f.r
	at, base := r.watch[id], r.Baseline()
	var x *exception
	if at == 0 {
		if x = r.exception(id); !x.isPublic() {
			return f.takeWithAncestors(id)
		}
		at, base = r.entries[id].slot, x.base
	}
	encoded := f.updates.recordOf(r.Snap, at, base)
	size := f.updates.with(encoded)
	if !f.fits(f.used(), size.bits+f.exceptions.Len()) {
		return false
	}
	f.updates.add(id, encoded, size)
	if f.first = false; x != nil {
		r.markSent(x)
	}
	return true
}

// placesItself reports whether an exception that this frame has not carried tells where its entity hangs.
func (r *Receiver) placesItself(x *exception) bool {
	return x != nil && x.sent.newest != r.Snap.Tick && (x.op == spawnOp || x.op == updateOp && x.linkAt > x.base)
}

// takeWithAncestors sends a link only along with every unacked link above it. So the client always has the parent,
// and never sees a cycle of old links and new.
func (f *filling) takeWithAncestors(id NetID) bool {
	r, scratch := f.r, f.scratch
	scratch.path = append(scratch.path[:0], id)
	for above := r.entries[id].above; above != 0 && r.placesItself(r.exception(id)); above = r.entries[above].above {
		if x := r.exception(above); r.placesItself(x) {
			scratch.path = append(scratch.path, above)
		} else if x != nil && x.sent.newest == r.Snap.Tick && (x.op == spawnOp || x.linkAt > x.base) {
			break // it has brought its own ancestors
		}
	}
	for i := len(scratch.path) - 1; i >= 0; i-- {
		if !f.takeException(r.exception(scratch.path[i])) {
			return false
		}
	}
	return true
}

func (f *filling) takeException(x *exception) bool {
	r, w := f.r, &f.exceptions
	if x.sent.newest == r.Snap.Tick {
		return true
	}
	if x.op == spawnOp && !f.takeReplaced(x) {
		return false
	}
	start, before, limit := w.Len(), f.used(), f.room-f.updates.bits
	r.writeException(w, x, limit)
	pieces := r.predictedPieces(x, f.scratch)
	for i, piece := range pieces {
		if w.Len()-start > MaxFrameParts*wire.PartSize {
			pieces = pieces[:i]
			break
		}
		r.writeException(w, r.exception(piece), limit)
	}
	if !f.fits(before, f.used()) {
		w.Rewind(start)
		return false
	}
	r.markSent(x)
	for _, piece := range pieces {
		r.markSent(r.exception(piece))
	}
	f.first = false
	return true
}

// predictedPieces lists the pieces that must come with the spawn of a root that this player predicted, by id.
func (r *Receiver) predictedPieces(x *exception, scratch *Scratch) []NetID {
	root := r.entries[x.id].slot
	if _, keyed := r.keyOf(root); !keyed || x.op != spawnOp {
		return nil
	}
	scratch.slots = r.Snap.Tree.AppendChildren(scratch.slots[:0], root)
	pieces := scratch.slots[:0]
	for _, child := range scratch.slots {
		if id := r.ids.Get(child); r.entries[id].piece && r.placesItself(r.exception(id)) {
			pieces = append(pieces, id)
		}
	}
	slices.Sort(pieces)
	return pieces
}
