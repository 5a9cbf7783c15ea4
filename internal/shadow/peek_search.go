package shadow

import "cmp"

// maxPeekSplits bounds the work for one pair of gates. Past it they count as shut.
const maxPeekSplits = 1024

// peekSearch looks for a line that passes between the walls, from near the eye to near the target. Its places are
// offsets from the eye, with x towards the target and y to the left.
//
// A line is a vec of how far to the left it passes the eye and the target. The lines that pass one side of a place form
// a half-plane, so each hurdle splits a convex region of lines in two at most.
type peekSearch struct {
	*shadeScratch
	shade               *Shade
	target              Point
	axis                vec
	length              float64
	eyeStep, targetStep float64 // the target's is the longer

	from, to gate
	// walls confirm a line. While they are nil, any line will do.
	walls []Slot
	// needed is how many of the first hurdles the search has met.
	splits, needed int
}

// hurdle is a wall, or the part of one that lies between two gates.
type hurdle struct {
	a, b  vec
	width float64 // how much of the corridor it shuts
	slot  Slot
}

// mayOpen keeps the walls that can matter, and reports whether a line gets past the parts of them that neither end
// can walk round.
func (p *peekSearch) mayOpen(slots []Slot) bool {
	eye, step := ground(p.shade.eye), p.targetStep
	p.nearby = p.nearby[:0]
	for _, slot := range slots {
		wall := &p.shade.walls.segments[slot]
		a, b := wall.a.minus(eye).relativeTo(p.axis), wall.b.minus(eye).relativeTo(p.axis)
		if slot != 0 && (a.y <= step || b.y <= step) && (a.y >= -step || b.y >= -step) && p.matters(a, b) {
			p.nearby = append(p.nearby, hurdle{a: a, b: b, slot: slot})
		}
	}
	across := func(x float64) gate { return gate{vec{x, -2 * step}, vec{x, 2 * step}} }
	p.walls = nil
	return p.joins(across(p.eyeStep), across(p.length-step))
}

// matters leaves out the walls that a Shade lists or not, depending on where its eye has been.
func (p *peekSearch) matters(a, b vec) bool {
	if a.x >= 0 && b.x >= 0 && a.x <= p.length && b.x <= p.length {
		return true
	}
	wall := segment{a: a, b: b}
	first, last := sharesWithin(a.x, b.x, 0, p.length)
	right, left := sharesWithin(a.y, b.y, -p.targetStep, p.targetStep)
	return max(first, right) <= min(last, left) ||
		wall.distanceFrom(vec{}) <= p.eyeStep || wall.distanceFrom(vec{x: p.length}) <= p.targetStep
}

// opens follows mayOpen. It reports whether some moves of the two ends get past the walls.
func (p *peekSearch) opens(walls []Slot) bool {
	p.walls, p.gates = walls, p.gates[:0]
	eyeGates := p.addGates(vec{}, p.shade.eye.Height, p.eyeStep)
	targetGates := p.addGates(vec{x: p.length}, p.target.Height, p.targetStep)
	for _, from := range eyeGates {
		for _, to := range targetGates {
			if p.joins(from, to) {
				return true
			}
		}
	}
	return false
}

// joins reports whether a line goes from one gate to another.
func (p *peekSearch) joins(from, to gate) bool {
	p.from, p.to, p.hurdles, p.splits, p.needed = from, to, p.hurdles[:0], 0, 0
	p.corners = append(p.corners[:0], vec{-p.eyeStep, -p.targetStep}, vec{p.eyeStep, -p.targetStep},
		vec{p.eyeStep, p.targetStep}, vec{-p.eyeStep, p.targetStep})
	region := p.corners
	if p.walls != nil {
		region = p.clip(p.clip(p.clip(p.clip(region, from.right, 1), from.left, -1), to.right, 1), to.left, -1)
	}
	for i := 0; i < len(p.nearby) && len(region) > 0; i++ {
		p.addHurdle(p.nearby[i])
	}
	return p.passes(region, 0)
}

