package predict

import (
	"fmt"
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
			if id := p.mirror.IDOf(e); id != 0 && p.scene.Alive(e) && provide(e, value) {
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
	if err := kind.Codec.EncodeForServer(&p.encoded, value, MaxInputSize); err != nil {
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

// load gives the simulation a tick's inputs from their encoded form, so that it sees what the server will.
func (p *Predictor) load(tick uint64) {
	p.Inputs.Clear()
	for i := range p.batches {
		if b := &p.batches[i]; b.tick == tick {
			// These are this client's own bytes, so they cannot be malformed.
			_ = b.each(p.schema, func(ordinal int, kind *schema.Message, id replication.NetID, value []byte) error {
				err := kind.Codec.Decode(p.Inputs.spare(kind), value, p.entityOf)
				if e := p.mirror.Entity(id); p.scene.Owner(e) == p.Player {
					p.Inputs.add(kind, Input{Entity: e, Player: p.Player, ViewTick: b.viewTick(), nextKey: firstKey(tick, ordinal)})
				}
				return err
			})
		}
	}
	p.loadRelayed(tick)
}

// loadRelayed guesses that the other players' entities go on doing what they last did.
func (p *Predictor) loadRelayed(tick uint64) {
	for _, kind := range p.schema.Inputs {
		for i := 0; i < len(p.tracked) && kind.Relayed; i++ {
			e := p.tracked[i].entity
			if owner := p.scene.Owner(e); owner != p.Player && owner != 0 {
				if last := p.scene.World.GetUnchecked(e, p.mirror.Component(p.schema.Column(kind.Codec.Type))); last != nil {
					copyPlain(p.Inputs.spare(kind), last, kind.Codec.Type.Size())
					p.Inputs.add(kind, Input{Entity: e, Player: owner, ViewTick: float64(tick)})
				}
			}
		}
	}
}

// WriteInputs appends the stamp, and the batches that may still be in time, newest first, from so many on.
// It returns where it stopped. w stays within limit bits.
func (p *Predictor) WriteInputs(w *wire.Writer, from, limit int) (next int, more bool) {
	if !w.Flag(p.Active()) {
		return 0, false
	}
	w.Bits(p.clock.updates, stampBits)
	// An older one has lost more copies than the lead allows for, but one late copy still tells the server so.
	const spareCopies = 6
	for next = from; next < len(p.batches); next++ {
		b := &p.batches[len(p.batches)-1-next]
		if int64(p.clock.tick-b.tick) > p.clock.margin+spareCopies {
			break
		}
		if more = w.Len()+8*(len(b.data)+batchHeaderMax) > limit; more {
			break
		}
		w.Flag(true)
		b.write(w)
	}
	w.Flag(false)
	return next, more
}

// ReadReport reads what Queue.WriteReport wrote, and reports whether the server has passed over another input.
func (p *Predictor) ReadReport(r *wire.Reader, frameTick uint64) (inputLost bool) {
	if r.Flag() {
		if r.Flag() {
			p.clock.observe(frameTick, wire.Nearest(p.clock.updates, r.Bits(stampBits), stampBits))
		}
		lost := r.Uint()
		inputLost, p.lost = lost > p.lost, lost
	}
	passed := 0
	for ; passed < len(p.batches) && p.batches[passed].tick <= frameTick; passed++ {
		p.spare = append(p.spare, p.batches[passed].data)
	}
	p.batches = append(p.batches[:0], p.batches[passed:]...)
	return inputLost
}
