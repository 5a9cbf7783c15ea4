package worker

import (
	"errors"
	"fmt"
	"slices"

	"github.com/sightline/sightline/ecs"
	"github.com/sightline/sightline/internal/save"
)

var _ save.Node = stages{}

// CheckAuthority lets only a worker that simulates every entity save the whole world: two workers' shares would be of
// different moments, and could hold one sword twice.
func (w stages) CheckAuthority(whole bool) error {
	held, all := len(w.Regions.Held), len(w.Regions.ByNumber)
	switch {
	case held == 0:
		return errors.New("the worker has no region: Setup runs on every node, so use Populate or Do")
	case whole && held < all:
		return fmt.Errorf("the worker has %d of the %d regions, and only one that has all can save the world: stop the others first", held, all)
	case whole && slices.ContainsFunc(w.Regions.Held, func(r *region) bool { return r.unpopulated || len(r.Parcels) > 0 }):
		return errors.New("some of the world is still on its way to the worker: try again in a later tick")
	}
	return nil
}

// OnArrival keeps one function.
func (w stages) OnArrival(arrived func(ecs.Entity)) { w.arrived = arrived }
