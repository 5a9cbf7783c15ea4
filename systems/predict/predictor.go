package predict

import (
	"slices"

	"github.com/sightline/sightline/ecs"
	"github.com/sightline/sightline/internal/dense"
	"github.com/sightline/sightline/internal/schema"
	"github.com/sightline/sightline/systems/replication"
)

// DefaultMargin is how many ticks early an input aims to arrive, and so how many of its copies may be lost.
const DefaultMargin = 2

// Predictor simulates a client's own entities ahead of the server, and rolls them back when the server disagrees.
type Predictor struct {
	// Simulate runs the game's systems once. It is nil while there are none.
	Simulate func() error
	Report   func(error)
	Player   ecs.PlayerID
	Inputs   *Inputs

	Interpolator *Interpolator
	// Tick is the one being simulated, or the last that was.
	Tick         uint64
	Resimulating bool
	// Rollbacks counts the resimulations that a wrong prediction caused, and CatchUps those that only brought a newly
	// predicted entity from the server's tick up to the client's.
	Rollbacks, CatchUps uint64

	scene  *ecs.Scene
	schema *schema.Schema
	mirror *replication.Mirror
	clock  clock
	sender
	history

	owned    []ecs.Entity
	tracked  []*tracked
	byEntity dense.Table[*tracked]
	chosen   map[ecs.Entity]bool // where the game has overruled ownership
	behind   bool                // some tracked entity is still at the server's tick

	idOf     func(ecs.Entity) replication.NetID
	entityOf schema.Resolver
}

// A tracked entity is predicted, or was until a system despawned it.
type tracked struct {
	entity ecs.Entity
	states []state // by tick, in a ring
	// bornAt is the tick that predicted it, if it is pending, and despawnedAt the one that despawned it, if it is not.
	bornAt, despawnedAt uint64
}

// NewPredictor makes a client's predictor.
func NewPredictor(scene *ecs.Scene, s *schema.Schema, mirror *replication.Mirror, margin int) *Predictor {
	p := &Predictor{
		scene: scene, schema: s, mirror: mirror, Inputs: NewInputs(s), clock: clock{margin: int64(margin)},
		chosen: map[ecs.Entity]bool{}, idOf: mirror.IDOf, entityOf: mirror.Entity,
		Interpolator: &Interpolator{scene: scene, schema: s, mirror: mirror},
	}
	for _, column := range s.Columns {
		if column.Predicted {
			p.columns = append(p.columns, column)
		}
	}
	return p
}

// Active reports whether the client has systems or inputs, and so keeps a clock.
func (p *Predictor) Active() bool { return p.Simulate != nil || len(p.providers) > 0 }

// Restart is for a server that starts this client from nothing.
func (p *Predictor) Restart() { p.lost = 0 }

// Choose overrules ownership on whether an entity is predicted.
func (p *Predictor) Choose(e ecs.Entity, predicted bool) {
	p.scene.Do(func() {
		if p.mirror.IDOf(e) != 0 && p.scene.Alive(e) {
			p.chosen[e] = predicted
			p.Follow(e)
		}
	})
}

// Follow looks again at one of the server's entities, which is new to the client or has changed owner.
func (p *Predictor) Follow(e ecs.Entity) {
	if !p.scene.Alive(e) {
		return
	}
	ours := p.scene.Owner(e) == p.Player
	if at := slices.Index(p.owned, e); ours && at < 0 {
		p.owned = append(p.owned, e)
	} else if !ours && at >= 0 {
		p.owned = slices.Delete(p.owned, at, at+1)
	}
	wanted, chosen := p.chosen[e]
	if wanted = p.Simulate != nil && (wanted || ours && !chosen); wanted {
		p.track(e).bornAt, p.behind = 0, true
	} else if t := p.find(e); t != nil {
		p.scene.Drop(e, p.scene.IDs.Predicted)
		p.mirror.Restore(p.mirror.IDOf(e))
		p.untrack(func(other *tracked) bool { return other == t })
	}
}

// FollowFrame takes in the frame that the mirror has just written, and rolls back if it must.
func (p *Predictor) FollowFrame() error {
	p.Interpolator.Follow()
	for id := range p.mirror.Placed() {
		if e := p.mirror.Entity(id); p.scene.Owner(e) == p.Player || p.find(e) != nil {
			p.Follow(e)
		}
	}
	for id := range p.mirror.Touched(p.schema.Owner) {
		p.Follow(p.mirror.Entity(id))
	}
	return p.Reconcile()
}

// FollowOwned is Follow for all that the player owns.
func (p *Predictor) FollowOwned() {
	for _, e := range slices.Clone(p.owned) {
		p.Follow(e)
	}
}

// TrackPending predicts an entity that the client has just made.
func (p *Predictor) TrackPending(e ecs.Entity) { p.track(e).bornAt = max(p.Tick, 1) }

