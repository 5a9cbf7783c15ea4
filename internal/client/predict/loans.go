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

// loans are the server's values on the entities that are not predicted, while systems run. No rollback and perhaps no
// frame would undo a write to one, so each is put back afterwards. Systems may write through plain arche, so the
// components are compared with a copy from before they ran.
type loans struct {
	scene   *scenes.Scene
	schema  *schema.Schema
	mirror  *mirror.Mirror
	tracker *tracker

	watcher layout.Watcher[[]*schema.Column] // a column is nil for a link
	query   arche.Query
	lending bool // the copy has been taken
	// The rest is what the systems changed.
	overwritten []writtenColumn
	moved       dense.Set // ids whose entities left their rows: they may have lost components, gained some, or died
}

type writtenColumn struct {
	id     mirror.LocalID
	column *schema.Column
}

func (l *loans) restart() {
	*l = loans{scene: l.scene, schema: l.schema, mirror: l.mirror, tracker: l.tracker}
}

func (l *loans) noteWrite(e ecs.Entity, column *schema.Column) {
	if id := l.mirror.Entities.Local(e); id != 0 && l.tracker.find(e) == nil {
		l.overwritten = append(l.overwritten, writtenColumn{id, column})
	}
}

// lend comes before the systems run.
func (l *loans) lend() {
	if !l.lending && !l.scene.World.IsLocked() {
		l.scan()
		l.lending = true
	}
}

func (l *loans) scan() {
	l.query = l.scene.Query(arche.All(l.scene.IDs.Replicated), arche.All(l.scene.IDs.Predicted))
	l.watcher.Scan(&l.query, l)
}

// recall waits for a later call if a system has left a query open.
func (l *loans) recall() {
	if !l.lending || l.scene.World.IsLocked() {
		return
	}
	l.scan()
	l.lending = false
	for _, id := range l.moved.Keys() {
		l.putBack(id, nil)
		for _, column := range l.schema.Columns {
			if !column.Stored {
				l.putBack(id, column)
			}
		}
	}
	for _, write := range l.overwritten {
		l.putBack(write.id, write.column)
	}
	l.moved.Clear()
	l.overwritten = l.overwritten[:0]
}

// putBack takes nil for the entity itself and its link.
func (l *loans) putBack(id mirror.LocalID, column *schema.Column) {
	switch e := l.mirror.Entities.Held(id); {
	case l.tracker.find(e) != nil:
	case column == nil:
		l.mirror.Writer.Mend(id)
	case l.scene.Alive(e):
		l.mirror.Writer.RestoreColumn(id, column)
	}
}

// The rest implements layout.Visitor.

type loanTable = layout.Watched[[]*schema.Column]

func (l *loans) Open(t *loanTable, q *arche.Query) {
	watch := func(component ecs.ID, column *schema.Column) {
		if q.Has(component) {
			t.Columns, t.Data = append(t.Columns, layout.NewColumn(l.scene.World, component)), append(t.Data, column)
		}
	}
	watch(l.scene.IDs.Parent, nil)
	watch(l.scene.IDs.Piece, nil)
	for _, column := range l.schema.Columns {
		if !column.Stored {
			watch(l.mirror.Writer.Component(column), column)
		}
	}
}

func (l *loans) Left(t *loanTable, row int) {
	if !l.lending {
		return
	}
	if id := l.mirror.Entities.Local(t.Entities[row]); id != 0 {
		l.moved.Add(id)
	}
}

func (l *loans) Arrived(*loanTable, int) {}

func (l *loans) Changed(t *loanTable, column int, rows dense.Bits) {
	if !l.lending {
		return
	}
	for row := range rows.All() {
		l.noteWrite(t.Entities[row], t.Data[column])
	}
}
