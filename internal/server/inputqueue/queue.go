// Package inputqueue is the server's end of the inputs: it keeps each client's until their tick, and then feeds the simulation.
package inputqueue

import (
	"cmp"
	"fmt"
	"iter"
	"math/bits"
	"slices"

	"github.com/sightline/sightline/internal/dense"
	"github.com/sightline/sightline/internal/input"
	"github.com/sightline/sightline/internal/parity"
	"github.com/sightline/sightline/internal/wire"
)

// Queue is the server's end of one client's inputs.
type Queue struct {
	// Lost counts the times that the server passed over an input, and Refused the inputs for entities that the player
	// did not own, or for a tick past MaxLead.
	Lost, Refused uint64

	waiting  []input.Batch // by ascending sequence
	spare    [][]byte
	incoming input.Batch
	group    input.Group
	repair   *parity.Decoder // nil until the first batch
	// done is the sequence of the last batch used or passed over.
	done uint64
	// usedAt is that batch's tick.
	usedAt uint64
	// lostBefore is what Lost was when this client began.
	lostBefore uint64
	stamps
}

// stamps are those of a predicting client's replies.
type stamps struct {
	echo    uint16 // the newest that came in this tick
	stamped bool   // one did
	newest  uint16
	heard   uint32 // a bit for each recent stamp, from the newest back
	missed  uint64
}

const maxWaiting = (input.MaxLead + 1) * input.MaxBatchesPerTick

func (s *stamps) note(stamp uint16) {
	const window = 16 // a reply this far behind the newest counts as missed
	if !s.stamped || int16(stamp-s.echo) > 0 {
		s.echo, s.stamped = stamp, true
	}
	switch ahead := int(int16(stamp - s.newest)); {
	case s.heard == 0:
		s.newest, s.heard = stamp, 1<<window-1
	case ahead > 0:
		ahead = min(ahead, window)
		s.heard = s.heard<<ahead | 1
		s.missed += uint64(ahead - bits.OnesCount32(s.heard>>window))
		s.newest, s.heard = stamp, s.heard%(1<<window)
	case ahead > -window:
		s.heard |= 1 << -ahead
	}
}

// Read takes what Predictor.WriteInputs wrote, before tick is simulated.
func (q *Queue) Read(r *wire.Reader, ackedTick, tick uint64) {
	if !r.Flag() {
		return
	}
	from := input.ReadOrigin(r, ackedTick)
	q.note(from.Stamp)
	// No copy of a batch up to finished will come in time. Without this, the loss of a last input would go unnoticed.
	if from.Finished > q.done && r.OK() {
		q.Lost, q.done = q.Lost+1, from.Finished
	}
	for count := 0; r.Flag(); {
		q.incoming.Read(r, from)
		sums := q.group.ReadLayout(r, &q.incoming)
		count += 1 + q.group.Count
		if count > input.MaxBatchesPerReply {
			r.Fail(fmt.Errorf("a reply has more than %d batches of inputs", input.MaxBatchesPerReply))
		}
		if r.OK() {
			q.readGroup(r, from, sums, tick)
		}
	}
}

func (q *Queue) readGroup(r *wire.Reader, from input.Origin, sums int, tick uint64) {
	if q.repair == nil {
		q.repair = &parity.Decoder{}
	}
	g, head := &q.group, &q.incoming
	first, last := head.Sequence-uint64(g.Count), head.Sequence-1
	q.repair.AddRow(head.Sequence, g.Head[:input.RowHeader+len(head.Data)])
	q.insert(r, *head, tick)
	for back := 0; back < g.Count && sums == 0; back++ {
		if sequence := last - uint64(back); q.repair.Row(sequence) != nil {
			r.Skip(8 * uint(len(g.Varying)))
		} else if row := g.ReadRow(r, 1); r.OK() {
			q.repair.AddRow(sequence, row)
			q.insertRow(r, row, sequence, tick)
		}
	}
	for index := range sums {
		var headWeight byte
		missing := false
		for i := range uint64(g.Count) {
			headWeight ^= parity.Weight(from.SumNumber(index), first+i)
			missing = missing || q.repair.Row(first+i) == nil
		}
		if !missing {
			r.Skip(8 * uint(len(g.Varying)))
		} else if sum := g.ReadRow(r, headWeight); r.OK() {
			q.repair.AddSum(from.SumNumber(index), first, last, sum)
		}
	}
	for _, sequence := range q.repair.TakeSolved() {
		q.insertRow(r, q.repair.Row(sequence), sequence, tick)
	}
}

func (q *Queue) insertRow(r *wire.Reader, row []byte, sequence, tick uint64) {
	var b input.Batch
	if err := b.ReadRow(row, sequence, q.incoming.Tick); err != nil {
		r.Fail(err)
	} else {
		q.insert(r, b, tick)
	}
}

// insert keeps a copy of a batch that is new.
func (q *Queue) insert(r *wire.Reader, b input.Batch, tick uint64) {
	at, repeated := slices.BinarySearchFunc(q.waiting, b.Sequence, func(b input.Batch, sequence uint64) int {
		return cmp.Compare(b.Sequence, sequence)
	})
	switch {
	case repeated || b.Sequence <= q.done:
	case b.Tick > tick+input.MaxLead:
		q.Refused++
		q.repair.Forget(b.Sequence) // so that a later copy is looked at
	case len(q.waiting) == maxWaiting:
		r.Fail(fmt.Errorf("more than %d batches of inputs wait for their ticks", maxWaiting))
	default:
		var buffer []byte
		if len(q.spare) > 0 {
			buffer = dense.Pop(&q.spare)
		}
		b.Data = append(buffer[:0], b.Data...)
		q.waiting = slices.Insert(q.waiting, at, b)
	}
}

// take visits the batches for a tick, and passes over those that are missing or late.
func (q *Queue) take(tick uint64) iter.Seq[*input.Batch] {
	return func(yield func(*input.Batch) bool) {
		if q.usedAt == tick { // that tick was abandoned, and its inputs with it
			q.Lost, q.usedAt = q.Lost+1, 0
		}
		taken := 0
		for more := true; more && taken < len(q.waiting) && q.waiting[taken].Tick <= tick; taken++ {
			b := &q.waiting[taken]
			q.spare = append(q.spare, b.Data)
			if b.Sequence <= q.done {
				continue
			}
			if b.Sequence != q.done+1 || b.Tick < tick {
				q.Lost++
			}
			q.done, q.usedAt = b.Sequence, b.Tick
			more = b.Tick < tick || yield(b)
		}
		q.waiting = slices.Delete(q.waiting, 0, taken)
	}
}

// Restart is for a new client, whose batches up to done will never come.
func (q *Queue) Restart(done uint64) {
	*q = Queue{Lost: q.Lost, lostBefore: q.Lost, Refused: q.Refused, done: done}
}

// WriteReport appends what the client needs in order to set its clock, and to know what became of its inputs.
func (q *Queue) WriteReport(w *wire.Writer) {
	input.Report{Echoes: q.stamped, Echo: q.echo, Missed: q.missed, Lost: q.Lost - q.lostBefore}.Write(w)
}

// EndTick forgets the stamp, which says when a reply arrived only in the frame of that same tick.
func (q *Queue) EndTick() { q.stamped = false }
