// Package predict lets a client run ahead of the server: its clock, the inputs that it sends, and rollback.
package predict

import (
	"fmt"

	arche "github.com/mlange-42/arche/ecs"

	"github.com/sightline/sightline/ecs"
	"github.com/sightline/sightline/internal/client/draw"
	"github.com/sightline/sightline/internal/client/mirror"
	"github.com/sightline/sightline/internal/codec"
	"github.com/sightline/sightline/internal/frame"
	"github.com/sightline/sightline/internal/input"
	"github.com/sightline/sightline/internal/scenes"
	"github.com/sightline/sightline/internal/schema"
)

// DefaultMargin is how many ticks early an input aims to arrive at least, and so how many of its copies may be lost.
const DefaultMargin = 2

// Predictor simulates a client's own entities ahead of the server, and rolls them back when the server disagrees.
type Predictor struct {
	// Simulate runs the game's systems once. It is nil while there are none.
	Simulate func() error
	Report   func(error)
	Player   ecs.PlayerID
	Inputs   *input.Inputs

	Drawer *draw.Drawer
	// Tick is the one being simulated, or the last that was.
	Tick         uint64
	Resimulating bool
	// Passive is set in a replay, which takes no inputs.
	Passive bool
	// Rollbacks counts the resimulations that a wrong prediction caused, and not those that only brought a newly
	// predicted entity from the server's tick up to the client's.
	Rollbacks uint64

	scene  *scenes.Scene
	schema *schema.Schema
	mirror *mirror.Mirror
	clock  clock
	sender
	history
	ownership
	tracking
	despawns
	loans

	simulating, tooSlow bool
	stepsFrom           uint64 // the tick before those of the last update

	idOf     func(ecs.Entity) frame.NetID
	entityOf codec.Resolver
}

// NewPredictor makes a client's predictor.
func NewPredictor(scene *scenes.Scene, s *schema.Schema, mirror *mirror.Mirror, margin int) *Predictor {
	p := &Predictor{
		scene: scene, schema: s, mirror: mirror, Inputs: input.NewInputs(s), clock: clock{leastMargin: int64(margin)},
		idOf: mirror.IDOf, Drawer: draw.New(scene, s, mirror),
	}
	p.Drawer.Predictions = p
	p.entityOf = func(id frame.NetID) ecs.Entity { return mirror.EntityAt(id, p.loadingSeenAt) }
	p.chosen, p.despawnedTag = map[ecs.Entity]bool{}, arche.ComponentID[Despawned](scene.World)
	for _, column := range s.Columns {
		if column.Predicted {
			p.columns = append(p.columns, column)
		}
	}
	p.watchStores()
	return p
}

// Active reports whether the client has systems or inputs, and so keeps a clock.
func (p *Predictor) Active() bool { return !p.Passive && (p.Simulate != nil || len(p.providers) > 0) }

// Restart is for a server that starts this client from nothing. Its ticks may have nothing to do with the last one's.
func (p *Predictor) Restart() {
	p.clock, p.lost = clock{updates: p.clock.updates, leastMargin: p.clock.leastMargin}, 0
	p.dropBatches(len(p.batches))
	p.loans = loans{}
	p.Drawer.Restart()
}

// BeginUpdate counts one update. It comes before that update's frames.
func (p *Predictor) BeginUpdate() { p.clock.updates++ }

// FollowFrame takes in the frame that the mirror has just written, and rolls back if it must.
func (p *Predictor) FollowFrame() error {
	for id := range p.mirror.Placed() {
		p.follow(p.mirror.Received(id))
	}
	for id := range p.mirror.Touched(p.schema.Owner) {
		p.followObject(p.mirror.Received(id))
	}
	return p.reconcile()
}

// Advance simulates the ticks that are due in this update.
func (p *Predictor) Advance() (err error) {
	p.Drawer.Step()
	p.Tick = max(p.clock.tick, p.mirror.Tick())
	if !p.Active() || p.mirror.Tick() == 0 {
		return nil
	}
	p.forgetDead()
	p.followHorizon()
	steps, jumped := p.clock.steps(p.mirror.Tick())
	p.behind = p.behind || jumped
	if p.behind {
		err = p.reconcile()
	}
	p.Drawer.Settle()
	p.stepsFrom = p.clock.tick
	for i := 0; i < steps && err == nil; i++ {
		p.clock.tick++
		p.Tick = p.clock.tick
		p.sample()
		err = p.step(p.clock.tick)
	}
	p.recall()
	return err
}

// followHorizon reports a link that is too slow for inputs, once each time that it becomes so.
func (p *Predictor) followHorizon() {
	p.horizon = max(p.horizon, p.clock.horizon())
	was := p.tooSlow
	p.tooSlow = p.clock.tooSlow()
	if p.tooSlow && !was {
		p.Report(fmt.Errorf("the round trip takes %d ticks, and a client predicts at most %d, so its inputs come too late",
			p.clock.roundTrip.Value(), farthestHorizon))
	}
}

func (p *Predictor) step(tick uint64) error {
	if p.Simulate == nil {
		return nil
	}
	p.lend()
	p.Tick, p.simulating = tick, true
	p.load(tick)
	err := p.Simulate()
	p.Inputs.Clear()
	p.simulating = false
	for _, t := range p.tracked {
		if p.isSimulated(t.entity) {
			p.record(t, tick)
		}
	}
	return err
}
