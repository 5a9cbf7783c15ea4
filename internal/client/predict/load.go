package predict

import (
	"github.com/sightline/sightline/internal/codec"
	"github.com/sightline/sightline/internal/frame"
	"github.com/sightline/sightline/internal/input"
	"github.com/sightline/sightline/internal/schema"
)

// load gives the simulation a tick's inputs from their encoded form, so that it sees what the server will.
func (p *Predictor) load(tick uint64) {
	p.Inputs.Clear()
	p.loadingDrawnFrom = p.mirror.Tick()
	for i := range p.batches {
		if b := &p.batches[i]; b.Tick == tick {
			p.loadingSeenAt, p.loadingDrawnFrom = b.SeenAt, b.DrawnFrom()
			// These are this client's own bytes, so they cannot be malformed.
			_ = b.Each(p.schema, func(ordinal int, kind *schema.Message, id frame.NetID, value []byte) error {
				if e := p.entityOf(id); p.isSimulated(e) && p.owns(e) {
					_ = kind.Codec.Decode(p.Inputs.Spare(kind), value, p.entityOf)
					p.Inputs.Keep(kind, input.Input{Entity: e, Player: p.Player, ViewTick: b.ViewTick()}, input.FirstKey(tick, ordinal))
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
	for _, t := range p.tracked {
		if e := t.entity; p.isSimulated(e) && !p.owns(e) {
			if last := p.valueOf(e, column); last != nil {
				codec.CopyPlain(p.Inputs.Spare(kind), last, kind.Codec.Type.Size())
				p.Inputs.Keep(kind, input.Input{Entity: e, Player: p.scene.Owner(e), ViewTick: float64(tick - 1)}, 0)
			}
		}
	}
}
