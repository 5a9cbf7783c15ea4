package spatial

import (
	"cmp"
	"slices"
)

// maxPeekSplits bounds the work of one call to Peeks. Past it the target stays hidden.
const maxPeekSplits = 1024

// hurdle is the part of a wall that lies between two ends. X is the share of the way, and y the distance to the left.
type hurdle struct {
	a, b  vec
	width float64 // how much of the corridor it shuts
	slot  wallSlot
}

// peekSearch looks among pairs of sidesteps, each a vec of the eye's and the target's distance to the left. The pairs
// whose line passes one side of a hurdle form a convex region, so each hurdle splits a region in two at most.
type peekSearch struct {
	*shadeScratch
	shade  *Shade
	target Point
	steps  vec // the target's is the longer
	left   vec
	// walls confirm a pair. While they are nil, any pair will do.
	walls []wallSlot
	// needed is how many of the first hurdles the search has met.
	splits, needed int
}

// opens reports whether some sidesteps get past the walls.
func (p *peekSearch) opens(slots []wallSlot, confirm bool) bool {
	eye, steps, step := p.shade.eye, p.steps, p.steps.y
	line := ground(p.target).minus(ground(eye))
	if p.walls, p.hurdles, p.splits, p.needed = nil, p.hurdles[:0], 0, 0; line.dot(line) == 0 {
		return false
	}
	if p.left = line.unit().left(); confirm {
		p.walls = slots
	}
	ahead := line.times(1 / line.dot(line))
	eyeRoom, targetRoom := [2]float64{-steps.x, steps.x}, [2]float64{-step, step}
	for _, slot := range slots {
		wall := &p.shade.walls.segments[slot]
		a, b := wall.a.minus(ground(eye)), wall.b.minus(ground(eye))
		a, b = vec{a.dot(ahead), a.dot(p.left)}, vec{b.dot(ahead), b.dot(p.left)}
		if slot == 0 || a.y > step && b.y > step || a.y < -step && b.y < -step {
			continue
		}
		if (a.x <= 0 || b.x <= 0) && wall.spans(eye.Height) {
			narrowRoom(&eyeRoom, a, b, 0)
		}
		if (a.x >= 1 || b.x >= 1) && wall.spans(p.target.Height) {
			narrowRoom(&targetRoom, a, b, 1)
		}
		p.addHurdle(slot, a, b)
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
	return p.passes(p.corners, 0)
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
func (p *peekSearch) addHurdle(slot wallSlot, a, b vec) {
	h, step := hurdle{a: a, b: b, slot: slot}, p.steps.y
	low, high := p.shade.walls.segments[slot].heightShares(p.shade.eye.Height, p.target.Height)
	if a.x < low || b.x < low || a.x > high || b.x > high {
		first, last := sharesWithin(a.x, b.x, low, high)
		if low > high || first > last {
			return
		}
		h.a, h.b = a.plus(b.minus(a).times(first)), a.plus(b.minus(a).times(last))
	}
	if h.width = min(max(h.a.y, h.b.y), step) - max(min(h.a.y, h.b.y), -step); h.width >= 0 {
		p.hurdles = append(p.hurdles, h)
	}
}

// passes reports whether some pair of sidesteps in a region gets past the hurdles from next on, and is confirmed.
func (p *peekSearch) passes(region []vec, next int) bool {
	if len(region) < 3 || p.splits >= maxPeekSplits {
		return false
	}
	if next == len(p.hurdles) {
		return p.walls == nil || p.confirms(region)
	}
	p.splits, p.needed = p.splits+1, max(p.needed, next+1)
	for _, side := range [...]float64{1, -1} {
		used, h := len(p.corners), &p.hurdles[next]
		if p.passes(p.clip(p.clip(region, h.a, side), h.b, side), next+1) {
			return true
		}
		p.corners = p.corners[:used]
	}
	return false
}

func (p *peekSearch) confirms(region []vec) bool {
	var sum vec
	for _, corner := range region {
		sum = sum.plus(corner)
	}
	s, steps := p.shade, sum.times(1/float64(len(region)))
	eye, moved := p.sidestep(s.eye, steps.x), p.sidestep(p.target, steps.y)
	return s.noneBlocks(p.walls, eye, moved) && s.noneBlocks(p.walls, s.eye, eye) && s.noneBlocks(p.walls, p.target, moved)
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
