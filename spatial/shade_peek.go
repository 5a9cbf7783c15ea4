package spatial

import "slices"

// Peeks reports whether the line to target is clear, or would be after both ends sidestep.
//
// The eye may move any distance up to step, and the target up to step plus its size, to either side, at right angles to
// the line and at its own height, so long as no wall blocks that move. All such pairs of places are searched, and the
// pair found is confirmed with the test of Walls.Blocker. So Peeks is never true unless such a pair exists. It misses a
// gap of almost no width, and a line that only a move towards or away from the other end opens, which takes a wall
// within a step of one of them, or ends that are only a few steps apart.
//
// For a target beyond reach, or a step that is not positive, it is Clear.
func (s *Shade) Peeks(target Point, size, step float64) bool {
	if !s.aimed || s.walls == nil || !(step > 0) || !(size >= 0) || !s.reaches(&target) {
		return s.Clear(target)
	}
	steps := vec{min(step, maxShadeReach), min(step+size, maxShadeReach)}
	if steps.y > s.step {
		s.step, s.gathered = steps.y, false
	}
	if s.covers == nil {
		s.covers = new([fanSectors]cover)
	}
	cover := &s.covers[directionOf(ground(target).minus(ground(s.eye)))/(fanDirections/fanSectors)]
	if s.walls.segments[cover[0]].screens(&s.eye, &target, steps.y) {
		return false
	}
	p := peekSearch{shadeScratch: borrowShadeScratch(), shade: s, target: target, steps: steps}
	defer p.release()
	if cover[1] != 0 && !s.noneBlocks(cover[:], s.eye, target) && !p.opens(cover[:], false) {
		return false
	}
	p.slots = s.appendAlong(p.slots[:0], target, steps.y)
	for _, slot := range p.slots {
		if s.walls.segments[slot].screens(&s.eye, &target, steps.y) {
			*cover = [...]wallSlot{slot, 0, 0, 0}
			return false
		}
	}
	if clear(cover[:]); s.noneBlocks(p.slots, s.eye, target) || p.opens(p.slots, true) {
		return true
	}
	for i := 0; i < p.needed && p.needed <= len(cover); i++ {
		cover[i] = p.hurdles[i].slot
	}
	return false
}

// A cover is the few walls that last hid a target in some direction. They often still do, which spares finding all the
// others. It is only a guess, so it may outlive them.
type cover [4]wallSlot

// appendAlong appends every wall within a width of the line to a target in reach, and some others.
func (s *Shade) appendAlong(slots []wallSlot, target Point, width float64) []wallSlot {
	switch line := ground(target).minus(ground(s.eye)); {
	case s.prepareTable():
		return s.table.appendAlong(slots, ground(s.eye), line, width)
	case s.prepare():
		return slices.AppendSeq(slots, s.fan.along(directionOf(line), line.length()))
	}
	return append(slots, s.near...)
}
