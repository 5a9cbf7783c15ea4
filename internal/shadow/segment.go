package shadow

import "math"

// segment is a wall as the tests of sight read it. It fills one cache line.
type segment struct {
	a, b        vec
	bottom, top float64 // infinite for a wall of endless height
	id          uint64
}

// noSegment fills unused slots, and blocks nothing because no height is within it.
var noSegment = segment{bottom: math.Inf(1), top: math.Inf(-1)}

func newSegment(id uint64, from, to Point, bottom, top float64) segment {
	s := segment{a: ground(from), b: ground(to), bottom: bottom, top: top, id: id}
	if s.bottom == 0 && s.top == 0 {
		s.bottom, s.top = math.Inf(-1), math.Inf(1)
	}
	// Walls stacked on one another must round alike, whichever way each was drawn.
	if s.b.before(s.a) {
		s.a, s.b = s.b, s.a
	}
	return s
}

// blocks reports whether the wall crosses or touches the closed line between two points.
// It settles the plain cases with one branch, and leaves those that rounding could sway to meets.
func (s *segment) blocks(from, to *Point) bool {
	dx, dy := to.X-from.X, to.Y-from.Y
	ax, ay, bx, by := s.a.x-from.X, s.a.y-from.Y, s.b.x-from.X, s.b.y-from.Y
	sideA, sideB, sideFrom := dx*ay-dy*ax, dx*by-dy*bx, ax*by-ay*bx
	doubt := crossingDoubt((dx*dx + dy*dy) + (ax*ax + ay*ay) + (bx*bx + by*by))
	apart := max(sideA*sideB, sideFrom*(sideFrom+sideA-sideB))
	if apart > doubt {
		return false
	}
	if apart < -doubt && s.spans(from.Height) && s.spans(to.Height) {
		return true
	}
	return (apart < -doubt || s.meets(ground(*from), ground(*to))) && s.meetsInHeight(*from, *to)
}

// crossingDoubt bounds the rounding error in a product of two cross products, given the sum of their squared lengths.
func crossingDoubt(squares float64) float64 { return 1e-13*squares*squares + tiny }

func (s *segment) spans(height float64) bool { return s.bottom <= height && height <= s.top }

// meets is the exact test on the ground.
func (s *segment) meets(from, to vec) bool {
	return boxOfLine(s.a, s.b).touches(boxOfLine(from, to)) &&
		turn(from, to, s.a)*turn(from, to, s.b) <= 0 && turn(s.a, s.b, from)*turn(s.a, s.b, to) <= 0
}

// meetsInHeight finishes the test for a line that meets the wall on the ground.
func (s *segment) meetsInHeight(from, to Point) bool {
	if ground(to).before(ground(from)) {
		from, to = to, from
	}
	p, q, along := ground(from), ground(to), s.b.minus(s.a)
	first, last := from.Height, to.Height
	if before, after := math.Abs(along.cross(p.minus(s.a))), math.Abs(along.cross(q.minus(s.a))); before+after > 0 {
		first = heightBetween(from.Height, to.Height, before, after)
		last = first
	} else if line := q.minus(p); line != (vec{}) {
		first = heightBetween(from.Height, to.Height, line.dot(s.a.minus(p)), line.dot(q.minus(s.a)))
		last = heightBetween(from.Height, to.Height, line.dot(s.b.minus(p)), line.dot(q.minus(s.b)))
	}
	return !(max(first, last) < s.bottom || min(first, last) > s.top) && s.bottom <= s.top
}

// heightBetween is the height at the place that divides a line in the ratio before to after, or at the nearest end.
func heightBetween(from, to, before, after float64) float64 {
	if before <= 0 {
		return from
	}
	if after <= 0 {
		return to
	}
	return clamp((float64(from*after)+float64(to*before))/(before+after), min(from, to), max(from, to))
}

// heightShares gives the part of a line, in shares of its length, that is neither above nor below the wall.
// There is none if first > last.
func (s *segment) heightShares(from, to float64) (first, last float64) {
	return sharesWithin(from, to, s.bottom, s.top)
}

// sharesWithin gives the part of [0, 1] over which a value that runs from one number to another is in [low, high].
func sharesWithin(from, to, low, high float64) (first, last float64) {
	if from == to {
		if low <= from && from <= high {
			return 0, 1
		}
		return 1, 0
	}
	enter, leave := (low-from)/(to-from), (high-from)/(to-from)
	return max(0, min(enter, leave)), min(1, max(enter, leave))
}

// screens is true only if the wall blocks a line at every height on it, and stands out more than width on both sides.
func (s *segment) screens(from, to *Point, width float64) bool {
	line := ground(*to).minus(ground(*from))
	a, b := s.a.minus(ground(*from)), s.b.minus(ground(*from))
	sideA, sideB, sideFrom := line.cross(a), line.cross(b), a.cross(b)
	length, extent := line.dot(line), a.dot(a)+b.dot(b)
	needed := length*(width*width*(1+leeway)+leeway*leeway*extent) + tiny
	return sideA*sideB < 0 && sideA*sideA > needed && sideB*sideB > needed &&
		sideFrom*(sideFrom+sideA-sideB) < -crossingDoubt(length+extent) && s.spans(from.Height) && s.spans(to.Height)
}

// distanceFrom is the distance on the ground to the nearest part of the wall.
func (s *segment) distanceFrom(p vec) float64 {
	a, along := s.a.minus(p), s.b.minus(s.a)
	return a.plus(along.times(clamp(-a.dot(along)/(along.dot(along)+tiny), 0, 1))).length()
}

// turn is 1 if c is left of the line from a to b, -1 if right, and 0 if on it. There is no rounding error.
func turn(a, b, c vec) int {
	left, right := float64((b.x-a.x)*(c.y-a.y)), float64((b.y-a.y)*(c.x-a.x))
	if math.Abs(left-right) > 1e-15*(math.Abs(left)+math.Abs(right)) {
		return signOf(left - right)
	}
	var sum exactSum
	for _, pair := range [...][2]vec{{a, b}, {b, c}, {c, a}} {
		sum.addProduct(pair[0].x, pair[1].y)
		sum.addProduct(-pair[0].y, pair[1].x)
	}
	if sum.count == 0 {
		return 0
	}
	return signOf(sum.parts[sum.count-1])
}

// signOf gives 0 for NaN, so that a line too long for float64 counts as touching.
func signOf(x float64) int {
	switch {
	case x > 0:
		return 1
	case x < 0:
		return -1
	}
	return 0
}

// exactSum holds six products as parts that share no bits, smallest first, so the last has the sign of the whole.
type exactSum struct {
	parts [12]float64
	count int
}

// addProduct uses math.FMA, which unlike a fusion chosen by the compiler gives one result on every machine.
func (s *exactSum) addProduct(a, b float64) {
	product := float64(a * b)
	s.add(math.FMA(a, b, -product))
	s.add(product)
}

func (s *exactSum) add(x float64) {
	parts := s.parts[:s.count]
	s.count = 0
	for _, part := range parts {
		sum := x + part
		taken := sum - x
		s.keep((x - (sum - taken)) + (part - taken))
		x = sum
	}
	s.keep(x)
}

func (s *exactSum) keep(part float64) {
	if part != 0 {
		s.parts[s.count] = part
		s.count++
	}
}
