package spatial

import (
	"errors"
	"fmt"
	"iter"
	"maps"
	"math"
	"slices"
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
	layers  map[Layer]*wallLayer
	byID    map[WallID]storedWall
	lastID  WallID
	changes uint64
}

type storedWall struct {
	wall Wall
	slot wallSlot
}

// Add stores a wall. It refuses one that has no length, is not finite, or has its top below its bottom.
func (w *Walls) Add(wall Wall) (WallID, error) {
	if err := wall.validate(); err != nil {
		return 0, err
	}
	if w.byID == nil {
		w.layers, w.byID = map[Layer]*wallLayer{}, map[WallID]storedWall{}
	}
	if w.layers[wall.Layer] == nil {
		w.layers[wall.Layer] = &wallLayer{tree: newTree[wallSlot](), segments: []segment{noSegment}}
	}
	w.lastID++
	w.changes++
	w.byID[w.lastID] = storedWall{wall, w.layers[wall.Layer].add(newSegment(w.lastID, wall))}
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
	layer.remove(stored.slot)
	if treeOf[wallSlot](layer.tree).Len() == 0 {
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
	return w.layers[layer].blocker(from, to)
}

// wallSlot is an index into a layer's segments. Slot 0 never holds a wall.
type wallSlot uint32

// rememberedChanges is how many changes to its layer a Shade can miss and still tell whether any was near it.
const rememberedChanges = 256

// wallLayer holds the walls of one layer. A nil one can be read, and is empty.
type wallLayer struct {
	tree     tree // of wallSlot
	segments []segment
	free     []wallSlot
	changes  []Box  // a ring: change n is at n % rememberedChanges
	version  uint64 // counts the changes
}

func (l *wallLayer) add(s segment) wallSlot {
	slot := wallSlot(len(l.segments))
	if last := len(l.free) - 1; last >= 0 {
		slot, l.free = l.free[last], l.free[:last]
		l.segments[slot] = s
	} else {
		l.segments = append(l.segments, s)
	}
	box := boxOfLine(s.a, s.b)
	treeOf[wallSlot](l.tree).Insert(box.Min, box.Max, slot)
	l.record(box)
	return slot
}

func (l *wallLayer) remove(slot wallSlot) {
	box := boxOfLine(l.segments[slot].a, l.segments[slot].b)
	treeOf[wallSlot](l.tree).Delete(box.Min, box.Max, slot)
	l.segments[slot], l.free = noSegment, append(l.free, slot)
	l.record(box)
}

func (l *wallLayer) record(change Box) {
	if len(l.changes) < rememberedChanges {
		l.changes = append(l.changes, change)
	} else {
		l.changes[l.version%rememberedChanges] = change
	}
	l.version++
}

// changedSince reports whether a wall in the box may have come or gone since a version.
func (l *wallLayer) changedSince(version uint64, box Box) bool {
	if l.version-version > rememberedChanges {
		return true
	}
	for ; version < l.version; version++ {
		if l.changes[version%rememberedChanges].touches(box) {
			return true
		}
	}
	return false
}

func (l *wallLayer) search(box Box, visit func(wallSlot, *segment)) {
	if l == nil {
		return
	}
	treeOf[wallSlot](l.tree).Search(box.Min, box.Max, func(_, _ [2]float64, slot wallSlot) bool {
		visit(slot, &l.segments[slot])
		return true
	})
}

func (l *wallLayer) blocker(from, to Point) (id WallID, blocked bool) {
	if !from.Finite() || !to.Finite() {
		return 0, true
	}
	l.search(boxOfLine(ground(from), ground(to)), func(_ wallSlot, wall *segment) {
		if (!blocked || wall.id < id) && wall.blocks(&from, &to) {
			id, blocked = wall.id, true
		}
	})
	return id, blocked
}
