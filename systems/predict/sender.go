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

// Provider writes an owned entity's input for the next tick into value, and reports whether there is one.
type Provider func(e ecs.Entity, value unsafe.Pointer) bool

// sender is a client's end of the inputs. It keeps each batch until a frame has passed its tick.
type sender struct {
	providers []Provider // by kind
	batches   []batch    // oldest first
	spare     [][]byte
	sequence  uint64
	lost      uint64
	encoded   schema.Encoded
	entry     []byte
	// loadingSeenAt is the frame whose ids the batch being loaded uses.
	loadingSeenAt uint64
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
			e, value := p.owned[i], p.Inputs.spare(kind)
			if id := p.mirror.IDOf(e); id != 0 && p.owns(e) && p.scene.Alive(e) && provide(e, value) {
				if err := p.keep(kind, id, value, ordinal, first); err != nil {
					p.Report(&ecs.EntityError{Entity: e, Err: fmt.Errorf("its input was not sent: %w", err)})
				} else {
					ordinal++
				}
			}
		}
	}
}

func (p *Predictor) keep(kind *schema.Message, id replication.NetID, value unsafe.Pointer, ordinal, firstBatch int) error {
	if err := kind.Codec.EncodeForServer(&p.encoded, value, maxInputSize); err != nil {
		return err
	}
	p.bytes = p.encoded.AppendFor(p.bytes[:0], p.idOf)
	p.entry = appendEntry(p.entry[:0], kind, id, p.bytes)
	if len(p.batches) == firstBatch || len(p.batches[len(p.batches)-1].data)+len(p.entry) > maxBatchSize {
		if len(p.batches)-firstBatch == maxBatchesPerTick {
			return fmt.Errorf("one tick's inputs are past the limit of %d bytes", maxBatchesPerTick*maxBatchSize)
		}
		p.openBatch(ordinal)
	}
	last := &p.batches[len(p.batches)-1]
	last.data = append(last.data, p.entry...)
	return nil
}

func (p *Predictor) openBatch(ordinal int) {
	p.sequence++
	b := batch{sequence: p.sequence, tick: p.clock.tick, ordinal: ordinal, seenAt: p.mirror.Tick()}
	b.delay = uint64(max(0, float64(b.seenAt)-p.Interpolator.ViewTick()) * viewSteps)
	if len(p.spare) > 0 {
		b.data = dense.Pop(&p.spare)[:0]
	}
	p.batches = append(p.batches, b)
}

// WriteInputs appends the stamp, and the batches that may still be in time, newest first, from so many on.
// It returns where it stopped. w stays within limit bits.
func (p *Predictor) WriteInputs(w *wire.Writer, from, limit int) (next int, more bool) {
	if !w.Flag(p.Active()) {
		return 0, false
	}
	w.Bits(p.clock.updates, stampBits)
	w.Uint(p.Sequence())
	// The lead allows for the slowest packet, so a quicker one can bring a copy in time that is older than the margin.
	const spareCopies = 3
	var newer *batch
	oldest := int64(p.clock.tick) - p.clock.margin() - spareCopies
	for next = from; next < len(p.batches); next++ {
		b := &p.batches[len(p.batches)-1-next]
		if int64(b.tick) < oldest {
			break
		}
		if more = next-from == maxBatchesPerReply || w.Len()+8*(len(b.data)+batchHeaderMax) > limit; more {
			break
		}
		w.Flag(true)
		b.write(w, newer, p.Sequence())
		newer = b
	}
	w.Flag(false)
	return next, more
}

// ReadReport reads what Queue.WriteReport wrote, and reports whether the server has passed over another input.
func (p *Predictor) ReadReport(r *wire.Reader, frameTick uint64) (inputLost bool) {
	if r.Flag() {
		if r.Flag() {
			stamp := wire.Nearest(p.clock.updates, r.Bits(stampBits), stampBits)
			p.clock.observe(frameTick, stamp, r.Bits(missedBits))
		}
		lost := r.Uint()
		inputLost, p.lost = lost > p.lost, lost
	}
	passed := 0
	for passed < len(p.batches) && p.batches[passed].tick <= frameTick {
		passed++
	}
	p.dropBatches(passed)
	return inputLost
}

func (p *Predictor) dropBatches(count int) {
	for _, b := range p.batches[:count] {
		p.spare = append(p.spare, b.data)
	}
	p.batches = slices.Delete(p.batches, 0, count)
}
