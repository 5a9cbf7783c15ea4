package engine

import (
	"context"
	"iter"
	"reflect"
	"time"

	arche "github.com/mlange-42/arche/ecs"

	"github.com/sightline/sightline/ecs"
	"github.com/sightline/sightline/internal/layout"
	"github.com/sightline/sightline/internal/schema"
	"github.com/sightline/sightline/internal/server/host"
	"github.com/sightline/sightline/internal/snapshot"
	"github.com/sightline/sightline/spatial"
	"github.com/sightline/sightline/systems/visibility"
)

// View is what the inspector reads of the last commit, on the goroutine that ticks. Nothing that it returns may be written.
type View interface {
	// AfterTicks has read called at the end of each tick, until it reports that it is done.
	AfterTicks(read func() (done bool))
	// Freeze copies who receives what, and why.
	Freeze() *Frozen
	// Granted has a bit for each private column of an entity that a player receives.
	Granted(p *snapshot.Player, slot snapshot.Slot) uint64
	// Blocks visits the index's on a layer, with their counts of items.
	Blocks(layer spatial.Layer) iter.Seq2[spatial.Box, int]
	// Tables visits each archetype's replicated entities, with a slice of each of their components.
	Tables() iter.Seq2[[]ecs.Entity, []reflect.Value]
	// Stored visits the stored values that the schema has.
	Stored() iter.Seq2[ecs.Entity, reflect.Value]
	// ReadMeter says what the frames since its last call were spent on.
	ReadMeter() []Reading
	// Any goroutine may ask for these two. Cluster is nil on a single server.
	Schema() *schema.Schema
	Cluster() Cluster
}

type (
	// Frozen is a copy of a commit.
	Frozen = visibility.Frozen
	// Reading is one of the meter's.
	Reading = host.Reading
)

// Cluster is what the inspector reads of the cluster that a server is a node of.
type Cluster interface {
	Node() Node
	// Simulates reports an entity that this node has authority over, or has just handed over.
	Simulates(e ecs.Entity) (own, leaving bool)
	// Serves reports a player whose session is at this node.
	Serves(player ecs.PlayerID) bool
	// Ask takes a question to a node, and returns its answer. Any goroutine may call it.
	Ask(ctx context.Context, node uint64, question []byte) ([]byte, error)
}

// Node is one node of a cluster, and what it knows of the others.
type Node struct {
	Member
	Members []Member
	Regions []Region
	// Lead is the ticks in which a question surely reaches a node that is ahead of this one.
	Lead uint64
	// Busy and BytesSent count from its start. The bytes are those to other nodes.
	Busy      time.Duration
	BytesSent uint64
}

// Member is a node whose lease stands.
type Member struct {
	ID      uint64
	Gateway bool
}

// Region is a square of the ground, and the worker that holds it, or 0.
type Region struct {
	X, Y, Size float64
	Worker     uint64
}

// Viewable lets this module's packages reach the engine of a server that embeds it, which games cannot.
type Viewable interface{ engine() *Engine }

// ViewOf takes a *sightline.Server.
func ViewOf(server Viewable) View { return view{server.engine()} }

// Of takes a *sightline.Server.
func Of(server Viewable) *Engine { return server.engine() }

func (e *Engine) engine() *Engine { return e }

type view struct{ e *Engine }

func (v view) AfterTicks(read func() bool) { v.e.AfterTicks(read) }

func (v view) Freeze() *Frozen { return v.e.Viewers.Freeze() }

func (v view) Granted(p *snapshot.Player, slot snapshot.Slot) uint64 {
	return v.e.Audiences.Granted(p, slot)
}

func (v view) Blocks(layer spatial.Layer) iter.Seq2[spatial.Box, int] {
	return v.e.Viewers.Index().Blocks(layer)
}

func (v view) Tables() iter.Seq2[[]ecs.Entity, []reflect.Value] {
	return func(yield func([]ecs.Entity, []reflect.Value) bool) {
		scene := v.e.Scene
		q := scene.World.Query(arche.All(scene.IDs.Replicated))
		for entities := range layout.Tables(&q) {
			var columns []reflect.Value
			for _, id := range q.Ids() {
				if info, _ := arche.ComponentInfo(scene.World, id); id != scene.IDs.Replicated {
					columns = append(columns, columnOf(&q, id, info.Type, len(entities)))
				}
			}
			if !yield(entities, columns) {
				return
			}
		}
	}
}

func columnOf(q *arche.Query, id ecs.ID, typ reflect.Type, rows int) reflect.Value {
	if typ.Size() == 0 { // arche may have no memory for it
		return reflect.MakeSlice(reflect.SliceOf(typ), rows, rows)
	}
	return reflect.SliceAt(typ, q.Get(id), rows)
}

func (v view) Stored() iter.Seq2[ecs.Entity, reflect.Value] {
	return func(yield func(ecs.Entity, reflect.Value) bool) {
		for typ, store := range v.e.Scene.Stores.All() {
			if v.e.Snap.Schema.Column(typ) == nil {
				continue
			}
			for e, value := range store.All() {
				if !yield(e, reflect.NewAt(typ, value).Elem()) {
					return
				}
			}
		}
	}
}

func (v view) ReadMeter() []Reading { return v.e.Host.ReadMeter() }

func (v view) Schema() *schema.Schema { return v.e.Snap.Schema }

func (v view) Cluster() Cluster { return v.e.Cluster }
