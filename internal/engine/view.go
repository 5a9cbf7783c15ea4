package engine

import (
	"iter"
	"reflect"

	arche "github.com/mlange-42/arche/ecs"

	"github.com/sightline/sightline/ecs"
	"github.com/sightline/sightline/internal/snapshot"
	"github.com/sightline/sightline/spatial"
)

// View is what the inspector reads of the last commit, on the goroutine that ticks. Nothing that it returns may be written.
type View interface {
	Snapshot() *snapshot.Snapshot
	// Held lists what a player receives.
	Held(p *snapshot.Player) []snapshot.Slot
	// Granted has a bit for each private column of an entity that a player receives.
	Granted(p *snapshot.Player, slot snapshot.Slot) uint64
	// Blocks visits the index's on a layer, with their counts of items.
	Blocks(layer spatial.Layer) iter.Seq2[spatial.Box, int]
	// Values returns a living entity's components, and its stored values that the schema has.
	Values(e ecs.Entity) []reflect.Value
}

// Viewable lets this module's packages reach the engine of a server that embeds it, which games cannot.
type Viewable interface{ engine() *Engine }

// ViewOf takes a *sightline.Server.
func ViewOf(server Viewable) View { return view{server.engine()} }

// Of takes a *sightline.Server.
func Of(server Viewable) *Engine { return server.engine() }

func (e *Engine) engine() *Engine { return e }

type view struct{ e *Engine }

func (v view) Snapshot() *snapshot.Snapshot { return v.e.Snap }

func (v view) Held(p *snapshot.Player) []snapshot.Slot { return v.e.Viewers.Viewer(p).AppendHeld(nil) }

func (v view) Granted(p *snapshot.Player, slot snapshot.Slot) uint64 {
	return v.e.Audiences.Granted(p, slot)
}

func (v view) Blocks(layer spatial.Layer) iter.Seq2[spatial.Box, int] {
	return v.e.Viewers.Index().Blocks(layer)
}

func (v view) Values(e ecs.Entity) (values []reflect.Value) {
	scene := v.e.Scene
	for _, id := range scene.World.Ids(e) {
		if info, _ := arche.ComponentInfo(scene.World, id); id != scene.IDs.Replicated {
			values = append(values, reflect.NewAt(info.Type, scene.World.Get(e, id)).Elem())
		}
	}
	for typ, store := range scene.Stores() {
		if value := store.Find(e); value != nil && v.e.Snap.Schema.Column(typ) != nil {
			values = append(values, reflect.NewAt(typ, value).Elem())
		}
	}
	return values
}
