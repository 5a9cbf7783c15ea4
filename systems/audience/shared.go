package audience

import (
	"github.com/sightline/sightline/ecs"
	"github.com/sightline/sightline/internal/schema"
)

// Shared passes the members of Custom audiences between the nodes of a cluster. Games do not use it.
type Shared interface {
	// Given returns the members, ascending, if another node evaluates this entity's audiences.
	Given(e ecs.Entity, column *schema.Column) (members []ecs.PlayerID, given bool)
	// Marked is told of an entity whose audiences are to be evaluated again.
	Marked(e ecs.Entity)
	// Evaluated is told the members that the rule has admitted. It must copy them.
	Evaluated(e ecs.Entity, column *schema.Column, members []ecs.PlayerID)
}

// given fills in the admitted, unless the rule must be asked.
func (s *System) given(c *custom, e ecs.Entity) bool {
	if s.Shared == nil {
		return false
	}
	members, given := s.Shared.Given(e, c.column)
	c.admitted = append(c.admitted[:0], members...)
	return given
}