// addHurdle takes a line to be as high at each place on the way as the one between the two ends is.
func (p *peekSearch) addHurdle(h hurdle) {
	low, high := p.shade.walls.segments[h.slot].heightShares(p.shade.eye.Height, p.target.Height)
	if low > high || !h.keep(p.from.ahead(h.a), p.from.ahead(h.b)) || !h.keep(-p.to.ahead(h.a), -p.to.ahead(h.b)) ||
		low > 0 && !h.keep(h.a.x-float64(low*p.length), h.b.x-float64(low*p.length)) ||
		high < 1 && !h.keep(float64(high*p.length)-h.a.x, float64(high*p.length)-h.b.x) {
		return
	}
	h.width = min(max(h.a.y, h.b.y), p.targetStep) - max(min(h.a.y, h.b.y), -p.targetStep)
	if h.width >= 0 {
		p.hurdles = append(p.hurdles, h)
	}
}

// keep cuts off the part where a value that runs from a to b is negative, and reports whether any is left.
func (h *hurdle) keep(atA, atB float64) bool {
	if atA < 0 != (atB < 0) {
		h.cut(atA, atB)
	}
	return atA >= 0 || atB >= 0
}

func (h *hurdle) cut(atA, atB float64) {
	if zero := h.a.plus(h.b.minus(h.a).times(atA / (atA - atB))); atA < 0 {
		h.a = zero
	} else {
		h.b = zero
	}
}

// passes reports whether some line of a region gets past the hurdles from next on, and is confirmed.
func (p *peekSearch) passes(region []vec, next int) bool {
	if len(region) < 3 || p.splits >= maxPeekSplits {
		return false
	}
	if next == len(p.hurdles) {
		return p.walls == nil || p.confirms(region)
	}
	p.splits++
	if next == p.needed {
		p.needAnother()
	}
	for _, side := range [...]float64{1, -1} {
		used, h := len(p.corners), &p.hurdles[next]
		if p.passes(p.clip(p.clip(region, h.a, side), h.b, side), next+1) {
			return true
		}
		p.corners = p.corners[:used]
	}
	return false
}

// needAnother takes the widest hurdle, which ends a search soonest. The order in which walls are listed depends on
// where the eye has been, so it must not settle a tie.
func (p *peekSearch) needAnother() {
	rest := p.hurdles[p.needed:]
	best := &rest[0]
	for i := 1; i < len(rest); i++ {
		if h := &rest[i]; h.width > best.width || h.width == best.width && cmp.Or(
			cmp.Compare(h.a.x, best.a.x), cmp.Compare(h.a.y, best.a.y), cmp.Compare(h.b.x, best.b.x), cmp.Compare(h.b.y, best.b.y)) < 0 {
			best = h
		}
	}
	rest[0], *best = *best, rest[0]
	p.needed++
}

func (p *peekSearch) confirms(region []vec) bool {
	var line vec
	for _, corner := range region {
		line = line.plus(corner.times(1 / float64(len(region))))
	}
	crossing := func(g gate, height float64) Point {
		right, left := p.leftOf(line, g.right), p.leftOf(line, g.left)
		at := g.right.plus(g.left.minus(g.right).times(clamp(right/(right-left+tiny), 0, 1)))
		return ground(p.shade.eye).plus(at.rotated(p.axis)).at(height)
	}
	s := p.shade
	eye, target := crossing(p.from, s.eye.Height), crossing(p.to, p.target.Height)
	return eye.finite() && target.finite() &&
		s.noneBlocks(p.walls, eye, target) && s.noneBlocks(p.walls, s.eye, eye) && s.noneBlocks(p.walls, p.target, target)
}

// leftOf is how far to the left of a place a line passes.
func (p *peekSearch) leftOf(line, place vec) float64 {
	share := place.x / p.length
	return line.dot(vec{1 - share, share}) - place.y
}

// clip keeps the lines of a region that pass a place on the left, if side is 1, or on the right, if it is -1.
func (p *peekSearch) clip(region []vec, place vec, side float64) []vec {
	if len(region) == 0 {
		return nil
	}
	start, previous := len(p.corners), region[len(region)-1]
	before := float64(side * p.leftOf(previous, place))
	for _, corner := range region {
		now := float64(side * p.leftOf(corner, place))
		if (before > 0) != (now > 0) {
			p.corners = append(p.corners, previous.plus(corner.minus(previous).times(before/(before-now))))
		}
		if now > 0 {
			p.corners = append(p.corners, corner)
		}
		previous, before = corner, now
	}
	return p.corners[start:]
}
