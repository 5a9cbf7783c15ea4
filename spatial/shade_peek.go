package spatial

import (
	"cmp"
	"slices"
)

// maxPeekSplits bounds the work of one call to Peeks. Past it the target stays hidden.
const maxPeekSplits = 1024

// Peeks reports whether the line to target is clear, or would be after both ends sidestep.
//
// The eye may move any distance up to step, and the target up to step plus its size, to either side, at right angles to
// the line and at its own height, so long as no wall blocks that move. All such pairs of places are searched, and the
// pair found is confirmed with the test of Walls.Blocker. So Peeks is never true unless such a pair exists. It misses a
// gap of almost no width, and a line that only a move towards or away from the other end opens.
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
	direction := directionOf(ground(target).minus(ground(s.eye)))
	if s.fan != nil && s.walls.segments[s.fan.lastBlocker[direction]].screens(&s.eye, &target, steps.y) {
		return false
	}
	if !s.prepare() {
		return s.noneBlocks(s.near, s.eye, target) || s.sidesteps(s.near, target, steps)
	}
	return s.peeksThroughFan(target, steps, &s.fan.lastBlocker[direction])
}

func (s *Shade) peeksThroughFan(target Point, steps vec, hint *wallSlot) bool {
	scratch, line := borrowShadeScratch(), ground(target).minus(ground(s.eye))
	defer scratch.release()
	scratch.slots = scratch.slots[:0]
	for slot := range s.fan.along(directionOf(line), line.length()) {
		if s.walls.segments[slot].screens(&s.eye, &target, steps.y) {
			*hint = slot
			return false
		}
		scratch.slots = append(scratch.slots, slot)
	}
	return s.noneBlocks(scratch.slots, s.eye, target) || s.sidesteps(scratch.slots, target, steps)
}

// hurdle is the part of a wall that lies between two ends. X is the share of the way, and y the distance to the left.
type hurdle struct {
	a, b  vec
	width float64 // how much of the corridor it shuts
}

// peekSearch looks among pairs of sidesteps, each a vec of the eye's and the target's distance to the left. The pairs
// whose line passes one side of a hurdle form a convex region, so each hurdle splits a region in two at most.
type peekSearch struct {
	*shadeScratch
	eye, target Point
	left        vec
	step        float64 // the target's, which is the longer
	splits      int
}

func (s *Shade) sidesteps(slots []wallSlot, target Point, steps vec) bool {
	line, step := ground(target).minus(ground(s.eye)), steps.y
	if line.dot(line) == 0 {
		return false
	}
	p := peekSearch{eye: s.eye, target: target, left: line.unit().left(), step: step}
	p.shadeScratch = borrowShadeScratch()
	defer p.release()
	p.hurdles = p.hurdles[:0]
	eyeRoom, targetRoom := [2]float64{-steps.x, steps.x}, [2]float64{-step, step}
	for _, slot := range slots {
		wall := &s.walls.segments[slot]
		a, b := p.place(wall.a, line), p.place(wall.b, line)
		if min(a.y, b.y) > step || max(a.y, b.y) < -step {
			continue
		}
		if wall.spans(s.eye.Height) {
			narrowRoom(&eyeRoom, a, b, 0)
		}
		if wall.spans(target.Height) {
			narrowRoom(&targetRoom, a, b, 1)
		}
		p.addHurdle(wall, a, b)
	}
	// The order of slots depends on where the eye has been, and the answer must not. The widest end a search soonest.
	slices.SortFunc(p.hurdles, func(g, h hurdle) int {
		if g.width != h.width {
			return cmp.Compare(h.width, g.width)
		}
		return cmp.Or(cmp.Compare(g.a.x, h.a.x), cmp.Compare(g.a.y, h.a.y),
			cmp.Compare(g.b.x, h.b.x), cmp.Compare(g.b.y, h.b.y))
	})
	p.corners = append(p.corners[:0], vec{eyeRoom[0], targetRoom[0]}, vec{eyeRoom[1], targetRoom[0]},
		vec{eyeRoom[1], targetRoom[1]}, vec{eyeRoom[0], targetRoom[1]})
	return p.passes(p.corners, p.hurdles, func(eye, moved Point) bool {
		return s.noneBlocks(slots, eye, moved) && s.noneBlocks(slots, s.eye, eye) && s.noneBlocks(slots, target, moved)
	})
}

func (p *peekSearch) place(corner, line vec) vec {
	offset := corner.minus(ground(p.eye))
	return vec{offset.dot(line) / line.dot(line), offset.dot(p.left)}
}

// narrowRoom stops the sidesteps of the end at a share of the way where they meet the wall from a to b.
func narrowRoom(room *[2]float64, a, b vec, share float64) {
	first, last := sharesWithin(a.x, b.x, share, share)
	if first > last {
		return
	}
	for _, along := range [...]float64{first, last} {
		if y := a.y + float64((b.y-a.y)*along); y > 0 {
			room[1] = min(room[1], y)
		} else {
			room[0] = max(room[0], y)
		}
	}
}

// addHurdle relies on sidesteps leaving the height at each share of the way as it was.
func (p *peekSearch) addHurdle(wall *segment, a, b vec) {
	low, high := wall.heightShares(p.eye.Height, p.target.Height)
	first, last := sharesWithin(a.x, b.x, low, high)
	if low > high || first > last {
		return
	}
	h := hurdle{a: a.plus(b.minus(a).times(first)), b: a.plus(b.minus(a).times(last))}
	if h.width = min(max(h.a.y, h.b.y), p.step) - max(min(h.a.y, h.b.y), -p.step); h.width >= 0 {
		p.hurdles = append(p.hurdles, h)
	}
}

// passes reports whether some pair of sidesteps in a region gets past all the hurdles and is confirmed.
func (p *peekSearch) passes(region []vec, hurdles []hurdle, confirm func(eye, target Point) bool) bool {
	if len(region) < 3 || p.splits >= maxPeekSplits {
		return false
	}
	if len(hurdles) == 0 {
		var sum vec
		for _, corner := range region {
			sum = sum.plus(corner)
		}
		steps := sum.times(1 / float64(len(region)))
		return confirm(p.sidestep(p.eye, steps.x), p.sidestep(p.target, steps.y))
	}
	p.splits++
	for _, side := range [...]float64{1, -1} {
		used := len(p.corners)
		if p.passes(p.clip(p.clip(region, hurdles[0].a, side), hurdles[0].b, side), hurdles[1:], confirm) {
			return true
		}
		p.corners = p.corners[:used]
	}
	return false
}

func (p *peekSearch) sidestep(from Point, distance float64) Point {
	return ground(from).plus(p.left.times(distance)).at(from.Height)
}

// clip keeps the part of a region whose lines pass on one side of a hurdle's end.
func (p *peekSearch) clip(region []vec, end vec, side float64) []vec {
	if len(region) == 0 {
		return nil
	}
	start, weights := len(p.corners), vec{1 - end.x, end.x}
	previous := region[len(region)-1]
	for _, corner := range region {
		before, now := float64(side*(previous.dot(weights)-end.y)), float64(side*(corner.dot(weights)-end.y))
		if (before > 0) != (now > 0) {
			p.corners = append(p.corners, previous.plus(corner.minus(previous).times(before/(before-now))))
		}
		if now > 0 {
			p.corners = append(p.corners, corner)
		}
		previous = corner
	}
	return p.corners[start:]
}
