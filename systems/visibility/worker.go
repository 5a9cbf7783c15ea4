package visibility

import (
	"github.com/sightline/sightline/internal/cache"
	"github.com/sightline/sightline/internal/dense"
	"github.com/sightline/sightline/spatial"
)

// worker is one thread's scratch space.
type worker struct {
	*System
	scan    spatial.Scan
	looking looking
	queue   []slot
	touched []slot
	// Every group's and viewer's lists lie in these.
	sighted, gained, lost []slot
	_                     [64]byte
}

func (w *worker) init(s *System) {
	w.System = s
	w.looking.init(s)
}

func (w *worker) begin() {
	w.sighted, w.gained, w.lost = dense.Empty(w.sighted), dense.Empty(w.gained), dense.Empty(w.lost)
}

func (s *System) resolveAll() {
	s.orderGroups()
	for i := range s.workers {
		s.workers[i].begin()
	}
	work := s.pairs + len(s.snap.Born) + s.sources.Len()*pairsPerSource
	if s.options.Test != nil {
		work = 0 // the game's code runs on the goroutine that called Tick
	}
	s.pool.Run(len(s.groups), work, s.commitBatch)
	s.resolveSpectators()
	for i := range s.workers {
		s.pairs += len(s.workers[i].gained) - len(s.workers[i].lost)
	}
}

// pairsPerSource weighs a source of sight against a visible pair, as work to share among threads.
const pairsPerSource = 32

func (w *worker) commitGroups(groups []*group) {
	stages := 0
	if cache.Outgrown(w.pairs) {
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
		w.queue = append(w.queue[:0], w.forAll...)
		if v.rescan {
			w.queue = append(append(w.queue, w.publicTops.Keys()...), w.teamTops.Keys()...)
			w.queueAllInSight(g)
		} else {
			w.queue = append(w.queue, g.sighted...)
		}
		dense.Reserve(&v.holds, v.holds.Len()+len(g.sighted))
		w.resolve(v)
	}
}
