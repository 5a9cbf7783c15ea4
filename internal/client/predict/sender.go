package predict

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/sightline/sightline/ecs"
	"github.com/sightline/sightline/internal/client/draw"
	"github.com/sightline/sightline/internal/client/mirror"
	"github.com/sightline/sightline/internal/codec"
	"github.com/sightline/sightline/internal/dense"
	"github.com/sightline/sightline/internal/frame"
	"github.com/sightline/sightline/internal/input"
	"github.com/sightline/sightline/internal/schema"
	"github.com/sightline/sightline/internal/wire"
)

// sender is a client's end of the inputs. It keeps each batch until a frame has passed its tick.
type sender struct {
	schema *schema.Schema
	mirror *mirror.Mirror
	clock  *clock
	drawer *draw.Drawer
	idOf   func(ecs.Entity) frame.NetID

	batches      []input.Batch // oldest first
	spare        [][]byte
	sequence     uint64
	encoded      codec.Encoded
	bytes, entry []byte
	// lastEntryAt is where the newest entry starts, in the batch that is being filled.
	lastEntryAt int
	// written is the newest batch that a reply has had.
	written uint64
	// due are the batches of this update's replies, of which so many are fresh.
	due   []input.Batch
	fresh int
	group input.Group
	// filled is the size of the newest batch, in whichever build's form it is larger.
	filled int
	adapting
}

// finished counts the batches that can no longer be sent.
func (s *sender) finished() uint64 { return s.sequence - uint64(len(s.batches)) }

// closeBatch finishes the newest batch, if this tick has one.
func (s *sender) closeBatch(firstBatch int) {
	if len(s.batches) > firstBatch {
		last := &s.batches[len(s.batches)-1]
		last.Data = input.CloseEntries(last.Data, s.lastEntryAt)
	}
}

func (s *sender) keep(kind *schema.Message, id frame.NetID, value codec.Pointer, ordinal, firstBatch int) error {
	if err := kind.Codec.EncodeForServer(&s.encoded, value, input.MaxInputSize); err != nil {
		return err
	}
	s.bytes = s.encoded.AppendFor(s.bytes[:0], s.idOf)
	s.entry = input.AppendEntry(s.entry[:0], s.schema, kind, id, s.bytes)
	size, err := s.entrySize(kind, id)
	if err != nil {
		return err
	}
	if len(s.batches) == firstBatch || s.filled+size > input.MaxBatchSize {
		if len(s.batches)-firstBatch == input.MaxBatchesPerTick || ordinal >= input.MaxOrdinal {
			return fmt.Errorf("one tick's inputs are past the limit of %d bytes", input.MaxBatchesPerTick*input.MaxBatchSize)
		}
		s.closeBatch(firstBatch)
		s.openBatch(ordinal)
		s.filled = 0
	}
	s.filled += size
	last := &s.batches[len(s.batches)-1]
	s.lastEntryAt, last.Data = len(last.Data), append(last.Data, s.entry...)
	return nil
}

func (s *sender) openBatch(ordinal int) {
	s.sequence++
	b := input.Batch{Sequence: s.sequence, Tick: s.clock.tick, Ordinal: ordinal, SeenAt: s.mirror.Tick()}
	view := s.drawer.OnScreen()
	b.SetView(view.Tick, view.Frame)
	if len(s.spare) > 0 {
		b.Data = dense.Pop(&s.spare)[:0]
	}
	s.batches = append(s.batches, b)
}

// write appends the stamp, and the batches that may still be in time, newest first, from so many on.
// It returns where it stopped. w stays within limit bits.
func (s *sender) write(w *wire.Writer, ackedTick uint64, from, limit int) (next int, more bool) {
	start := input.Origin{Finished: s.finished(), AckedTick: ackedTick, Stamp: uint16(s.clock.updates)}
	start.Write(w)
	if from == 0 {
		s.chooseDue()
	}
	for next = from; next < len(s.due); {
		rest := s.due[:len(s.due)-next]
		count := s.writeGroup(w, rest[max(0, len(rest)-(input.MaxBatchesPerReply-(next-from))):], start, limit)
		if count == 0 {
			break
		}
		next += count
	}
	w.Flag(false)
	return next, next < len(s.due)
}

// chooseDue leaves out the batches that have been sent, and that no copy could now bring in time.
func (s *sender) chooseDue() {
	oldest, first := int64(s.clock.tick)-s.clock.earliness()-spareTicks, len(s.batches)
	for first > 0 && (int64(s.batches[first-1].Tick) >= oldest || s.batches[first-1].Sequence > s.written) {
		first--
	}
	s.due, s.fresh, s.written = s.batches[first:], int(s.sequence-s.written), s.sequence
	if s.mirror.Parser.Adapter != nil {
		s.adaptDue()
	}
}

// writeGroup appends as many of the newest batches as fit in one group, and returns how many that is.
func (s *sender) writeGroup(w *wire.Writer, batches []input.Batch, from input.Origin, limit int) int {
	for count := min(len(batches), 1+input.MaxOlder); count > 0; count /= 2 {
		s.group.Gather(batches[len(batches)-count:])
		sums := 0
		if count == len(s.due) {
			sums = s.clock.redundancy.sumsFor(&s.group, s.fresh, s.clock)
		}
		if w.Len()+8*s.group.Size(cmp.Or(sums, s.group.Count)) <= limit {
			w.Flag(true)
			s.group.Write(w, &batches[len(batches)-1], from, sums)
			return count
		}
	}
	return 0
}

// dropThrough forgets the batches up to a tick.
func (s *sender) dropThrough(tick uint64) {
	passed := 0
	for ; passed < len(s.batches) && s.batches[passed].Tick <= tick; passed++ {
		s.spare = append(s.spare, s.batches[passed].Data)
	}
	s.batches = slices.Delete(s.batches, 0, passed)
}
