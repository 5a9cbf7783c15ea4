package worker

import (
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/sightline/sightline/cluster/internal/grid"
	"github.com/sightline/sightline/cluster/internal/letter"
	"github.com/sightline/sightline/cluster/internal/node"
	"github.com/sightline/sightline/spatial"
)

// walls follows those that the game raises and removes. Every node starts with those of Setup, the fixed ones. A wall belongs
// to the region of its middle, whose worker announces its raising or removal to the gateways and stores that in checkpoints.
//
// A game may have several workers raise the same wall, each from its own copy of a door. So a wall from another worker
// or a checkpoint is kept only until this worker's game raises an equal one, which the game can then remove.
type walls struct {
	standing *spatial.Walls
	grid     *grid.Grid
	clock    *node.Clock

	fixed     []fixedWall
	lastFixed spatial.WallID
	// raised are the game's on this worker, with the tick from which each counts as lasting. lowered has when some went.
	raised, lowered map[spatial.Wall]uint64
	kept            map[spatial.Wall]spatial.WallID
	removed         map[uint16][]spatial.Wall // of the fixed, by region
	// surveyed is a version of the standing walls.
	surveyed uint64
}

type fixedWall struct {
	id spatial.WallID
	spatial.Wall
}

func newWalls(standing *spatial.Walls, g *grid.Grid, clock *node.Clock) *walls {
	return &walls{standing: standing, grid: g, clock: clock, lowered: map[spatial.Wall]uint64{}, kept: map[spatial.Wall]spatial.WallID{}}
}

// fix takes the walls that now stand for Setup's.
func (ws *walls) fix() {
	for id, wall := range ws.standing.All() {
		ws.fixed, ws.lastFixed = append(ws.fixed, fixedWall{id, wall}), id
	}
}

// survey returns what the game has done to the walls. New ones count as lasting from a tick: one that a system moves
// in every tick must not be stored, since the region's next worker would never raise its equal.
func (ws *walls) survey(lastingFrom uint64) (changes []letter.WallBody) {
	if ws.standing.Version() == ws.surveyed {
		return nil
	}
	raised, kept := map[spatial.Wall]uint64{}, map[spatial.Wall]spatial.WallID{}
	for id, wall := range ws.standing.All() {
		switch since, known := ws.raised[wall]; {
		case id <= ws.lastFixed:
		case ws.kept[wall] == id:
			kept[wall] = id
		case known:
			raised[wall] = since
		default:
			raised[wall], changes = lastingFrom, append(changes, letter.WallBody{Wall: wall, Raised: true})
		}
	}
	for wall := range ws.raised {
		if _, stands := raised[wall]; !stands {
			ws.lowered[wall], changes = ws.clock.Tick, append(changes, letter.WallBody{Wall: wall})
		}
	}
	ws.raised, ws.kept = raised, kept
	for wall := range kept {
		if _, equalled := raised[wall]; equalled {
			ws.drop(wall)
		}
	}
	removed := map[uint16][]spatial.Wall{}
	for _, wall := range ws.fixedThatAreGone() {
		region := ws.grid.OfWall(wall)
		removed[region] = append(removed[region], wall)
	}
	for _, region := range slices.Sorted(maps.Keys(removed)) {
		if gone := removed[region]; len(gone) > len(ws.removed[region]) {
			changes = append(changes, letter.WallBody{Wall: gone[0], Removed: gone})
		}
	}
	ws.removed, ws.surveyed = removed, ws.standing.Version()
	return changes
}

func (ws *walls) fixedThatAreGone() (gone []spatial.Wall) {
	standing := map[spatial.WallID]bool{}
	for id := range ws.standing.All() {
		standing[id] = true
	}
	for _, f := range ws.fixed {
		if !standing[f.id] {
			gone = append(gone, f.Wall)
		}
	}
	return gone
}

// removeFixed counts those that are gone already, so that of two equal walls one stands however often it is told.
func (ws *walls) removeFixed(list []spatial.Wall) {
	if len(list) == 0 {
		return
	}
	owed := map[spatial.Wall]int{}
	for _, wall := range list {
		owed[wall]++
	}
	for _, wall := range ws.fixedThatAreGone() {
		owed[wall]--
	}
	for _, f := range ws.fixed {
		if owed[f.Wall] > 0 && ws.standing.Remove(f.id) {
			owed[f.Wall]--
		}
	}
}

// take passes over a wall that this worker has just removed, since its sender's ghosts are behind.
func (ws *walls) take(change letter.WallBody) error {
	switch tick, lowered := ws.lowered[change.Wall]; {
	case len(change.Removed) > 0:
		ws.removeFixed(change.Removed)
	case !change.Raised:
		ws.drop(change.Wall)
	case !lowered || tick+ws.clock.Second < ws.clock.Tick:
		return ws.keep(change.Wall)
	}
	return nil
}

// restore takes a checkpoint's.
func (ws *walls) restore(raised, removed []spatial.Wall) (err error) {
	ws.removeFixed(removed)
	for _, wall := range raised {
		err = errors.Join(err, ws.keep(wall))
	}
	return err
}

func (ws *walls) keep(wall spatial.Wall) error {
	if _, raised := ws.raised[wall]; raised || ws.kept[wall] != 0 {
		return nil
	}
	id, err := ws.standing.Add(wall)
	if err != nil {
		return fmt.Errorf("a wall from another worker: %w", err)
	}
	ws.kept[wall] = id
	return nil
}

func (ws *walls) drop(wall spatial.Wall) {
	ws.standing.Remove(ws.kept[wall])
	delete(ws.kept, wall)
}

func (ws *walls) dropRegion(region uint16) {
	for wall := range ws.kept {
		if ws.grid.OfWall(wall) == region {
			ws.drop(wall)
		}
	}
}

func (ws *walls) sweep() {
	maps.DeleteFunc(ws.lowered, func(_ spatial.Wall, tick uint64) bool { return tick+ws.clock.Second < ws.clock.Tick })
}

// added lists, by region, the standing walls that are not Setup's.
func (ws *walls) added() map[uint16][]spatial.Wall {
	added := map[uint16][]spatial.Wall{}
	for id, wall := range ws.standing.All() {
		if region := ws.grid.OfWall(wall); id > ws.lastFixed {
			added[region] = append(added[region], wall)
		}
	}
	return added
}

// lasting picks the added walls to store. A new one that stands for one of Setup's counts, or a door that has just shut
// would be stored as open.
func (ws *walls) lasting(region uint16, added []spatial.Wall) []spatial.Wall {
	return slices.DeleteFunc(slices.Clone(added), func(wall spatial.Wall) bool {
		return ws.raised[wall] > ws.clock.Tick && !slices.Contains(ws.removed[region], wall)
	})
}
