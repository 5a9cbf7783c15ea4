package visibility

import (
	"cmp"
	"math"
	"slices"

	"github.com/sightline/sightline/internal/cache"
	"github.com/sightline/sightline/internal/dense"
)

// This file keeps a large server from waiting on memory. Nothing in it changes an answer.

const fetchStages = 4

func (t *thread) fetch(g *group, stage int) {
	switch {
	case stage == 0:
		cache.FetchAll(g)
	case stage == 1:
		cache.FetchSlice(g.sources)
		cache.FetchSlice(g.members)
		g.view.Fetch()
	case len(g.sources) == 0 || len(g.members) == 0:
	case stage == 2:
		cache.FetchAll(g.members[0])
		cache.Fetch(&t.snap.Places[g.sources[0].top])
		g.sources[0].eye.Fetch()
	default:
		cache.Fetch(g.members[0].player)
		t.scan.FetchNear(&t.index, &g.sources[0].eye)
	}
}

// fetchSighted asks for what resolving a group's changes of sight will read.
func (t *thread) fetchSighted(g *group) {
	for _, at := range cache.Head(g.sighted) {
		cache.Fetch(&t.snap.Nodes[at])
		t.index.Fetch(at)
		if len(g.members) > 0 {
			dense.Fetch(&g.members[0].holds, at)
		}
	}
}

// orderGroups now and then puts neighbours next to each other, in strips, so that they find their blocks in the cache.
func (s *sight) orderGroups() {
	const everyTicks, radiiPerStrip = 64, 6
	if s.snap.Tick%everyTicks != 2 {
		return
	}
	for _, g := range s.groups {
		g.order = [2]float64{}
		if len(g.sources) > 0 {
			place := &s.snap.Places[g.sources[0].top]
			g.order = [2]float64{math.Floor(place.Y / (radiiPerStrip * g.sources[0].Radius)), place.X}
		}
	}
	slices.SortFunc(s.groups, func(a, b *group) int {
		return cmp.Or(cmp.Compare(a.order[0], b.order[0]), cmp.Compare(a.order[1], b.order[1]))
	})
}

// lookAhead is how many turns early a long loop asks for memory.
const lookAhead = 12

// fetchHold asks for the hold of one of a long list of slots, as in a large join.
func (v *Viewer) fetchHold(slots []slot, index int) {
	const long = 1 << 13
	if len(slots) > long {
		dense.Fetch(&v.holds, slots[min(index, len(slots)-1)])
	}
}
