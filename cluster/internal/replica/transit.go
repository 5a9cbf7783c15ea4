package replica

import "github.com/sightline/sightline/ecs"

// Simulates reports an entity that is this node's own, or that is between two workers. It changes nothing.
func (x *Index) Simulates(entity ecs.Entity) (own, leaving bool) {
	e := x.at(entity)
	return e != nil && e.Own, e != nil && !e.Own && e.inTransit
}
