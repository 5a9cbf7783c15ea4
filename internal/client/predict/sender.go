package predict

import (
	"cmp"
	"fmt"
	"slices"
	"unsafe"

	"github.com/sightline/sightline/ecs"
	"github.com/sightline/sightline/internal/codec"
	"github.com/sightline/sightline/internal/dense"
	"github.com/sightline/sightline/internal/frame"
	"github.com/sightline/sightline/internal/input"
	"github.com/sightline/sightline/internal/schema"
	"github.com/sightline/sightline/internal/wire"
)

// Provider writes an owned entity's input for the next tick into value, and reports whether there is one.
type Provider func(e ecs.Entity, value unsafe.Pointer) bool

// sender is a client's end of the inputs. It keeps each batch until a frame has passed its tick.
type sender struct {
	providers []Provider    // by kind
	batches   []input.Batch // oldest first
	spare     [][]byte
	sequence  uint64
	lost      uint64
	encoded   codec.Encoded
	entry     []byte
	// lastEntryAt is where the newest entry starts, in the batch that is being filled.
	lastEntryAt int
	// written is the newest batch that a reply has had.
	written uint64
	// due are the batches of this update's replies, of which so many are fresh.
	due   []input.Batch
	fresh int
	group input.Group
	// loadingSeenAt is the frame whose ids the batch being loaded uses.
	loadingSeenAt uint64
	// loadingDrawnFrom is the newest frame that its view has.
	loadingDrawnFrom uint64
	// filled is the size of the newest batch, in whichever build's form it is larger.
	filled int
	adapting
}

// Provide sets where one kind of input comes from.
func (p *Predictor) Provide(kind *schema.Message, provider Provider) {
	*dense.Reach(&p.providers, uint32(kind.Index)) = provider
}

// Sequence counts the batches that can no longer be sent.
func (p *Predictor) Sequence() uint64 { return p.sequence - uint64(len(p.batches)) }

// sample asks the game for the inputs of the clock's tick. One that the server would refuse is reported and left out.
func (p *Predictor) sample() {
	ordinal, first := 0, len(p.batches)
	for index, provide := range p.providers {
		kind := p.schema.Inputs[index]
		for i := 0; i < len(p.owned) && provide != nil; i++ {
			e, value := p.owned[i], p.Inputs.Spare(kind)
			if id := p.mirror.IDOf(e); id != 0 && p.owns(e) && p.scene.Alive(e) && provide(e, value) {
				if err := p.keep(kind, id, value, ordinal, first); err != nil {
					p.Report(&ecs.EntityError{Entity: e, Err: fmt.Errorf("its input was not sent: %w", err)})
				} else {
					ordinal++
				}
			}
		}
	}
	p.closeBatch(first)
}

// closeBatch finishes the newest batch, if this tick has one.
func (p *Predictor) closeBatch(firstBatch int) {
	if len(p.batches) > firstBatch {
		last := &p.batches[len(p.batches)-1]
		last.Data = input.CloseEntries(last.Data, p.lastEntryAt)
	}
}

func (p *Predictor) keep(kind *schema.Message, id frame.NetID, value unsafe.Pointer, ordinal, firstBatch int) error {
	if err := kind.Codec.EncodeForServer(&p.encoded, value, input.MaxInputSize); err != nil {
		return err
	}
	p.bytes = p.encoded.AppendFor(p.bytes[:0], p.idOf)
	p.entry = input.NewEntry(p.schema, kind, id, p.bytes).Append(p.entry[:0])
	size, err := p.entrySize(kind, id)
	if err != nil {
		return err
	}
	if len(p.batches) == firstBatch || p.filled+size > input.MaxBatchSize {
		if len(p.batches)-firstBatch == input.MaxBatchesPerTick || ordinal >= input.MaxOrdinal {
			return fmt.Errorf("one tick's inputs are past the limit of %d bytes", input.MaxBatchesPerTick*input.MaxBatchSize)
		}
		p.closeBatch(firstBatch)
		p.openBatch(ordinal)
		p.filled = 0
	}
	p.filled += size
	last := &p.batches[len(p.batches)-1]
	p.lastEntryAt, last.Data = len(last.Data), append(last.Data, p.entry...)
	return nil
}

