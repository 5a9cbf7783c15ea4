package visibility

import (
	"github.com/sightline/sightline/internal/cache"
	"github.com/sightline/sightline/internal/dense"
	"github.com/sightline/sightline/spatial"
)

// A thread has the scratch space in which one goroutine commits its share of the groups.
type thread struct {
	*sight
	judge     *judge
	structure *structure
	memory    *memory
	withheld  *dense.Set

	scan    spatial.Scan
	looking looking
	queue   []slot
	touched []slot
	// Every group's and viewer's lists lie in these.
	sighted, gained, lost []slot
	_                     [64]byte
}

func (t *thread) begin() {
	t.sighted, t.gained, t.lost = dense.Empty(t.sighted), dense.Empty(t.gained), dense.Empty(t.lost)
}

// pairsPerSource weighs a source of sight against a visible pair, as work to share among threads.
const pairsPerSource = 32

func (t *thread) commitGroups(groups []*group, pairs int) {
	stages := 0
	if cache.Outgrown(pairs) {
		stages = fetchStages
	}
	// Each group is resolved one turn after it has looked, by when what it saw change has been fetched.
	var last *group
	cache.Pipeline(groups, stages, t.fetch, func(g *group) {
		t.updateSight(g)
		if stages > 0 {
			t.fetchSighted(g)
		}
		if last != nil {
			t.resolveGroup(last)
		}
		last = g
	})
	if last != nil {
		t.resolveGroup(last)
	}
}

func (t *thread) resolveGroup(g *group) {
	for _, v := range g.members {
		if v.spectator != nil {
			continue
		}
		t.queue = append(t.queue[:0], t.structure.forAll...)
		if v.rescan {
			t.queue = append(append(t.queue, t.structure.publicTops.Keys()...), t.structure.teamTops.Keys()...)
			t.queueAllInSight(g)
		} else {
			t.queue = append(t.queue, g.sighted...)
		}
		dense.Reserve(&v.holds, v.holds.Len()+len(g.sighted))
		t.resolve(v)
	}
}

func (t *thread) resolveSpectators(spectators []*Viewer) {
	for _, v := range spectators {
		t.queue = append(t.queue[:0], t.snap.Died...)
		for _, followed := range v.spectator.followed {
			t.queue = append(append(t.queue, followed.Gained...), followed.Lost...)
			if v.rescan {
				t.queue = followed.AppendHeld(t.queue)
			}
		}
		if v.spectator.All {
			t.queue = append(t.queue, t.snap.Born...)
			for at := 1; at < len(t.snap.Nodes) && v.rescan; at++ {
				t.queue = append(t.queue, slot(at))
			}
		}
		t.resolve(v)
	}
}
