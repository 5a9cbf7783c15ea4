package shadow

import "slices"

// Peeks reports whether the line to target is clear, or would be after both ends move.
//
// The eye may go straight for up to step, and the target for up to step plus its size, in any direction and at its own
// height, so long as no wall blocks that move. The pair of places found is confirmed with the test of Walls.Blocker, so
// Peeks is never true unless such a pair exists. It misses a gap of almost no width, and a line so slanted that it is
// more than a step to the side of an end. Where the line climbs over or under a wall, or an end has more than 32 walls
// within its step, it is sure to find only what moves at right angles to the line open.
//
// For a target beyond reach, or a step that is not positive, it is Clear.
func (s *Shade) Peeks(target Point, size, step float64) bool {
	line := ground(target).minus(ground(s.eye))
	if !s.aimed || s.walls == nil || !(step > 0) || !(size >= 0) || !s.reaches(&target) || line.dot(line) == 0 {
		return s.Clear(target)
	}
	width := min(step+size, maxShadeReach)
	if width > s.step {
		s.step, s.gathered = width, false
	}
	if s.covers == nil {
		s.covers = new([fanSectors]cover)
	}
	cover := &s.covers[directionOf(line)/(fanDirections/fanSectors)]
	if s.walls.segments[cover[0]].screens(&s.eye, &target, width) {
		return false
	}
	p := peekSearch{
		shadeScratch: borrowShadeScratch(), shade: s, target: target,
		axis: line.unit(), length: line.length(), eyeStep: min(step, width), targetStep: width,
	}
	defer p.release()
	if cover[1] != 0 && !s.noneBlocks(cover[:], s.eye, target) && !p.mayOpen(cover[:]) {
		return false
	}
	clear(cover[:])
	p.slots = s.appendAlong(p.slots[:0], line, width)
	for _, slot := range p.slots {
		if s.walls.segments[slot].screens(&s.eye, &target, width) {
			cover[0] = slot
			return false
		}
	}
	if s.noneBlocks(p.slots, s.eye, target) {
		return true
	}
	if p.mayOpen(p.slots) {
		return p.opens(p.slots)
	}
	for i := 0; i < p.needed && p.needed <= len(cover); i++ {
		cover[i] = p.hurdles[i].slot
	}
	return false
}

// A cover is the few walls that last hid a target in some direction. They often still do, which spares finding all the
// others. It is only a guess, so it may outlive them.
type cover [4]Slot

// appendAlong appends every wall within a width of the line to a target in reach, and some others.
func (s *Shade) appendAlong(slots []Slot, line vec, width float64) []Slot {
	switch {
	case s.prepareTable():
		return s.table.appendAlong(slots, ground(s.eye), line, width)
	case s.prepare():
		return slices.AppendSeq(slots, s.fan.along(directionOf(line), line.length()))
	}
	return append(slots, s.near...)
}
