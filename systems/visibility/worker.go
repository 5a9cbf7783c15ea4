package visibility

import (
	"github.com/sightline/sightline/internal/cache"
	"github.com/sightline/sightline/internal/dense"
	"github.com/sightline/sightline/spatial"
)

// worker is one thread's scratch space.
type worker struct {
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

func (w *worker) begin() {
	w.sighted, w.gained, w.lost = dense.Empty(w.sighted), dense.Empty(w.gained), dense.Empty(w.lost)
}

// pairsPerSource weighs a source of sight against a visible pair, as work to share among threads.
const pairsPerSource = 32

func (w *worker) commitGroups(groups []*group, pairs int) {
	stages := 0
	if cache.Outgrown(pairs) {
		stages = fetchStages
	}
	// Each group is resolved one turn after it has looked, by when what it saw change has been fetched.
	var last *group
	cache.Pipeline(groups, stages, w.fetch, func(g *group) {
		w.updateSight(g)
		if stages > 0 {
			w.fetchSighted(g)
		}
		if last != nil {
			w.resolveGroup(last)
		}
		last = g
	})
	if last != nil {
		w.resolveGroup(last)
	}
}

func (w *worker) resolveGroup(g *group) {
	for _, v := range g.members {
		if v.spectator != nil {
			continue
		}
		w.queue = append(w.queue[:0], w.structure.forAll...)
		if v.rescan {
			w.queue = append(append(w.queue, w.structure.publicTops.Keys()...), w.structure.teamTops.Keys()...)
			w.queueAllInSight(g)
		} else {
			w.queue = append(w.queue, g.sighted...)
		}
		dense.Reserve(&v.holds, v.holds.Len()+len(g.sighted))
		w.resolve(v)
	}
}

func (w *worker) resolveSpectators(spectators []*Viewer) {
	for _, v := range spectators {
		w.queue = append(w.queue[:0], w.snap.Died...)
		for _, followed := range v.spectator.followed {
			w.queue = append(append(w.queue, followed.Gained...), followed.Lost...)
			if v.rescan {
				w.queue = followed.AppendHeld(w.queue)
			}
		}
		if v.spectator.All {
			w.queue = append(w.queue, w.snap.Born...)
			for at := 1; at < len(w.snap.Nodes) && v.rescan; at++ {
				w.queue = append(w.queue, slot(at))
			}
		}
		w.resolve(v)
	}
}
