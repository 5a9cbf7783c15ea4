package replication

import (
	"fmt"
	"slices"

	"github.com/sightline/sightline/internal/wire"
)

// frames has the ticks of some frames, or 0 while there is none.
type frames struct {
	first, last uint64
	// acked is the newest that the client has applied. settled is what it was when last acted on.
	acked, settled uint64
	// restartedAfter is what last was at the last restart.
	restartedAfter uint64
}

func (f *frames) add(tick uint64) {
	if f.first == 0 {
		f.first = tick
	}
	f.last = tick
}

// Baseline is the newest frame acked, or 0.
func (r *Receiver) Baseline() uint64 { return r.frames.acked }

// LastFrame is the newest frame written, or 0.
func (r *Receiver) LastFrame() uint64 { return r.frames.last }

// Acknowledge takes the tick of a frame that the client has applied. Old and repeated ones do no harm.
func (r *Receiver) Acknowledge(tick uint64) error {
	if tick != 0 && (tick < r.frames.first || tick > r.frames.last) {
		return fmt.Errorf("it acked tick %d, for which it was sent no frame", tick)
	}
	if r.Delivery != nil && !r.Drawing {
		r.Delivery.noteAck(r.frames.acked, tick)
	}
	r.frames.acked = max(r.frames.acked, tick)
	return nil
}

// Continues reports whether a client whose newest frame is tick can go on from what this receiver knows of it.
func (r *Receiver) Continues(tick uint64) bool {
	return tick != 0 && tick >= max(r.frames.first, r.frames.acked) && tick <= r.frames.last
}

// settle forgets what the client has acked. An ack covers all earlier frames, since each assumed the one before.
func (r *Receiver) settle() {
	if r.frames.settled == r.frames.acked {
		return
	}
	r.frames.settled = r.frames.acked
	journal := &r.news.journal
	for journal.Len() > 0 && journal.At(0).tick <= r.frames.acked {
		if sent := journal.Pop(); sent.final {
			r.free(sent.id)
		}
	}
	journal.Trim()
	r.values.settle(r.frames.acked)
}

// free is safe once the removal is acked: the client then ignores every frame that could still name the id.
func (r *Receiver) free(id netID) {
	r.news.move(id, &r.entries[id], noClass)
	r.news.columns.Delete(id)
	r.refs.fingerprints.Delete(id)
	r.revived.Remove(id)
	r.freeID(id)
}

// restart owes again all that was sent after the baseline. The client may have applied any of those frames, so it all
// goes in a form that does not depend on which.
func (r *Receiver) restart(scratch *Scratch) {
	if r.frames.restartedAfter == r.frames.last {
		return
	}
	r.frames.restartedAfter = r.frames.last
	if r.Delivery != nil {
		r.Delivery.restarting, r.Delivery.baseline = true, r.frames.acked
	}
	r.stale.dropUnacked(r)
	for r.news.journal.Len() > 0 {
		sent := r.news.journal.Pop()
		if sent.columns != 0 {
			r.news.changesOf(sent.id, r.Snap.Tick).whole |= sent.columns
		}
		news := sent.news &^ fateNews
		if r.entries[sent.id].slot == 0 {
			news = sent.news & fateNews
		}
		if news&wholeNews != 0 && !slices.Contains(r.partial, sent.id) {
			r.partial = append(r.partial, sent.id)
		}
		if news&^wholeNews != 0 {
			r.owe(sent.id, news&^wholeNews)
		}
	}
	for i := range r.news.queues {
		r.news.queues[i].cursor = 0
	}
	r.updates.restart(r, scratch)
	r.values.restart()
}

// ReadDrawing reads the start of a reply from a client that draws.
func (r *Receiver) ReadDrawing(reader *wire.Reader, acked uint64) {
	r.Drawing = true
	r.drawing.Read(reader, acked)
	for i := 0; i < len(r.drawing.Gaps) && r.Delivery != nil; i++ {
		r.Delivery.noteGap(r.drawing.Gaps[i])
	}
}

// TeleportSpeed is the client's, or 0 for the default.
func (r *Receiver) TeleportSpeed() float32 { return r.drawing.TeleportSpeed }
