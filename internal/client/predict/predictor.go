// Package predict lets a client run ahead of the server: its clock, the inputs that it sends, and rollback.
package predict

import (
	"fmt"
	"math"

	arche "github.com/mlange-42/arche/ecs"

	"github.com/sightline/sightline/ecs"
	"github.com/sightline/sightline/internal/client/draw"
	"github.com/sightline/sightline/internal/client/mirror"
	"github.com/sightline/sightline/internal/codec"
	"github.com/sightline/sightline/internal/dense"
	"github.com/sightline/sightline/internal/frame"
	"github.com/sightline/sightline/internal/input"
	"github.com/sightline/sightline/internal/scenes"
	"github.com/sightline/sightline/internal/schema"
)

// DefaultMargin is how many ticks early an input aims to arrive at least, and so how many of its copies may be lost.
const DefaultMargin = 2

// Predictor simulates a client's own entities ahead of the server, and rolls them back when the server disagrees.
type Predictor struct {
	Inputs *input.Inputs
	Drawer *draw.Drawer
	// Tick is the one being simulated, or the last that was.
	Tick         uint64
	Resimulating bool
	// Passive is set in a replay, which takes no inputs.
	Passive bool
	// Rollbacks counts the resimulations that a wrong prediction caused, and not those that only brought a newly
	// predicted entity from the server's tick up to the client's.
	Rollbacks uint64

	simulate  func() error // nil while there are no systems
	providers []Provider   // by kind

	scene  *scenes.Scene
	schema *schema.Schema
	mirror *mirror.Mirror
	clock  clock

	sender   sender
	tracker  tracker
	history  history
	despawns despawns
	guard    writeGuard

	simulating, tooSlow bool
	stepsFrom           uint64 // the tick before those of the last update
	// The inputs that are being simulated have the ids of the frame seenAt, and the frames up to drawnFrom in their view.
	seenAt, drawnFrom uint64
	entityOf          codec.Resolver // as of seenAt
}

// NewPredictor makes a client's predictor.
func NewPredictor(scene *scenes.Scene, s *schema.Schema, m *mirror.Mirror, margin int) *Predictor {
	p := &Predictor{
		scene: scene, schema: s, mirror: m, Inputs: input.NewInputs(s), clock: clock{leastMargin: int64(margin)},
		Drawer: draw.New(scene, s, m), history: newHistory(scene, s, m),
		despawns: despawns{scene: scene, tag: arche.ComponentID[Despawned](scene.World)},
	}
	p.Drawer.Predictions = p
	p.entityOf = func(id frame.NetID) ecs.Entity { return m.Entities.FindAt(id, p.seenAt) }
	p.sender = sender{schema: s, mirror: m, clock: &p.clock, drawer: p.Drawer, idOf: m.Entities.IDOf}
	p.tracker = tracker{
		scene: scene, mirror: m, drawer: p.Drawer, history: &p.history, despawns: &p.despawns,
		ownership: ownership{scene: scene}, chosen: map[ecs.Entity]bool{},
	}
	p.guard = writeGuard{scene: scene, schema: s, mirror: m, tracker: &p.tracker}
	for _, column := range s.Columns {
		if column.Stored {
			scene.Stores.Of(column.Type).Observe(func(e ecs.Entity) {
				if p.simulating {
					p.guard.noteWrite(e, column)
				}
			})
		}
	}
	return p
}

// Start is for a client that gets its first system. simulate runs the game's systems once.
func (p *Predictor) Start(simulate func() error) {
	p.simulate, p.tracker.enabled = simulate, true
	p.scene.Deferred.Do(p.tracker.followAll)
}

// Provide sets where one kind of input comes from. A panic in it gives no input.
func (p *Predictor) Provide(kind *schema.Message, provider Provider) {
	*dense.Reach(&p.providers, uint32(kind.Index)) = func(e ecs.Entity, value codec.Pointer) (provided bool) {
		p.scene.Faults.Guard(func() { provided = provider(e, value) })
		return provided
	}
}

// Choose overrules ownership on whether an object is predicted. For a pending one it counts once that is confirmed.
func (p *Predictor) Choose(e ecs.Entity, predicted bool) { p.tracker.choose(e, predicted) }

