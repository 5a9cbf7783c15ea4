package predict

import (
	"github.com/sightline/sightline/ecs"
	"github.com/sightline/sightline/internal/client/draw"
	"github.com/sightline/sightline/internal/codec"
	"github.com/sightline/sightline/internal/dense"
	"github.com/sightline/sightline/internal/schema"
)

// Fate implements draw.Predictions.
func (p *Predictor) Fate(e ecs.Entity) (predicted, despawned bool) {
	return p.tracker.find(e) != nil, p.despawns.has(e)
}

// Mark implements draw.Predictions.
func (p *Predictor) Mark(ids *dense.Bits) {
	for _, t := range p.tracker.tracked {
		ids.Add(t.entity.ID())
	}
	for _, d := range p.despawns.list {
		ids.Add(d.entity.ID())
	}
}

// Ahead implements draw.Predictions.
func (p *Predictor) Ahead() uint64 { return p.clock.tick }

// Previous implements draw.Predictions.
func (p *Predictor) Previous(e ecs.Entity, column *schema.Column, value codec.Pointer) (ticks uint64) {
	t := p.tracker.find(e)
	words := p.history.wordsOf(t.at(p.stepsFrom), column)
	if words == nil || column.Plan == nil || t.teleportedAt > p.stepsFrom || p.clock.tick < p.stepsFrom {
		return 0
	}
	restorePlain(column.Plan, value, words)
	return p.clock.tick - p.stepsFrom
}

// Teleport keeps a predicted entity from being drawn on its way through this tick.
func (p *Predictor) Teleport(e ecs.Entity) {
	if t := p.tracker.find(e); t != nil && t.teleportedAt != p.Tick {
		t.teleportedAt = p.Tick
		p.Drawer.Cut(e)
	}
}

// ViewAt is the view with a tick that the server will rewind to, for the inputs being simulated.
func (p *Predictor) ViewAt(tick float64) draw.View {
	newest := p.mirror.Tick()
	if !(tick < float64(newest)) {
		tick = float64(newest)
	}
	view := draw.View{Tick: max(tick, 0), Frame: newest}
	if p.simulating && float64(p.drawnFrom) >= view.Tick {
		view.Frame = p.drawnFrom
	}
	return view
}
