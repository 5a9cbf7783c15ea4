package spatial

import (
	"errors"
	"fmt"
	"iter"
	"maps"
	"math"
	"slices"

	"github.com/sightline/sightline/internal/shadow"
)

// Wall blocks the lines that cross or touch it. It has no thickness.
type Wall struct {
	// From and To are its ends on the ground. Their heights are ignored.
	From, To Point
	Layer    Layer
	// Bottom and Top are the heights between which it blocks, both included. If both are 0 it blocks at every height.
	Bottom, Top float64
}

// WallID names a wall. Ids count up from 1 and are never reused.
type WallID uint64

// maxWallCoordinate keeps products of four coordinates finite.
const maxWallCoordinate = 1e30

// ErrInvalidWall is wrapped by every error from Walls.Add.
var ErrInvalidWall = errors.New("invalid wall")

func (w Wall) validate() error {
	var fault string
	switch largest := max(math.Abs(w.From.X), math.Abs(w.From.Y), math.Abs(w.To.X), math.Abs(w.To.Y)); {
	case !(Point{largest, w.Bottom, w.Top}).Finite():
		fault = "a coordinate or height is not finite"
	case largest > maxWallCoordinate:
		fault = fmt.Sprintf("a coordinate is beyond %g", maxWallCoordinate)
	case ground(w.From) == ground(w.To):
		fault = "it has zero length"
	case w.Top < w.Bottom:
		fault = fmt.Sprintf("its top %g is below its bottom %g", w.Top, w.Bottom)
	default:
		return nil
	}
	return fmt.Errorf("%w from (%g, %g) to (%g, %g) on layer %d: %s",
		ErrInvalidWall, w.From.X, w.From.Y, w.To.X, w.To.Y, w.Layer, fault)
}

// Walls is a set of walls that may change while the game runs. The zero value is empty and ready for use.
// Any number of goroutines may read it, directly or through their Shades, while none calls Add or Remove.
type Walls struct {
	layers  map[Layer]*shadow.Walls
	byID    map[WallID]storedWall
	lastID  WallID
	changes uint64
}

type storedWall struct {
	wall Wall
	slot shadow.Slot
}

// Add stores a wall. It refuses one that has no length, is not finite, or has its top below its bottom.
func (w *Walls) Add(wall Wall) (WallID, error) {
	if err := wall.validate(); err != nil {
		return 0, err
	}
	if w.byID == nil {
		w.layers, w.byID = map[Layer]*shadow.Walls{}, map[WallID]storedWall{}
	}
	if w.layers[wall.Layer] == nil {
		w.layers[wall.Layer] = shadow.NewWalls()
	}
	w.lastID++
	w.changes++
	slot := w.layers[wall.Layer].Add(uint64(w.lastID), shadow.Point(wall.From), shadow.Point(wall.To), wall.Bottom, wall.Top)
	w.byID[w.lastID] = storedWall{wall, slot}
	return w.lastID, nil
}

// Remove takes a wall away, and reports whether it was there.
func (w *Walls) Remove(id WallID) bool {
	stored, found := w.byID[id]
	if !found {
		return false
	}
	delete(w.byID, id)
	w.changes++
	layer := w.layers[stored.wall.Layer]
	layer.Remove(stored.slot)
	if layer.Len() == 0 {
		delete(w.layers, stored.wall.Layer)
	}
	return true
}

// Version rises whenever a wall comes or goes.
func (w *Walls) Version() uint64 { return w.changes }

// Len counts the walls on all layers.
func (w *Walls) Len() int { return len(w.byID) }

// All visits the walls in the order of their ids. The loop may remove walls.
func (w *Walls) All() iter.Seq2[WallID, Wall] {
	return func(yield func(WallID, Wall) bool) {
		for _, id := range slices.Sorted(maps.Keys(w.byID)) {
			if stored, found := w.byID[id]; found && !yield(id, stored.wall) {
				return
			}
		}
	}
}

// Blocker finds the wall with the lowest id that crosses or touches the line between two points, ends included.
// The test on the ground has no rounding error, so no line slips between walls that share a corner.
// A line with an end that is not finite is blocked, with id 0.
func (w *Walls) Blocker(layer Layer, from, to Point) (id WallID, blocked bool) {
	blocker, blocked := w.layers[layer].Blocker(shadow.Point(from), shadow.Point(to))
	return WallID(blocker), blocked
}

// on returns nil, which reads as empty, for nil walls and for a layer that has none.
func (w *Walls) on(layer Layer) *shadow.Walls {
	if w == nil {
		return nil
	}
	return w.layers[layer]
}
