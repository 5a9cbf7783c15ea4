package predict

import (
	"math"

	"github.com/sightline/sightline/ecs"
	"github.com/sightline/sightline/internal/codec"
	"github.com/sightline/sightline/internal/tracks"
	"github.com/sightline/sightline/spatial"
)

// DrawAt returns where to draw an entity. One that the client predicts, or made itself, is where the world has it.
func (p *Predictor) DrawAt(e ecs.Entity) (at spatial.Point, drawn bool) {
	in := p.Interpolator
	in.remember(maxDelay + 1)
	in.drawing = true
	if !p.scene.Alive(e) || p.isDespawned(e) {
		return at, false
	}
	t := p.find(e)
	if past, known := in.place(e, in.ViewTick()); known && t == nil {
		return past, true
	}
	value := p.valueOf(e, p.schema.Position)
	if value == nil {
		return at, false
	}
	at.X, at.Y, at.Height = p.schema.Place(value)
	if t == nil || !in.blending || t.teleportedAt > p.stepsFrom {
		return at, true
	}
	if from, known := p.placeIn(t.at(p.stepsFrom)); known && !in.isJump(from, at, p.Tick-p.stepsFrom) {
		return tracks.Between(from, at, in.fraction), true
	}
	return at, true
}

// Teleport keeps a predicted entity from being drawn on its way through this tick.
func (p *Predictor) Teleport(e ecs.Entity) {
	if t := p.find(e); t != nil {
		t.teleportedAt = p.Tick
	}
}

func (p *Predictor) placeIn(s *state) (at spatial.Point, known bool) {
	words, fields := p.wordsOf(s, p.schema.Position), p.schema.Position.Plan.Fields
	if words == nil {
		return at, false
	}
	at.X, at.Y = recordedFloat(&fields[0], words[0]), recordedFloat(&fields[1], words[1])
	if p.schema.Axes > 2 {
		at.Height = recordedFloat(&fields[2], words[2])
	}
	return at, true
}

func recordedFloat(f *codec.Field, word uint64) float64 {
	if f.Quantized() {
		return math.Float64frombits(word)
	}
	return f.Number(word)
}
