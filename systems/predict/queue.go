package predict

import (
	"fmt"
	"slices"
	"unsafe"

	"github.com/sightline/sightline/ecs"
	"github.com/sightline/sightline/internal/dense"
	"github.com/sightline/sightline/internal/schema"
	"github.com/sightline/sightline/internal/wire"
	"github.com/sightline/sightline/systems/replication"
)

// Queue is the server's end of one client's inputs.
type Queue struct {
	// Lost counts the times that the server passed over an input, and Refused the inputs for entities that the player
	// did not own, or for a tick past MaxLead.
	Lost, Refused uint64

	waiting []batch // by ascending sequence
	spare   [][]byte
	// done is the sequence of the last batch used or passed over.
	done    uint64
	stamp   uint64
	stamped bool // a reply from a predicting client came in this tick
}

const (
	stampBits  = 16
	maxWaiting = (MaxLead + 1) * maxBatchesPerTick
)

// Read takes what Predictor.WriteInputs wrote, before tick is simulated.
func (q *Queue) Read(r *wire.Reader, tick uint64) {
	if !r.Flag() {
		return
	}
	if stamp := r.Bits(stampBits); !q.stamped || int16(stamp-q.stamp) > 0 {
		q.stamp, q.stamped = stamp, true
	}
	for r.Flag() {
		var b batch
		if len(q.spare) > 0 {
			b.data = dense.Pop(&q.spare)
		}
		if b.read(r); !r.OK() || !q.insert(r, b, tick) {
			q.spare = append(q.spare, b.data)
		}
	}
}

func (q *Queue) insert(r *wire.Reader, b batch, tick uint64) bool {
	at := len(q.waiting)
	for at > 0 && q.waiting[at-1].sequence > b.sequence {
		at--
	}
	switch {
	case b.sequence <= q.done || at > 0 && q.waiting[at-1].sequence == b.sequence:
		return false
	case b.tick > tick+MaxLead:
		q.Refused++
		return false
	case len(q.waiting) == maxWaiting:
		r.Fail(fmt.Errorf("more than %d batches of inputs wait for their ticks", maxWaiting))
		return false
	}
	q.waiting = slices.Insert(q.waiting, at, b)
	return true
}

// Restart is for a new client, whose batches up to done will never come.
func (q *Queue) Restart(done uint64) { *q = Queue{Refused: q.Refused, done: done} }

// WriteReport appends what the client needs in order to set its clock, and to know what became of its inputs.
func (q *Queue) WriteReport(w *wire.Writer) {
	if !w.Flag(q.stamped || q.Lost > 0) {
		return
	}
	if w.Flag(q.stamped) {
		w.Put(q.stamp, stampBits)
	}
	w.Uint(q.Lost)
}

// EndTick forgets the stamp, which says when a reply arrived only in the frame of that same tick.
func (q *Queue) EndTick() { q.stamped = false }

// Feeder gives the simulation the inputs of its tick.
type Feeder struct {
	Scene  *ecs.Scene
	Schema *schema.Schema
	Inputs *Inputs
	// RewindTicks bounds how far back a ViewTick may lie.
	RewindTicks int
	Route       Route

	player   ecs.PlayerID
	receiver *replication.Receiver
	seenAt   uint64
	resolve  schema.Resolver
	relayed  [][]ecs.Entity // by kind: those that have the last tick's input as a component
}

// Feed takes one client's inputs for a tick. After an error that client must go, and none of the bad input is used.
func (f *Feeder) Feed(q *Queue, player ecs.PlayerID, receiver *replication.Receiver, tick uint64) error {
	if f.resolve == nil {
		f.resolve = func(id replication.NetID) ecs.Entity { return f.receiver.Resolve(f.Scene, id, f.seenAt) }
	}
	f.player, f.receiver, tick = player, receiver, f.Route.early(q, tick)
	for used := 0; len(q.waiting) > 0 && q.waiting[0].tick <= tick; {
		b := q.waiting[0]
		q.waiting, q.spare = slices.Delete(q.waiting, 0, 1), append(q.spare, b.data)
		if b.sequence != q.done+1 || b.tick < tick {
			q.Lost++
		}
		if q.done = b.sequence; b.tick < tick {
			continue
		}
		if used++; used > maxBatchesPerTick {
			return fmt.Errorf("it sent more than %d batches of inputs for one tick", maxBatchesPerTick)
		}
		if err := f.use(q, &b); err != nil {
			return fmt.Errorf("an input: %w", err)
		}
	}
	return nil
}

func (f *Feeder) use(q *Queue, b *batch) error {
	f.seenAt = b.seenAt
	last := float64(b.tick - 1)
	view := max(min(b.viewTick(), last), last-float64(f.RewindTicks), 0)
	return b.each(f.Schema, func(ordinal int, kind *schema.Message, id replication.NetID, value []byte) error {
		if err := kind.Codec.DecodeUntrusted(f.Inputs.spare(kind), value, f.resolve); err != nil {
			return err
		}
		if e := f.resolve(id); f.Scene.Owner(e) == f.player && f.Inputs.Find(kind, e) == nil {
			f.Inputs.add(kind, Input{Entity: e, Player: f.player, ViewTick: view, nextKey: firstKey(b.tick, ordinal)})
		} else {
			q.Refused++
		}
		return nil
	})
}

// Relay keeps each relayed input as a public component of its entity, for this tick only. It then follows visibility
// as any state does, and none outlasts the time in which its entity was hidden.
func (f *Feeder) Relay() {
	if f.Route.Exchange != nil && !f.Route.Exchange() {
		return
	}
	for _, kind := range f.Schema.Inputs {
		if !kind.Relayed {
			continue
		}
		component, relayed := f.Scene.ComponentID(kind.Codec.Type), dense.Reach(&f.relayed, uint32(kind.Index))
		for _, e := range *relayed {
			if f.Scene.Alive(e) && f.Inputs.Find(kind, e) == nil {
				f.Scene.Drop(e, component)
			}
		}
		*relayed = (*relayed)[:0]
		for _, in := range f.Inputs.Of(kind) {
			if f.Scene.Alive(in.Entity) {
				copyPlain(f.Scene.Ensure(in.Entity, component), in.Value, kind.Codec.Type.Size())
				*relayed = append(*relayed, in.Entity)
			}
		}
	}
}

func copyPlain(to, from unsafe.Pointer, size uintptr) {
	copy(unsafe.Slice((*byte)(to), size), unsafe.Slice((*byte)(from), size))
}
