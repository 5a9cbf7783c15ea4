// Package draw gives a client's entities as they are to be shown: what it predicts between its last two ticks, and all
// else at one moment a little in the past. It keeps nothing until it is first asked, and then only the types asked for.
package draw

import (
	"math"

	"github.com/sightline/sightline/ecs"
	"github.com/sightline/sightline/internal/blend"
	"github.com/sightline/sightline/internal/client/mirror"
	"github.com/sightline/sightline/internal/codec"
	"github.com/sightline/sightline/internal/dense"
	"github.com/sightline/sightline/internal/frame"
	"github.com/sightline/sightline/internal/scenes"
	"github.com/sightline/sightline/internal/schema"
)

// Predictions is what drawing needs to know of the entities that a client simulates.
type Predictions interface {
	// Fate says what the client's systems have made of an entity.
	Fate(e ecs.Entity) (predicted, despawned bool)
	// Previous writes a predicted component as it was before the last update, and returns how many ticks ago that was.
	// It returns 0 if the entity had none, or has teleported since.
	Previous(e ecs.Entity, column *schema.Column, value codec.Pointer) (ticks uint64)
	// Mark adds the id of each entity for which Fate reports anything.
	Mark(ids *dense.Bits)
	// Ahead is the last tick that was predicted.
	Ahead() uint64
}

// Drawer is one client's.
type Drawer struct {
	Predictions   Predictions
	TeleportSpeed float64
	// FadeTicks is how long a correction takes to show in full.
	FadeTicks float64

	scene  *scenes.Scene
	schema *schema.Schema
	mirror *mirror.Mirror
	space  *blend.Space

	moment
	// looksBack is set once a system has asked what the player saw, which a resimulation asks again.
	looksBack bool

	kept     []*kept
	byColumn []*kept
	parents  links
	lives    []life // by entity id
	changing []changing
	noted    dense.Set // the ids of those
	// special has, during ReadAll, the ids of the entities that are predicted or fade.
	special dense.Bits
}

// A life is the time for which the client has one of the server's entities.
type life struct {
	entity ecs.Entity
	// first and end are the frames that brought and removed it. It is drawn from appears until vanishes.
	first, end        uint64
	appears, vanishes float64
	// It was last stale from one frame until another.
	staleFrom, staleUntil uint64
}

func (l *life) isReceived(view View) bool {
	within := func(from, until uint64) bool { return float64(from) <= view.Tick && view.Tick < float64(until) }
	return within(l.first, l.end) && !within(l.staleFrom, l.staleUntil)
}

func (l *life) covers(view View) bool { return l.appears <= view.Tick && view.Tick < l.vanishes }

// New makes a drawer that is idle.
func New(scene *scenes.Scene, s *schema.Schema, m *mirror.Mirror) *Drawer {
	d := &Drawer{scene: scene, schema: s, mirror: m, space: blend.NewSpace(s), byColumn: make([]*kept, len(s.Columns))}
	d.parents.history = newHistory()
	return d
}

// Drawing reports whether the game has ever asked how to draw something.
func (d *Drawer) Drawing() bool { return d.mirror.Holding }

// look starts every call for drawing.
func (d *Drawer) look() {
	if !d.Drawing() {
		d.mirror.Holding = true
		d.CatchUp()
		d.keep(d.schema.Position)
	}
	d.shown = d.view
}

// Restart is for a server whose ticks may have nothing to do with the last one's. The mirror must be empty.
func (d *Drawer) Restart() {
	d.moment = moment{steps: d.steps, updates: d.updates, fraction: d.fraction, hasFraction: d.hasFraction}
	d.lives, d.parents.history = d.lives[:0], newHistory()
	for _, k := range d.kept {
		k.history = newHistory()
	}
}

// keep returns a column's history, which starts at the first call.
func (d *Drawer) keep(column *schema.Column) *kept {
	if k := d.byColumn[column.Index]; k != nil {
		return k
	}
	return d.startKeeping(column)
}

func (d *Drawer) startKeeping(column *schema.Column) *kept {
	if len(d.kept) == 0 {
		d.mirror.Recorder = d
		for id := range mirror.LocalID(d.mirror.State.Len()) {
			if e := d.mirror.Entities.Held(id); d.scene.Alive(e) {
				d.begin(e, 0)
			}
		}
	}
	k := newKept(column, d.mirror.Writer.Component(column))
	d.byColumn[column.Index], d.kept = k, append(d.kept, k)
	for _, l := range d.lives {
		if d.scene.Alive(l.entity) {
			d.startTrail(k, l.entity)
		}
	}
	return k
}

func (d *Drawer) startTrail(k *kept, e ecs.Entity) {
	value := d.serverValue(k, e)
	k.put(k.history.start(e.ID(), value != nil, d.oldest()), value)
}

// serverValue returns the newest that the server has sent, or nil if the entity has none.
func (d *Drawer) serverValue(k *kept, e ecs.Entity) codec.Pointer {
	if k.column.Predicted && d.scene.World.HasUnchecked(e, d.scene.IDs.Predicted) {
		if id := d.mirror.Entities.Local(e); id != 0 {
			return d.mirror.Writer.Value(id, k.column, k.scratch)
		}
	}
	return d.scene.World.GetUnchecked(e, k.component)
}

func (d *Drawer) begin(e ecs.Entity, first uint64) *life {
	l := dense.Reach(&d.lives, e.ID())
	*l = life{entity: e, first: first, end: math.MaxUint64, vanishes: math.Inf(1)}
	d.parents.start(e, d.above(e), d.oldest())
	for _, k := range d.kept {
		d.startTrail(k, e)
	}
	return l
}

// above is the parent of a root, or the root of a piece.
func (d *Drawer) above(e ecs.Entity) ecs.Entity {
	above, _ := d.scene.Hierarchy.Link(e)
	return above
}

// lifeOf returns nil for an entity that did not come from the server.
func (d *Drawer) lifeOf(e ecs.Entity) *life {
	if id := e.ID(); int(id) < len(d.lives) && d.lives[id].entity == e && id != 0 {
		return &d.lives[id]
	}
	return nil
}

// oldest is the last tick whose changes nobody can ask about any more.
func (d *Drawer) oldest() uint64 {
	const lookBack = frame.GraceTicks + maxDelay
	oldest := d.mirror.Tick()
	if d.looksBack {
		oldest -= min(oldest, lookBack)
	}
	if d.Drawing() {
		oldest = min(oldest, uint64(d.view.Tick))
	}
	return oldest
}