// Despawn stops simulating one of the server's entities. It stays until the server has had its say.
func (p *Predictor) Despawn(e ecs.Entity) {
	p.scene.Do(func() {
		if t := p.find(e); t != nil && t.despawnedAt == 0 && p.scene.Alive(e) {
			t.despawnedAt = max(p.Tick, 1)
			p.scene.Drop(e, p.scene.IDs.Predicted)
		}
	})
}

func (p *Predictor) find(e ecs.Entity) *tracked {
	if t := p.byEntity.Get(e.ID()); t != nil && t.entity == e {
		return t
	}
	return nil
}

func (p *Predictor) track(e ecs.Entity) *tracked {
	t := p.find(e)
	if t == nil {
		t = &tracked{entity: e}
		*p.byEntity.Put(e.ID()), p.tracked = t, append(p.tracked, t)
	}
	p.scene.Ensure(e, p.scene.IDs.Predicted)
	return t
}

func (p *Predictor) untrack(unwanted func(*tracked) bool) {
	p.tracked = slices.DeleteFunc(p.tracked, func(t *tracked) bool {
		if !unwanted(t) {
			return false
		}
		if p.byEntity.Get(t.entity.ID()) == t {
			p.byEntity.Delete(t.entity.ID())
		}
		p.recycle(t)
		return true
	})
}

func (p *Predictor) forgetDead() {
	p.owned = slices.DeleteFunc(p.owned, func(e ecs.Entity) bool { return !p.scene.Alive(e) })
	p.untrack(func(t *tracked) bool { return !p.scene.Alive(t.entity) })
	for e := range p.chosen {
		if !p.scene.Alive(e) {
			delete(p.chosen, e)
		}
	}
}

// BeginUpdate counts one update. It comes before that update's frames.
func (p *Predictor) BeginUpdate() { p.clock.updates++ }

// Advance simulates the ticks that are due in this update.
func (p *Predictor) Advance() (err error) {
	if p.Interpolator.advance(p.clock.updates); !p.Active() || p.mirror.Tick() == 0 {
		p.Tick = p.mirror.Tick()
		return nil
	}
	p.forgetDead()
	steps, jumped := p.clock.steps(p.mirror.Tick())
	if jumped || p.behind {
		p.behind = true
		err = p.Reconcile()
	}
	for i := 0; i < steps && err == nil; i++ {
		p.clock.tick++
		p.Tick = p.clock.tick
		p.sample()
		err = p.step(p.clock.tick)
	}
	return err
}

func (p *Predictor) step(tick uint64) error {
	if p.Simulate == nil {
		return nil
	}
	p.Tick = tick
	p.load(tick)
	err := p.Simulate()
	p.Inputs.Clear()
	for _, t := range p.tracked {
		if p.scene.Alive(t.entity) {
			p.record(t, tick)
		}
	}
	return err
}

// Reconcile compares the last frame with what was predicted for its tick, and if they differ, simulates again from it.
func (p *Predictor) Reconcile() error {
	p.forgetDead()
	frame, wrong := p.mirror.Tick(), false
	for _, t := range p.tracked {
		switch id, state := p.mirror.IDOf(t.entity), t.at(frame); {
		case id == 0:
		case t.despawnedAt != 0 && t.despawnedAt <= frame:
			wrong = wrong || !p.mirror.IsLeaving(id)
		case state == nil:
			p.behind = true
		default:
			wrong = wrong || !p.agrees(id, state)
		}
	}
	if !wrong && !p.behind {
		return nil
	}
	if wrong {
		p.Rollbacks++
	} else if frame < p.clock.tick && len(p.tracked) > 0 {
		p.CatchUps++
	}
	return p.resimulate(frame)
}

func (p *Predictor) resimulate(frame uint64) (err error) {
	for _, t := range p.tracked {
		p.rewind(t, frame)
	}
	p.behind, p.Resimulating = false, true
	for tick := frame + 1; tick <= p.clock.tick && err == nil && len(p.tracked) > 0; tick++ {
		err = p.step(tick)
	}
	p.Resimulating, p.Tick = false, max(p.clock.tick, frame)
	for _, t := range p.tracked { // a pending entity stays, even if its spawn was not predicted this time
		if t.despawnedAt == 0 && p.scene.Alive(t.entity) {
			p.scene.Ensure(t.entity, p.scene.IDs.Predicted)
		}
	}
	return err
}

func (p *Predictor) rewind(t *tracked, frame uint64) {
	id, state := p.mirror.IDOf(t.entity), t.at(frame)
	simulated := true
	switch {
	case id != 0:
		p.mirror.Restore(id)
		if simulated = !p.mirror.IsLeaving(id); simulated {
			t.despawnedAt = 0
		}
	case t.bornAt <= frame && state != nil:
		p.restore(t.entity, state)
	default: // it waits for its spawn to be simulated again
		simulated = false
	}
	p.scene.Tag(t.entity, p.scene.IDs.Predicted, simulated)
}