func (p *Predictor) openBatch(ordinal int) {
	p.sequence++
	b := input.Batch{Sequence: p.sequence, Tick: p.clock.tick, Ordinal: ordinal, SeenAt: p.mirror.Tick()}
	view := p.Drawer.OnScreen()
	b.SetView(view.Tick, view.Frame)
	if len(p.spare) > 0 {
		b.Data = dense.Pop(&p.spare)[:0]
	}
	p.batches = append(p.batches, b)
}

// WriteInputs appends the stamp, and the batches that may still be in time, newest first, from so many on.
// It returns where it stopped. w stays within limit bits.
func (p *Predictor) WriteInputs(w *wire.Writer, ackedTick uint64, from, limit int) (next int, more bool) {
	if !w.Flag(p.stamps()) {
		return 0, false
	}
	start := input.Origin{Finished: p.Sequence(), AckedTick: ackedTick, Stamp: uint16(p.clock.updates)}
	start.Write(w)
	if from == 0 {
		p.chooseDue()
	}
	for next = from; next < len(p.due); {
		rest := p.due[:len(p.due)-next]
		count := p.writeGroup(w, rest[max(0, len(rest)-(input.MaxBatchesPerReply-(next-from))):], start, limit)
		if count == 0 {
			break
		}
		next += count
	}
	w.Flag(false)
	return next, next < len(p.due)
}

// chooseDue leaves out the batches that have been sent, and that no copy could now bring in time.
func (p *Predictor) chooseDue() {
	oldest, first := int64(p.clock.tick)-p.clock.earliness()-spareTicks, len(p.batches)
	for first > 0 && (int64(p.batches[first-1].Tick) >= oldest || p.batches[first-1].Sequence > p.written) {
		first--
	}
	p.due, p.fresh, p.written = p.batches[first:], int(p.sequence-p.written), p.sequence
	if p.Adapter != nil {
		p.adaptDue()
	}
}

// writeGroup appends as many of the newest batches as fit in one group, and returns how many that is.
func (p *Predictor) writeGroup(w *wire.Writer, batches []input.Batch, from input.Origin, limit int) int {
	for count := min(len(batches), 1+input.MaxOlder); count > 0; count /= 2 {
		p.group.Gather(batches[len(batches)-count:])
		sums := 0
		if count == len(p.due) {
			sums = p.clock.redundancy.sumsFor(&p.group, p.fresh, &p.clock)
		}
		if w.Len()+8*p.group.Size(cmp.Or(sums, p.group.Count)) <= limit {
			w.Flag(true)
			p.group.Write(w, &batches[len(batches)-1], from, sums)
			return count
		}
	}
	return 0
}

// ReadReport reads what Queue.WriteReport wrote, and reports whether the server has passed over another input.
func (p *Predictor) ReadReport(r *wire.Reader, frameTick uint64) (inputLost bool) {
	p.clock.redundancy.heardAt = p.clock.updates
	if report, present := input.ReadReport(r); present {
		if report.Echoes {
			p.clock.observe(frameTick, wire.Nearest(p.clock.updates, uint64(report.Echo), input.StampBits), report.Missed)
		}
		inputLost, p.lost = report.Lost > p.lost, report.Lost
	}
	if p.stamps() {
		p.clock.roundTrip.noteFrame(p.clock.updates, frameTick)
	}
	if inputLost {
		p.clock.redundancy.waryUntil = p.clock.updates + waryUpdates
	}
	passed := 0
	for passed < len(p.batches) && p.batches[passed].Tick <= frameTick {
		passed++
	}
	p.dropBatches(passed)
	return inputLost
}

func (p *Predictor) dropBatches(count int) {
	for _, b := range p.batches[:count] {
		p.spare = append(p.spare, b.Data)
	}
	p.batches = slices.Delete(p.batches, 0, count)
}

// stamps reports whether the client's replies ask for an echo.
func (p *Predictor) stamps() bool { return p.Active() || p.mirror.Holding }
