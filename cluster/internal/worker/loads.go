package worker

import (
	"context"

	"github.com/sightline/sightline/cluster/internal/node"
	"github.com/sightline/sightline/cluster/internal/replica"
	"github.com/sightline/sightline/cluster/internal/store"
	"github.com/sightline/sightline/ecs"
	"github.com/sightline/sightline/internal/engine"
	"github.com/sightline/sightline/spatial"
)

// loadSeconds is the time between two counts of the regions' entities. Moving a region stills it for a few ticks.
const loadSeconds = 10

// loads stores how much each of a worker's regions holds and how far it sees, and widens the band to the longest sight.
type loads struct {
	// Counts is set where regions are shared out by load.
	Counts bool

	engine   *engine.Engine
	index    *replica.Index
	store    *store.Store
	members  *node.Members
	clock    *node.Clock
	regions  *regions
	interest *interest

	sights             map[uint16]float64 // by region
	writing            map[uint16]bool
	countedAt, version uint64
}

func newLoads(n *node.Node, regions *regions, interest *interest) *loads {
	return &loads{
		engine: n.Engine, index: n.World.Index, store: n.Store, members: n.Members, clock: n.Clock,
		regions: regions, interest: interest, sights: map[uint16]float64{}, writing: map[uint16]bool{},
	}
}

// update begins each tick. Only a sight that has grown cannot wait for the next count.
func (ls *loads) update() {
	ls.widenBand()
	ls.measureSights()
	due := ls.clock.Tick >= ls.countedAt+loadSeconds*ls.clock.Second
	if due {
		ls.countedAt = ls.clock.Tick
	}
	for _, r := range ls.regions.Held {
		stored := ls.members.Loads[r.Number]
		now, count, sight := stored, r.Entries.Len(), ls.sights[r.Number]
		if due && ls.Counts && max(count-stored.Entities, stored.Entities-count) > max(emptyWeight, stored.Entities/4) {
			now.Entities = count
		}
		if sight > stored.Sight || due && sight < stored.Sight/2 {
			now.Sight = sight + sight/8 // so that one that grows steadily is not stored in every tick
		}
		if now != stored && !ls.writing[r.Number] {
			ls.write(r.Number, now)
		}
	}
}

// measureSights is for lag compensation, since only that needs ghosts of all that a player could have drawn.
func (ls *loads) measureSights() {
	if ls.engine.Rewinder == nil {
		return
	}
	clear(ls.sights)
	for entity, sight := range engine.Each[ecs.Sight](ls.engine.Scene, ls.engine.Scene.IDs.Sight) {
		if e := ls.index.Of(entity); e != nil && e.Own && spatial.ValidRadius(sight.Radius) {
			ls.sights[e.Region] = max(ls.sights[e.Region], sight.Radius+ls.engine.Sight.Margin+ls.engine.Sight.LookAhead)
		}
	}
}

func (ls *loads) widenBand() {
	if ls.version == ls.members.Version {
		return
	}
	ls.version = ls.members.Version
	var longest float64
	for _, load := range ls.members.Loads {
		longest = max(longest, load.Sight)
	}
	if longest != ls.interest.sight {
		ls.interest.sight, ls.interest.allStale = longest, true
	}
}

func (ls *loads) write(region uint16, load node.Load) {
	ls.writing[region] = true
	ls.store.Tasks.Go(func(ctx context.Context) func() {
		_, _ = ls.store.Values.Put(ctx, node.LoadKey(region), load.Bytes()) // it fails only when the node stops
		return func() { delete(ls.writing, region) }
	})
}
