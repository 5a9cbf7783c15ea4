package worker

import (
	"errors"
	"fmt"
	"slices"

	"github.com/sightline/sightline"
	"github.com/sightline/sightline/cluster/internal/node"
	"github.com/sightline/sightline/cluster/internal/store"
	"github.com/sightline/sightline/ecs"
	"github.com/sightline/sightline/internal/save"
)

// saves says when a worker may save or load, and gathers the world for an export.
type saves struct {
	node    *node.Node
	regions *regions
	outbox  *outbox
	players *players
	// arrived is set in a persistent world.
	arrived func(ecs.Entity)
	// exports wait for the worker to have the whole world.
	exports []func(*sightline.Save, error)
}

var _ save.Node = stages{}

// CheckAuthority lets only a worker that simulates every entity save the whole world: two workers' shares would be of
// different moments, and could hold one sword twice.
func (s *saves) CheckAuthority(whole bool) error {
	held, all := len(s.regions.Held), len(s.regions.ByNumber)
	switch {
	case held == 0:
		return errors.New("the worker has no region: Setup runs on every node, so use Populate or Do")
	case whole && held < all:
		return fmt.Errorf("the worker has %d of the %d regions, and only one that has all can save the world: use its Export", held, all)
	case whole && s.awaitsSomething():
		return errors.New("some of the world is still on its way to the worker: use its Export")
	}
	return nil
}

// awaitsSomething reports entities that are between two regions, mail for one of the worker's own, or a player whose
// things have yet to be kept for their identity. A save would lack each of those.
func (s *saves) awaitsSomething() bool {
	for id := range s.outbox.queues {
		if e := s.node.World.Find(id); e != nil && e.Own {
			return true
		}
	}
	return !s.players.settled() || slices.ContainsFunc(s.regions.Held, func(r *region) bool { return r.unpopulated || len(r.Parcels) > 0 })
}

// OnArrival keeps one function.
func (s *saves) OnArrival(arrived func(ecs.Entity)) { s.arrived = arrived }

// Export has the other workers give this one their regions, until it has saved the world.
func (s *saves) Export(done func(*sightline.Save, error)) {
	s.exports = append(s.exports, done)
	s.node.Members.Lease.Announce(store.Exporting)
}

// export comes between two ticks.
func (s *saves) export() {
	switch self := s.node.Members.Self; {
	case len(s.exports) == 0:
	case s.node.Members.Alive(self) && s.node.Members.Build(self) != s.node.Members.InForce:
		s.endExports(nil, errors.New("cluster: the worker stands by while those of another build have the world, so it cannot export"))
	case s.arrived == nil, s.CheckAuthority(true) == nil: // a world that is not persistent fails at once
		s.endExports(s.node.Server.SaveWorld())
	}
}

func (s *saves) endExports(save *sightline.Save, err error) {
	exports := s.exports
	s.exports = nil
	s.node.Members.Lease.Announce(store.Serving)
	for _, done := range exports {
		done(save, err)
	}
}