// Active reports whether the client has systems or inputs, and so keeps a clock.
func (p *Predictor) Active() bool { return !p.Passive && (p.simulate != nil || len(p.providers) > 0) }

// Restart is for a server that starts this client from nothing. Its ticks may have nothing to do with the last one's.
func (p *Predictor) Restart() {
	p.clock = clock{updates: p.clock.updates, leastMargin: p.clock.leastMargin}
	p.sender.dropThrough(math.MaxUint64)
	p.guard.restart()
	p.Drawer.Restart()
}

// BeginUpdate counts one update. It comes before that update's frames.
func (p *Predictor) BeginUpdate() { p.clock.updates++ }

// FollowFrame takes in the frame that the mirror has just written, and rolls back if it must.
func (p *Predictor) FollowFrame() error {
	for id := range p.mirror.State.Placed() {
		p.tracker.follow(p.mirror.Entities.Received(id))
	}
	for _, ids := range p.mirror.State.Touched(p.schema.Owner) {
		for _, id := range ids {
			p.tracker.followObject(p.mirror.Entities.Received(id))
		}
	}
	return p.reconcile()
}

// Advance simulates the ticks that are due in this update.
func (p *Predictor) Advance() (err error) {
	p.Drawer.Step(p.mirror.Tick())
	p.Tick = max(p.clock.tick, p.mirror.Tick())
	if !p.Active() || p.mirror.Tick() == 0 {
		return nil
	}
	p.tracker.forgetDead()
	p.followHorizon()
	steps, jumped := p.clock.steps(p.mirror.Tick())
	p.tracker.behind = p.tracker.behind || jumped
	if p.tracker.behind {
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
	p.guard.undo()
	return err
}

// followHorizon reports a link that is too slow for inputs, once each time that it becomes so.
func (p *Predictor) followHorizon() {
	p.history.horizon = max(p.history.horizon, p.clock.horizon())
	was := p.tooSlow
	p.tooSlow = p.clock.tooSlow()
	if p.tooSlow && !was {
		p.scene.Faults.Report(fmt.Errorf("the round trip takes %d ticks, and a client predicts at most %d, so its inputs come too late",
			p.clock.roundTrip.Value(), farthestHorizon))
	}
}

func (p *Predictor) step(tick uint64) error {
	if p.simulate == nil {
		return nil
	}
	p.guard.begin()
	p.Tick, p.simulating = tick, true
	p.load(tick)
	err := p.simulate()
	p.Inputs.Clear()
	p.simulating = false
	for _, t := range p.tracker.tracked {
		if p.tracker.isSimulated(t.entity) {
			p.history.record(t, tick)
		}
	}
	return err
}

// Despawn predicts the end of an entity, its pieces, and all that is attached beneath them.
func (p *Predictor) Despawn(e ecs.Entity) { p.despawns.add(e, p.Tick) }

// Simulating reports whether systems are running.
func (p *Predictor) Simulating() bool { return p.simulating }

// Absent reports that systems are running, and that an entity in the world does not exist at the tick they simulate.
func (p *Predictor) Absent(e ecs.Entity) bool {
	if !p.simulating {
		return false
	}
	if p.despawns.has(e) || p.mirror.Entities.IsDeparted(e) {
		return true
	}
	if !p.Resimulating {
		return false
	}
	t := p.tracker.find(e)
	return t != nil && t.unborn || p.mirror.State.IsLeaving(p.mirror.Entities.Local(e))
}

// Born implements spawnpred.Simulator.
func (p *Predictor) Born(e ecs.Entity) { p.tracker.track(e).bornAt = p.Tick }

// Reborn implements spawnpred.Simulator.
func (p *Predictor) Reborn(e ecs.Entity, components []ecs.ID) bool {
	t := p.tracker.find(e)
	if t == nil || !t.unborn || !p.scene.Alive(e) {
		return false
	}
	t.unborn, t.bornAt = false, p.Tick
	p.history.blank(e, components)
	p.scene.Ensure(e, p.scene.IDs.Predicted)
	return true
}
