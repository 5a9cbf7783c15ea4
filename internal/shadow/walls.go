package shadow

import "github.com/sightline/sightline/internal/boxtree"

// Slot is an index into a layer's segments. Slot 0 never holds a wall.
type Slot uint32

// rememberedChanges is how many changes to its layer a Shade can miss and still tell whether any was near it.
const rememberedChanges = 256

// Walls are the walls of one layer. A nil one can be read, and is empty.
type Walls struct {
	tree     boxtree.Tree[Slot]
	segments []segment
	free     []Slot
	changes  []box  // a ring: change n is at n % rememberedChanges
	version  uint64 // counts the changes
}

// NewWalls makes an empty layer.
func NewWalls() *Walls { return &Walls{tree: boxtree.New[Slot](), segments: []segment{noSegment}} }

// Len counts the walls.
func (l *Walls) Len() int { return boxtree.Of(l.tree).Len() }

// Add stores a wall, which must be finite and have a length. If bottom and top are both 0 it blocks at every height.
func (l *Walls) Add(id uint64, from, to Point, bottom, top float64) Slot {
	s := newSegment(id, from, to, bottom, top)
	slot := Slot(len(l.segments))
	if last := len(l.free) - 1; last >= 0 {
		slot, l.free = l.free[last], l.free[:last]
		l.segments[slot] = s
	} else {
		l.segments = append(l.segments, s)
	}
	bounds := boxOfLine(s.a, s.b)
	boxtree.Of(l.tree).Insert(bounds.Min, bounds.Max, slot)
	l.record(bounds)
	return slot
}

// Remove takes away the wall that Add put in a slot.
func (l *Walls) Remove(slot Slot) {
	bounds := boxOfLine(l.segments[slot].a, l.segments[slot].b)
	boxtree.Of(l.tree).Delete(bounds.Min, bounds.Max, slot)
	l.segments[slot], l.free = noSegment, append(l.free, slot)
	l.record(bounds)
}

func (l *Walls) record(change box) {
	if len(l.changes) < rememberedChanges {
		l.changes = append(l.changes, change)
	} else {
		l.changes[l.version%rememberedChanges] = change
	}
	l.version++
}

// changedSince reports whether a wall in the box may have come or gone since a version.
func (l *Walls) changedSince(version uint64, bounds box) bool {
	if l.version-version > rememberedChanges {
		return true
	}
	for ; version < l.version; version++ {
		if l.changes[version%rememberedChanges].touches(bounds) {
			return true
		}
	}
	return false
}

func (l *Walls) search(bounds box, visit func(Slot, *segment)) {
	if l == nil {
		return
	}
	boxtree.Of(l.tree).Search(bounds.Min, bounds.Max, func(_, _ [2]float64, slot Slot) bool {
		visit(slot, &l.segments[slot])
		return true
	})
}

// Blocker finds the wall with the lowest id that crosses or touches a line. One that is not finite is blocked, with id 0.
func (l *Walls) Blocker(from, to Point) (id uint64, blocked bool) {
	if !from.finite() || !to.finite() {
		return 0, true
	}
	l.search(boxOfLine(ground(from), ground(to)), func(_ Slot, wall *segment) {
		if (!blocked || wall.id < id) && wall.blocks(&from, &to) {
			id, blocked = wall.id, true
		}
	})
	return id, blocked
}
