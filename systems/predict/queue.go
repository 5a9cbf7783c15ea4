package predict

import (
	"cmp"
	"fmt"
	"iter"
	"math/bits"
	"slices"

	"github.com/sightline/sightline/internal/dense"
	"github.com/sightline/sightline/internal/wire"
	"github.com/sightline/sightline/systems/predict/internal/parity"
)

// Queue is the server's end of one client's inputs.
type Queue struct {
	// Lost counts the times that the server passed over an input, and Refused the inputs for entities that the player
	// did not own, or for a tick past MaxLead.
	Lost, Refused uint64

	waiting  []batch // by ascending sequence
	spare    [][]byte
	incoming batch
	group    group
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

const (
	stampBits  = 16
	missedBits = 6
	maxWaiting = (MaxLead + 1) * maxBatchesPerTick
)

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
	from := origin{stamp: uint16(r.Bits(stampBits)), finished: r.Uint(), ackedTick: ackedTick}
	q.note(from.stamp)
	// No copy of a batch up to finished will come in time. Without this, the loss of a last input would go unnoticed.
	if from.finished > q.done && r.OK() {
		q.Lost, q.done = q.Lost+1, from.finished
	}
	for count := 0; r.Flag(); {
		q.incoming.read(r, from)
		sums := q.group.readLayout(r, &q.incoming)
		count += 1 + q.group.count
		if count > maxBatchesPerReply {
			r.Fail(fmt.Errorf("a reply has more than %d batches of inputs", maxBatchesPerReply))
		}
		if r.OK() {
			q.readGroup(r, from, sums, tick)
		}
	}
}

func (q *Queue) readGroup(r *wire.Reader, from origin, sums int, tick uint64) {
	if q.repair == nil {
		q.repair = &parity.Decoder{}
	}
	g, head := &q.group, &q.incoming
	first, last := head.sequence-uint64(g.count), head.sequence-1
	q.repair.AddRow(head.sequence, g.head[:rowHeader+len(head.data)])
	q.insert(r, *head, tick)
	for back := 0; back < g.count && sums == 0; back++ {
		if sequence := last - uint64(back); q.repair.Row(sequence) != nil {
			r.Skip(8 * uint(len(g.varying)))
		} else if row := g.readRow(r, 1); r.OK() {
			q.repair.AddRow(sequence, row)
			q.insertRow(r, row, sequence, tick)
		}
	}
	for index := range sums {
		var headWeight byte
		missing := false
		for i := range uint64(g.count) {
			headWeight ^= parity.Weight(from.sumNumber(index), first+i)
			missing = missing || q.repair.Row(first+i) == nil
		}
		if !missing {
			r.Skip(8 * uint(len(g.varying)))
		} else if sum := g.readRow(r, headWeight); r.OK() {
			q.repair.AddSum(from.sumNumber(index), first, last, sum)
		}
	}
	for _, sequence := range q.repair.TakeSolved() {
		q.insertRow(r, q.repair.Row(sequence), sequence, tick)
	}
}

func (q *Queue) insertRow(r *wire.Reader, row []byte, sequence, tick uint64) {
	var b batch
	if err := b.readRow(row, sequence, q.incoming.tick); err != nil {
		r.Fail(err)
	} else {
		q.insert(r, b, tick)
	}
}

// insert keeps a copy of a batch that is new.
func (q *Queue) insert(r *wire.Reader, b batch, tick uint64) {
	at, repeated := slices.BinarySearchFunc(q.waiting, b.sequence, func(b batch, sequence uint64) int {
		return cmp.Compare(b.sequence, sequence)
	})
	switch {
	case repeated || b.sequence <= q.done:
	case b.tick > tick+MaxLead:
		q.Refused++
		q.repair.Forget(b.sequence) // so that a later copy is looked at
	case len(q.waiting) == maxWaiting:
		r.Fail(fmt.Errorf("more than %d batches of inputs wait for their ticks", maxWaiting))
	default:
		var buffer []byte
		if len(q.spare) > 0 {
			buffer = dense.Pop(&q.spare)
		}
		b.data = append(buffer[:0], b.data...)
		q.waiting = slices.Insert(q.waiting, at, b)
	}
}

// take visits the batches for a tick, and passes over those that are missing or late.
func (q *Queue) take(tick uint64) iter.Seq[*batch] {
	return func(yield func(*batch) bool) {
		if q.usedAt == tick { // that tick was abandoned, and its inputs with it
			q.Lost, q.usedAt = q.Lost+1, 0
		}
		taken := 0
		for more := true; more && taken < len(q.waiting) && q.waiting[taken].tick <= tick; taken++ {
			b := &q.waiting[taken]
			q.spare = append(q.spare, b.data)
			if b.sequence <= q.done {
				continue
			}
			if b.sequence != q.done+1 || b.tick < tick {
				q.Lost++
			}
			q.done, q.usedAt = b.sequence, b.tick
			more = b.tick < tick || yield(b)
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
	if !w.Flag(q.stamped || q.Lost > q.lostBefore) {
		return
	}
	if w.Flag(q.stamped) {
		w.Put(uint64(q.echo), stampBits)
		w.Bits(q.missed, missedBits)
	}
	w.Uint(q.Lost - q.lostBefore)
}

// EndTick forgets the stamp, which says when a reply arrived only in the frame of that same tick.
func (q *Queue) EndTick() { q.stamped = false }
