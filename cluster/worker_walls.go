package cluster

import (
	"fmt"
	"maps"
	"slices"

	"github.com/sightline/sightline/spatial"
)

// wallKeeper follows the walls that the game raises and removes. Every node starts with those of Setup. A wall belongs
// to the region of its middle, whose worker announces its raising or removal to the gateways and stores that in checkpoints.
//
// A game may have several workers raise the same wall, each from its own copy of a door. So a wall from another worker
// or a checkpoint is kept only until this worker's game raises an equal one, which the game can then remove.
type wallKeeper struct {
	fixed     []fixedWall
	lastFixed spatial.WallID
	// raised are the game's on this worker, with the tick from which each counts as lasting. lowered has when some went.
	raised, lowered map[spatial.Wall]uint64
	kept            map[spatial.Wall]spatial.WallID
	// These are versions of the walls.
	surveyed, announced uint64
	removed             map[uint16][]spatial.Wall // of the fixed, by region
}

type fixedWall struct {
	id spatial.WallID
	spatial.Wall
}

func (k *wallKeeper) initWalls(walls *spatial.Walls) {
	k.lowered, k.kept = map[spatial.Wall]uint64{}, map[spatial.Wall]spatial.WallID{}
	for id, wall := range walls.All() {
		k.fixed, k.lastFixed = append(k.fixed, fixedWall{id, wall}), id
	}
}

func (g *Grid) ofWall(wall spatial.Wall) uint16 {
	return g.at(spatial.Point{X: (wall.From.X + wall.To.X) / 2, Y: (wall.From.Y + wall.To.Y) / 2})
}

// surveyWalls finds what the game has done to the walls. New ones count as lasting from a tick: one that a system moves
// in every tick must not be stored, since the region's next worker would never raise its equal.
func (w *worker) surveyWalls(lastingFrom uint64) {
	walls := w.inner.Walls
	if walls.Version() == w.surveyed {
		return
	}
	raised, kept, standing := map[spatial.Wall]uint64{}, map[spatial.Wall]spatial.WallID{}, map[spatial.WallID]bool{}
	for id, wall := range walls.All() {
		if id <= w.lastFixed {
			standing[id] = true
		} else if w.kept[wall] == id {
			kept[wall] = id
		} else if since, known := w.raised[wall]; known {
			raised[wall] = since
		} else {
			raised[wall] = lastingFrom
			w.mailWall(wallBody{Wall: wall, Raised: true})
		}
	}
	for wall := range w.raised {
		if _, stands := raised[wall]; !stands {
			w.lowered[wall] = w.tick
			w.mailWall(wallBody{Wall: wall})
		}
	}
	w.raised, w.kept = raised, kept
	for wall := range kept {
		if _, equalled := raised[wall]; equalled {
			w.dropKeptWall(wall)
		}
	}
	w.surveyFixedWalls(standing)
	w.surveyed = walls.Version()
}

func (w *worker) surveyFixedWalls(standing map[spatial.WallID]bool) {
	removed := map[uint16][]spatial.Wall{}
	for _, f := range w.fixed {
		if !standing[f.id] {
			region := w.config.Grid.ofWall(f.Wall)
			removed[region] = append(removed[region], f.Wall)
		}
	}
	for _, region := range slices.Sorted(maps.Keys(removed)) {
		if walls := removed[region]; len(walls) > len(w.removed[region]) {
			w.mailWall(wallBody{Wall: walls[0], Removed: walls})
		}
	}
	w.removed = removed
}

// removeFixedWalls counts those that are gone already, so that of two equal walls one stands however often it is told.
func (w *worker) removeFixedWalls(walls []spatial.Wall) {
	if len(walls) == 0 {
		return
	}
	owed, standing := map[spatial.Wall]int{}, map[spatial.WallID]bool{}
	for _, wall := range walls {
		owed[wall]++
	}
	for id := range w.inner.Walls.All() {
		standing[id] = true
	}
	for _, f := range w.fixed {
		if !standing[f.id] {
			owed[f.Wall]--
		}
	}
	for _, f := range w.fixed {
		if owed[f.Wall] > 0 && w.inner.Walls.Remove(f.id) {
			owed[f.Wall]--
		}
	}
}

func (w *worker) mailWall(body wallBody) {
	if region := w.config.Grid.ofWall(body.Wall); !w.holds(region) {
		w.route(letter{kind: wallLetter, region: region, tick: w.tick, body: seal(&w.node, body)})
	}
}

// takeWall passes over one that this worker has just removed, since its sender's ghosts are behind.
func (w *worker) takeWall(body wallBody) {
	if tick, lowered := w.lowered[body.Wall]; len(body.Removed) > 0 {
		w.removeFixedWalls(body.Removed)
	} else if !body.Raised {
		w.dropKeptWall(body.Wall)
	} else if !lowered || tick+w.second < w.tick {
		w.keepWall(body.Wall)
	}
}

func (w *worker) keepWall(wall spatial.Wall) {
	if _, raised := w.raised[wall]; raised || w.kept[wall] != 0 {
		return
	}
	if id, err := w.inner.Walls.Add(wall); err != nil {
		w.report(fmt.Errorf("a wall from another worker: %w", err))
	} else {
		w.kept[wall] = id
	}
}

func (w *worker) dropKeptWall(wall spatial.Wall) {
	w.inner.Walls.Remove(w.kept[wall])
	delete(w.kept, wall)
}

func (w *worker) dropKeptWalls(r *region) {
	for wall := range w.kept {
		if w.config.Grid.ofWall(wall) == r.number {
			w.dropKeptWall(wall)
		}
	}
}

func (w *worker) sweepWalls() {
	maps.DeleteFunc(w.lowered, func(_ spatial.Wall, tick uint64) bool { return tick+w.second < w.tick })
}

// lastingWalls counts a new one that stands for one of Setup's, or a door that has just shut would be stored as open.
func (w *worker) lastingWalls(r *region) []spatial.Wall {
	return slices.DeleteFunc(slices.Clone(r.walls), func(wall spatial.Wall) bool {
		return w.raised[wall] > w.tick && !slices.Contains(w.removed[r.number], wall)
	})
}

// announce follows a survey. It sends the news of each region that is new to this worker, or whose walls have changed.
func (w *worker) announce() {
	if w.announced == w.surveyed && !slices.ContainsFunc(w.held, func(r *region) bool { return r.news == nil }) {
		return
	}
	w.announced = w.surveyed
	added := map[uint16][]spatial.Wall{}
	for id, wall := range w.inner.Walls.All() {
		if region := w.config.Grid.ofWall(wall); id > w.lastFixed {
			added[region] = append(added[region], wall)
		}
	}
	for _, r := range w.held {
		r.walls = added[r.number]
		data := (&letter{kind: newsLetter, body: seal(&w.node, newsBody{r.number, r.claim, r.walls, w.removed[r.number]})}).bytes()
		for _, p := range w.inOrder {
			if r.news == nil || p.Gateway && !slices.Equal(data, r.news) {
				p.Post(data)
			}
		}
		r.news = data
	}
}
