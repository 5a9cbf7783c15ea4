package predict

import (
	"fmt"

	"github.com/sightline/sightline/ecs"
	"github.com/sightline/sightline/internal/codec"
	"github.com/sightline/sightline/internal/frame"
	"github.com/sightline/sightline/internal/input"
	"github.com/sightline/sightline/internal/schema"
	"github.com/sightline/sightline/internal/wire"
)

// Provider writes an owned entity's input for the next tick into value, and reports whether there is one.
type Provider func(e ecs.Entity, value codec.Pointer) bool

// Sequence counts the batches of inputs that can no longer be sent.
func (p *Predictor) Sequence() uint64 { return p.sender.finished() }

// stamps reports whether the client's replies ask for an echo.
func (p *Predictor) stamps() bool { return p.Active() || p.mirror.Holding }

// WriteInputs appends the inputs' part of a reply, from so many batches on, within limit bits. It returns where it stopped.
func (p *Predictor) WriteInputs(w *wire.Writer, ackedTick uint64, from, limit int) (next int, more bool) {
	w.Flag(p.stamps())
	if !p.stamps() {
		return 0, false
	}
	return p.sender.write(w, ackedTick, from, limit)
}

// ReadReport reads the inputs' part of a frame, and reports whether the server has passed over another input.
func (p *Predictor) ReadReport(r *wire.Reader, frameTick uint64) (inputLost bool) {
	inputLost = p.clock.readReport(r, frameTick)
	if p.stamps() {
		p.clock.roundTrip.noteFrame(p.clock.updates, frameTick)
	}
	p.sender.dropThrough(frameTick)
	return inputLost
}

// sample asks the game for the inputs of the clock's tick. One that the server would refuse is reported and left out.
func (p *Predictor) sample() {
	ordinal, first, own := 0, len(p.sender.batches), &p.tracker.ownership
	for index, provide := range p.providers {
		kind := p.schema.Inputs[index]
		for i := 0; i < len(own.owned) && provide != nil; i++ {
			e, value := own.owned[i], p.Inputs.Spare(kind)
			id := p.mirror.Entities.IDOf(e)
			if id == 0 || !own.owns(e) || !p.scene.Alive(e) || !provide(e, value) {
				continue
			}
			if err := p.sender.keep(kind, id, value, ordinal, first); err != nil {
				p.scene.Faults.Report(&ecs.EntityError{Entity: e, Err: fmt.Errorf("its input was not sent: %w", err)})
			} else {
				ordinal++
			}
		}
	}
	p.sender.closeBatch(first)
}

// load gives the simulation a tick's inputs from their encoded form, so that it sees what the server will.
func (p *Predictor) load(tick uint64) {
	p.Inputs.Clear()
	p.drawnFrom = p.mirror.Tick()
	for i := range p.sender.batches {
		if b := &p.sender.batches[i]; b.Tick == tick {
			p.seenAt, p.drawnFrom = b.SeenAt, b.DrawnFrom()
			// These are this client's own bytes, so they cannot be malformed.
			_ = b.Each(p.schema, func(ordinal int, kind *schema.Message, id frame.NetID, value []byte) error {
				if e := p.entityOf(id); p.tracker.isSimulated(e) && p.tracker.ownership.owns(e) {
					_ = kind.Codec.Decode(p.Inputs.Spare(kind), value, p.entityOf)
					p.Inputs.Keep(kind, input.Input{Entity: e, Player: p.mirror.Player, ViewTick: b.ViewTick()}, input.FirstKey(tick, ordinal))
				}
				return nil
			})
		}
	}
	for _, kind := range p.schema.Inputs {
		if kind.Relayed {
			p.loadRelayed(kind, tick)
		}
	}
}

// loadRelayed guesses that the other players' entities go on doing what they last did.
func (p *Predictor) loadRelayed(kind *schema.Message, tick uint64) {
	column := p.schema.Column(kind.Codec.Type)
	for _, t := range p.tracker.tracked {
		if e := t.entity; p.tracker.isSimulated(e) && !p.tracker.ownership.owns(e) {
			if last := p.history.valueOf(e, column); last != nil {
				codec.CopyPlain(p.Inputs.Spare(kind), last, kind.Codec.Type.Size())
				p.Inputs.Keep(kind, input.Input{Entity: e, Player: p.scene.Hierarchy.Owner(e), ViewTick: float64(tick - 1)}, 0)
			}
		}
	}
}
