package worker

import (
	"errors"
	"fmt"
	"slices"

	"github.com/sightline/sightline"
	"github.com/sightline/sightline/cluster/internal/store"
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
		return fmt.Errorf("the worker has %d of the %d regions, and only one that has all can save the world: use its Export", held, all)
	case whole && w.awaitsSomething():
		return errors.New("some of the world is still on its way to the worker: use its Export")
	}
	return nil
}

// awaitsSomething reports entities that are between two regions, mail for one of the worker's own, or a player whose
// things have yet to be kept for their identity. A save would lack each of those.
func (w *Worker) awaitsSomething() bool {
	for id := range w.outbox.queues {
		if e := w.World.Find(id); e != nil && e.Own {
			return true
		}
	}
	return !w.players.settled() || slices.ContainsFunc(w.Regions.Held, func(r *region) bool { return r.unpopulated || len(r.Parcels) > 0 })
}

// OnArrival keeps one function.
func (w stages) OnArrival(arrived func(ecs.Entity)) { w.arrived = arrived }

// Export has the other workers give this one their regions, until it has saved the world.
func (w *Worker) Export(done func(*sightline.Save, error)) {
	w.exports = append(w.exports, done)
	w.Members.Lease.Announce(store.Exporting)
}

// export comes between two ticks.
func (w *Worker) export() {
	switch self := w.Members.Self; {
	case len(w.exports) == 0:
	case w.Members.Alive(self) && w.Members.Build(self) != w.Members.InForce:
		w.endExports(nil, errors.New("cluster: the worker stands by while those of another build have the world, so it cannot export"))
	case w.arrived == nil, (stages{w}).CheckAuthority(true) == nil: // a world that is not persistent fails at once
		w.endExports(w.Server.SaveWorld())
	}
}

func (w *Worker) endExports(save *sightline.Save, err error) {
	exports := w.exports
	w.exports = nil
	w.Members.Lease.Announce(store.Serving)
	for _, done := range exports {
		done(save, err)
	}
}
