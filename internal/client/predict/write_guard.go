package predict

import (
	arche "github.com/mlange-42/arche/ecs"

	"github.com/sightline/sightline/ecs"
	"github.com/sightline/sightline/internal/client/mirror"
	"github.com/sightline/sightline/internal/dense"
	"github.com/sightline/sightline/internal/layout"
	"github.com/sightline/sightline/internal/scenes"
	"github.com/sightline/sightline/internal/schema"
)

// writeGuard undoes what systems write to the entities that are not predicted, since no rollback would, and perhaps no
// frame. Systems may write through plain arche, so the components are compared with a copy from before they ran.
type writeGuard struct {
	scene   *scenes.Scene
	schema  *schema.Schema
	mirror  *mirror.Mirror
	tracker *tracker

	watcher  layout.Watcher[[]*schema.Column] // a column is nil for a link
	query    arche.Query
	watching bool // the copy has been taken
	// The rest is what the systems changed.
	overwritten []writtenColumn
	moved       dense.Set // ids whose entities left their rows: they may have lost components, gained some, or died
}

type writtenColumn struct {
	id     mirror.LocalID
	column *schema.Column
}

func (g *writeGuard) restart() {
	*g = writeGuard{scene: g.scene, schema: g.schema, mirror: g.mirror, tracker: g.tracker}
}

func (g *writeGuard) noteWrite(e ecs.Entity, column *schema.Column) {
	if id := g.mirror.Entities.Local(e); id != 0 && g.tracker.find(e) == nil {
		g.overwritten = append(g.overwritten, writtenColumn{id, column})
	}
}

// begin comes before the systems run.
func (g *writeGuard) begin() {
	if !g.watching && !g.scene.World.IsLocked() {
		g.scan()
		g.watching = true
	}
}

func (g *writeGuard) scan() {
	g.query = g.scene.Query(arche.All(g.scene.IDs.Replicated), arche.All(g.scene.IDs.Predicted))
	g.watcher.Scan(&g.query, g)
}

// undo waits for a later call if a system has left a query open.
func (g *writeGuard) undo() {
	if !g.watching || g.scene.World.IsLocked() {
		return
	}
	g.scan()
	g.watching = false
	for _, id := range g.moved.Keys() {
		g.putBack(id, nil)
		for _, column := range g.schema.Columns {
			if !column.Stored {
				g.putBack(id, column)
			}
		}
	}
	for _, write := range g.overwritten {
		g.putBack(write.id, write.column)
	}
	g.moved.Clear()
	g.overwritten = g.overwritten[:0]
}

// putBack takes nil for the entity itself and its link.
func (g *writeGuard) putBack(id mirror.LocalID, column *schema.Column) {
	switch e := g.mirror.Entities.Held(id); {
	case g.tracker.find(e) != nil:
	case column == nil:
		g.mirror.Writer.Mend(id)
	case g.scene.Alive(e):
		g.mirror.Writer.RestoreColumn(id, column)
	}
}

// The rest implements layout.Visitor.

type guardedTable = layout.Watched[[]*schema.Column]

func (g *writeGuard) Open(t *guardedTable, q *arche.Query) {
	watch := func(component ecs.ID, column *schema.Column) {
		if q.Has(component) {
			t.Columns, t.Data = append(t.Columns, layout.NewColumn(g.scene.World, component)), append(t.Data, column)
		}
	}
	watch(g.scene.IDs.Parent, nil)
	watch(g.scene.IDs.Piece, nil)
	for _, column := range g.schema.Columns {
		if !column.Stored {
			watch(g.mirror.Writer.Component(column), column)
		}
	}
}

func (g *writeGuard) Left(t *guardedTable, row int) {
	if !g.watching {
		return
	}
	if id := g.mirror.Entities.Local(t.Entities[row]); id != 0 {
		g.moved.Add(id)
	}
}

func (g *writeGuard) Arrived(*guardedTable, int) {}

func (g *writeGuard) Changed(t *guardedTable, column int, rows dense.Bits) {
	if !g.watching {
		return
	}
	for row := range rows.All() {
		g.noteWrite(t.Entities[row], t.Data[column])
	}
}
