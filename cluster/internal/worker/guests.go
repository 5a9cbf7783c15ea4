package worker

import (
	"slices"

	"github.com/sightline/sightline/cluster/internal/node"
	"github.com/sightline/sightline/cluster/internal/replica"
	"github.com/sightline/sightline/systems/audience"
)

// guests are the entities that have just come to this worker from a place outside their new region, as those of a meeting do.
// It may lack the pawns around them, so for a few ticks they keep the members of their Custom audiences.
type guests struct {
	audiences *audience.System
	index     *replica.Index
	interest  *interest
	clock     *node.Clock
	list      []*replica.Entry
}

// receive is told of each entity that has become this worker's.
func (gs *guests) receive(e *replica.Entry) {
	if top := gs.index.Tree.Top(e); top != nil && gs.interest.destination(top) != top.Region {
		e.Guest, gs.list = true, append(gs.list, e)
	}
}

// settle has an entity's rules asked again. Like the game's own mark, that ends its time as a guest.
func (gs *guests) settle(e *replica.Entry) {
	if e.Guest {
		gs.audiences.MarkDirty(e.Entity)
	}
}

// expire comes between ticks.
func (gs *guests) expire() {
	gs.list = slices.DeleteFunc(gs.list, func(e *replica.Entry) bool {
		if e.AssumedAt()+visitTicks <= gs.clock.Tick {
			gs.settle(e)
		}
		return !e.Guest
	})
}
