package predict

import (
	"reflect"

	"github.com/sightline/sightline/ecs"
	"github.com/sightline/sightline/internal/dense"
	"github.com/sightline/sightline/internal/schema"
	"github.com/sightline/sightline/systems/replication"
)

// loans are the server's values that systems have had in their hands, on entities that are not predicted. No rollback
// and perhaps no frame would undo a write to one, so each is put back when the systems have run.
type loans struct {
	lent        []lentColumn // by column
	lentColumns dense.Set
}

type lentColumn struct {
	ids dense.Set
	all bool
}

func (p *Predictor) watchStores() {
	for _, column := range p.schema.Columns {
		if column.Stored {
			p.scene.Values(column.Type).Observe(func(e ecs.Entity) { p.Lend(e, column.Type) })
		}
	}
}

// Lend is told of each component that the game may write to.
func (p *Predictor) Lend(e ecs.Entity, component reflect.Type) {
	if !p.simulating || p.find(e) != nil {
		return
	}
	if id, column := p.mirror.Local(e), p.schema.Column(component); id != 0 && column != nil {
		p.lentOf(column).ids.Add(id)
	}
}

// LendAll is Lend for every entity.
func (p *Predictor) LendAll(component reflect.Type) {
	if column := p.schema.Column(component); p.simulating && column != nil {
		p.lentOf(column).all = true
	}
}

func (p *Predictor) lentOf(column *schema.Column) *lentColumn {
	p.lentColumns.Add(uint32(column.Index))
	return dense.Reach(&p.lent, uint32(column.Index))
}

// recall waits for a later call if a system has left a query open.
func (p *Predictor) recall() {
	if p.scene.World.IsLocked() {
		return
	}
	for _, index := range p.lentColumns.Keys() {
		lent, column := &p.lent[index], p.schema.Columns[index]
		for _, id := range lent.ids.Keys() {
			p.putBack(id, column)
		}
		for id := replication.LocalID(1); lent.all && int(id) < p.mirror.Len(); id++ {
			if p.mirror.Has(id, column) {
				p.putBack(id, column)
			}
		}
		lent.ids.Clear()
		lent.all = false
	}
	p.lentColumns.Clear()
}

func (p *Predictor) putBack(id replication.LocalID, column *schema.Column) {
	if e := p.mirror.Held(id); p.scene.Alive(e) && p.find(e) == nil {
		p.mirror.RestoreColumn(id, column)
	}
}
