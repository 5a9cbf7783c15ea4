package replication

import (
	"slices"

	"github.com/sightline/sightline/internal/stream"
	"github.com/sightline/sightline/internal/wire"
)

// filling chooses the notices of one frame. They come in two lists: each class's fair share before the updates, and
// after them as many more as fit.
type filling struct {
	noticeWriter
	limit int
	// first is set for the first notice of a class, which may pass the limit if no frame could hold it.
	first bool
	start int
	path  []netID
}

// quarters are the shares of the room that is left which each class may take before the updates.
var quarters = [classes]int{removalClass: 3, urgentClass: 3, personalClass: 1, spawnClass: 2}

func (f *filling) writeFairShares(r *Receiver, w *wire.Writer, limit int, scratch *Scratch) {
	f.Receiver, f.w, f.scratch, f.limit, f.start = r, w, scratch, limit, w.Len()
	for c := removalClass; c < classes && limit > 0; c++ {
		if q := r.news.queue(c); q.count > 0 || q.cursor > 0 {
			f.first = true
			f.drain(q, w.Len()+(limit-w.Len())*quarters[c]/4)
		}
	}
	w.Flag(false)
}

func (f *filling) writeRest() {
	r, w, limit := f.Receiver, f.w, f.limit
	f.first = false
	for c := removalClass; c < classes && r.news.len() > 0; c++ {
		f.drain(r.news.queue(c), limit)
	}
	for i := len(r.partial) - 1; i >= 0; i = min(i, len(r.partial)) - 1 {
		if root := r.partial[i]; r.isSpawned(root) && len(f.owedPieces(root)) == 0 {
			r.owe(root, wholeNews)
			f.take(root)
		}
	}
	w.Flag(false)
}

func (f *filling) drain(q *queue, until int) {
	for q.count > 0 && (f.first || f.w.Len() < until) && f.take(q.next()) {
		f.first = false
	}
	if q.count == 0 {
		q.cursor = 0
	}
}

// take sends a link only after every link above it. So the client always has the parent, and never sees a cycle of old
// links and new.
func (f *filling) take(id netID) bool {
	const placing = spawnNews | linkNews
	entries := f.entries
	if entries[id].owed&(placing|wholeNews) != 0 && f.news.queue(removalClass).count > 0 {
		return false
	}
	f.path = f.path[:0]
	for above := entries[id].above; above != 0 && entries[id].owed&placing != 0; above = entries[above].above {
		if entries[above].owed&placing != 0 {
			f.path = append(f.path, above)
		} else if entries[above].spawnedIn == uint32(f.Snap.Tick) && entries[above].since == f.Snap.Tick {
			break // it has just brought its own ancestors
		}
	}
	for _, above := range slices.Backward(f.path) {
		if !f.takeObject(above) {
			return false
		}
	}
	return f.takeObject(id)
}

// takeObject sends a root's spawn with those of its pieces. If no frame can hold them all, the client is told to wait.
func (f *filling) takeObject(id netID) bool {
	r, w, start := f.Receiver, f.w, f.w.Len()
	e := &r.entries[id]
	if e.class == noClass {
		return true // it came with its root
	}
	partialBit := f.writeNotice(id, f.limit)
	if !f.fits(start) {
		w.Rewind(start)
		return false
	}
	waits := slices.Index(r.partial, id)
	var pieces []netID
	if e.slot != 0 && r.Snap.Tree.FirstChild(e.slot) != 0 && (!r.isSpawned(id) || waits >= 0) {
		pieces = f.owedPieces(id)
	}
	taken := f.writePieces(pieces)
	switch {
	case taken == len(pieces) && waits >= 0:
		r.partial = slices.Delete(r.partial, waits, waits+1)
		e.owed |= wholeNews
	case taken == len(pieces):
	case !f.first:
		w.Rewind(start)
		return false
	default:
		w.Fill(partialBit, 1)
		if waits < 0 {
			r.partial = append(r.partial, id)
		}
	}
	f.markSent(id)
	for _, piece := range pieces[:taken] {
		f.markSent(piece)
	}
	f.first = false
	return true
}

// writePieces counts those that fit.
func (f *filling) writePieces(pieces []netID) int {
	for taken, piece := range pieces {
		start := f.w.Len()
		if f.news.queue(removalClass).count > 0 {
			return taken
		}
		f.writeNotice(piece, f.limit)
		if f.w.Len() > f.limit {
			f.w.Rewind(start)
			return taken
		}
	}
	return len(pieces)
}

// fits judges the notice that was just written, from start on.
func (f *filling) fits(start int) bool {
	const largest = 8 * stream.MaxBytes
	return f.w.Len() <= f.limit || f.first && start <= largest && isOversized(f.w.Len()-start, f.limit-f.start)
}

// isOversized reports whether something would wait for ever if it had to fit in what other news leaves of some room.
func isOversized(bits, room int) bool { return bits > room/8 }
