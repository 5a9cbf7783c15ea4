package predict

import (
	arche "github.com/mlange-42/arche/ecs"

	"github.com/sightline/sightline/ecs"
	"github.com/sightline/sightline/internal/client/mirror"
	"github.com/sightline/sightline/internal/dense"
	"github.com/sightline/sightline/internal/layout"
	"github.com/sightline/sightline/internal/schema"
)

// loans are the server's values on the entities that are not predicted, while systems run. No rollback and perhaps no
// frame would undo a write to one, so each is put back afterwards. Systems may write through plain arche, so the
// components are compared with a copy from before they ran.
type loans struct {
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

func (p *Predictor) watchStores() {
	for _, column := range p.schema.Columns {
		if column.Stored {
			p.scene.Values(column.Type).Observe(func(e ecs.Entity) {
				if p.simulating {
					p.noteWrite(e, column)
				}
			})
		}
	}
}

func (p *Predictor) noteWrite(e ecs.Entity, column *schema.Column) {
	if id := p.mirror.Local(e); id != 0 && p.find(e) == nil {
		p.overwritten = append(p.overwritten, writtenColumn{id, column})
	}
}

// lend comes before the systems run.
func (p *Predictor) lend() {
	if !p.lending && !p.scene.World.IsLocked() {
		p.scanLoans()
		p.lending = true
	}
}

func (p *Predictor) scanLoans() {
	p.query = p.scene.Query(arche.All(p.scene.IDs.Replicated), arche.All(p.scene.IDs.Predicted))
	p.watcher.Scan(&p.query, (*loanVisitor)(p))
}

// recall waits for a later call if a system has left a query open.
func (p *Predictor) recall() {
	if !p.lending || p.scene.World.IsLocked() {
		return
	}
	p.scanLoans()
	p.lending = false
	for _, id := range p.moved.Keys() {
		p.putBack(id, nil)
		for _, column := range p.schema.Columns {
			if !column.Stored {
				p.putBack(id, column)
			}
		}
	}
	for _, write := range p.overwritten {
		p.putBack(write.id, write.column)
	}
	p.moved.Clear()
	p.overwritten = p.overwritten[:0]
}

// putBack takes nil for the entity itself and its link.
func (p *Predictor) putBack(id mirror.LocalID, column *schema.Column) {
	switch e := p.mirror.Held(id); {
	case p.find(e) != nil:
	case column == nil:
		p.mirror.Mend(id)
	case p.scene.Alive(e):
		p.mirror.RestoreColumn(id, column)
	}
}

type (
	loanVisitor Predictor
	loanTable   = layout.Watched[[]*schema.Column]
)

func (v *loanVisitor) Open(t *loanTable, q *arche.Query) {
	watch := func(component ecs.ID, column *schema.Column) {
		if q.Has(component) {
			info, _ := arche.ComponentInfo(v.scene.World, component)
			watched := layout.Column{ID: component}
			watched.Size = int(info.Type.Size())
			t.Columns, t.Data = append(t.Columns, watched), append(t.Data, column)
		}
	}
	watch(v.scene.IDs.Parent, nil)
	watch(v.scene.IDs.Piece, nil)
	for _, column := range v.schema.Columns {
		if !column.Stored {
			watch(v.mirror.Component(column), column)
		}
	}
}

func (v *loanVisitor) Left(t *loanTable, row int) {
	if !v.lending {
		return
	}
	if id := v.mirror.Local(t.Entities[row]); id != 0 {
		v.moved.Add(id)
	}
}

func (v *loanVisitor) Arrived(*loanTable, int) {}

func (v *loanVisitor) Changed(t *loanTable, column int, rows dense.Bits) {
	if !v.lending {
		return
	}
	for row := range rows.All() {
		(*Predictor)(v).noteWrite(t.Entities[row], t.Data[column])
	}
}
