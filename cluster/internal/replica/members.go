package replica

import (
	"github.com/sightline/sightline/cluster/internal/exact"
	"github.com/sightline/sightline/ecs"
	"github.com/sightline/sightline/internal/schema"
)

// circles is a World as audiences see it. The members travel in the same record as the value, so no node can have a
// newer value than list.
type circles World

func (c *circles) Given(entity ecs.Entity, column *schema.Column) ([]ecs.PlayerID, bool) {
	e := c.at(entity)
	if e == nil || e.Own {
		return nil, e == nil
	}
	return (*World)(c).membersOf(e, column), true
}

func (w *World) membersOf(e *Entry, column *schema.Column) []ecs.PlayerID {
	data, found := e.get(w.members[column].Index)
	if !found {
		return nil
	}
	members, err := exact.Unmarshal[[]ecs.PlayerID](data, nil)
	if err != nil {
		return nil
	}
	return members
}

func (c *circles) Evaluated(entity ecs.Entity, column *schema.Column, members []ecs.PlayerID) {
	c.scratch = exact.Marshal(c.scratch[:0], &members, nil)
	(*World)(c).record(c.at(entity), c.members[column], c.scratch, len(members) > 0)
}
