package inputqueue

import (
	"fmt"

	"github.com/sightline/sightline/ecs"
	"github.com/sightline/sightline/internal/codec"
	"github.com/sightline/sightline/internal/dense"
	"github.com/sightline/sightline/internal/frame"
	"github.com/sightline/sightline/internal/input"
	"github.com/sightline/sightline/internal/scenes"
	"github.com/sightline/sightline/internal/schema"
	"github.com/sightline/sightline/internal/server/replication"
)

// Feeder gives the simulation the inputs of its tick.
type Feeder struct {
	Scene  *scenes.Scene
	Schema *schema.Schema
	Inputs *input.Inputs
	// RewindTicks bounds how far back a ViewTick may lie.
	RewindTicks int
	// Lead is how many ticks early inputs are taken, and so how much further ahead clients run.
	Lead uint64
	// IsGhost is set on a cluster's worker.
	IsGhost func(ecs.Entity) bool

	player   ecs.PlayerID
	receiver *replication.Receiver
	seenAt   uint64
	ordinal  int // the least that the next input may have, so that no two share their keys
	resolve  codec.Resolver
	relayed  [][]ecs.Entity // by kind: those that have the last tick's input as a component
}

// Feed takes one client's inputs for a tick. After an error that client must go, and the bad input is not used.
func (f *Feeder) Feed(q *Queue, player ecs.PlayerID, receiver *replication.Receiver, tick uint64) error {
	if f.resolve == nil {
		f.resolve = func(id frame.NetID) ecs.Entity { return f.receiver.Names.Resolve(f.Scene, id, f.seenAt) }
	}
	f.player, f.receiver, f.ordinal = player, receiver, 0
	used := 0
	q.echo -= uint16(f.Lead) // the client is told that its reply came that much later than it did
	for b := range q.take(tick + f.Lead) {
		used++
		if used > input.MaxBatchesPerTick {
			return fmt.Errorf("it sent more than %d batches of inputs for one tick", input.MaxBatchesPerTick)
		}
		if err := f.use(q, b); err != nil {
			return fmt.Errorf("an input: %w", err)
		}
	}
	return nil
}

func (f *Feeder) use(q *Queue, b *input.Batch) error {
	f.seenAt = b.SeenAt
	f.receiver.Delivery.Claim(b.DrawnFrom())
	last := float64(b.Tick - 1)
	view := max(min(b.ViewTick(), last), last-float64(f.RewindTicks), 0)
	return b.Each(f.Schema, func(ordinal int, kind *schema.Message, id frame.NetID, value []byte) error {
		if ordinal < f.ordinal {
			return input.ErrBadBatch
		}
		f.ordinal = ordinal + 1
		if err := kind.Codec.DecodeUntrusted(f.Inputs.Spare(kind), value, f.resolve); err != nil {
			return err
		}
		if e := f.resolve(id); f.Scene.Hierarchy.Owner(e) == f.player && f.Inputs.Find(kind, e) == nil {
			f.Inputs.Keep(kind, input.Input{Entity: e, Player: f.player, ViewTick: view}, input.FirstKey(b.Tick, ordinal))
		} else {
			q.Refused++
		}
		return nil
	})
}

// Relay keeps each relayed input as a public component of its entity, for this tick only. It then follows visibility
// as any state does, and none outlasts the time in which its entity was hidden.
func (f *Feeder) Relay() {
	for _, kind := range f.Schema.Inputs {
		if !kind.Relayed {
			continue
		}
		component, _ := f.Scene.Types.LookUp(kind.Codec.Type)
		relayed := dense.Reach(&f.relayed, uint32(kind.Index))
		for _, e := range *relayed {
			if f.Scene.Alive(e) && f.Inputs.Find(kind, e) == nil && (f.IsGhost == nil || !f.IsGhost(e)) {
				f.Scene.Drop(e, component)
			}
		}
		*relayed = (*relayed)[:0]
		for _, in := range f.Inputs.Of(kind) {
			if f.Scene.Alive(in.Entity) {
				codec.CopyPlain(f.Scene.Ensure(in.Entity, component), in.Value, kind.Codec.Type.Size())
				*relayed = append(*relayed, in.Entity)
			}
		}
	}
}

// Adopt has the next Relay end the inputs that an entity has brought from another server.
func (f *Feeder) Adopt(e ecs.Entity) {
	for _, kind := range f.Schema.Inputs {
		if !kind.Relayed {
			continue
		}
		if component, _ := f.Scene.Types.LookUp(kind.Codec.Type); f.Scene.World.Has(e, component) {
			relayed := dense.Reach(&f.relayed, uint32(kind.Index))
			*relayed = append(*relayed, e)
		}
	}
}
