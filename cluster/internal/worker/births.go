package worker

import (
	"cmp"
	"errors"

	"github.com/sightline/sightline/cluster/internal/grid"
	"github.com/sightline/sightline/cluster/internal/node"
	"github.com/sightline/sightline/cluster/internal/replica"
	"github.com/sightline/sightline/internal/engine"
)

// ids names entities and acquisitions. An id has a tick, then a region that its worker held, and then a count within the tick.
type ids struct {
	regions *regions
	clock   *node.Clock
	// last counts them, and never falls behind the tick.
	last uint64
}

const countBits = 16

func (ids *ids) next() uint64 {
	ids.last = max(ids.last+1, ids.clock.Tick<<countBits)
	if len(ids.regions.Held) == 0 {
		return ids.last // the entity is about to be refused
	}
	return (ids.last>>countBits<<grid.RegionBits|uint64(ids.regions.Held[0].Number))<<countBits | ids.last&(1<<countBits-1)
}

func (ids *ids) skipTo(serial uint64) { ids.last = max(ids.last, serial) }

func tickOf(id uint64) uint64 { return id >> (grid.RegionBits + countBits) }

// births gives new entities their regions.
type births struct {
	engine    *engine.Engine
	index     *replica.Index
	publisher *replica.Publisher
	regions   *regions
	grid      *grid.Grid
}

// place puts the newborn in the region that is being populated, if one is.
func (b *births) place(populated *region) {
	scene := b.engine.Scene
	b.index.Identify()
	for _, e := range b.index.Newborn {
		if !scene.IsReplicated(e.Entity) {
			continue
		}
		if len(b.regions.Held) == 0 {
			b.engine.Misuse(errors.New("cluster: an entity was spawned on a worker that has no region"))
			scene.Spawner.Despawn(e.Entity)
			continue
		}
		r := populated
		if r == nil {
			r = cmp.Or(b.regionOf(e), b.regions.Held[0]) // from which it is handed over
		} else if at, placed := b.index.Tree.OwnPlace(e.Entity); placed {
			e.Misplaced = b.grid.At(at) != r.Number
		}
		e.Region, e.Epoch = r.Number, r.claim
		r.Entries.Add(e)
		b.publisher.Readdress(e)
		b.publisher.Unlogged.Add(e)
	}
	b.index.Newborn = b.index.Newborn[:0]
}

// regionOf returns that of an entity's top, or else of its place, if that is this worker's.
func (b *births) regionOf(e *replica.Entry) *region {
	if top := b.index.Tree.Top(e); top != nil && top.Region != replica.NoRegion {
		return b.regions.find(top.Region)
	} else if at, placed := b.index.Tree.Place(e.Entity); placed {
		return b.regions.find(b.grid.At(at))
	}
	return nil
}
