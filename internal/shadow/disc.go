package shadow

import (
	"math"
	"slices"
)

// ClearToDisc reports whether the eye sees any of a level disc whose radius is size: whether some point of it is within
// radius of the eye on the ground, inside the cone, and not blocked. A radius beyond the reach counts as the reach.
// It finds a part that shows past a corner or through a gap, unless that part has almost no width.
func (s *Shade) ClearToDisc(centre Point, size, radius float64, cone Cone) bool {
	if !s.aimed || !centre.finite() || !(size >= 0) || math.IsInf(size, 0) || !(radius >= 0) {
		return false
	}
	d := discSearch{offset: ground(centre).minus(ground(s.eye)), size: size, radius: min(radius, s.reach)}
	squared := d.offset.dot(d.offset)
	if !(squared <= (d.radius+size)*(d.radius+size)) {
		return false
	}
	d.wedge = cone.Wedge()
	if squared <= d.radius*d.radius && d.wedge.holds(d.offset) && s.Clear(centre) {
		return true
	}
	if size == 0 || d.outsideWedge() {
		return false
	}
	d.shadeScratch = borrowShadeScratch()
	defer d.release()
	return s.collectShadows(&d, centre) && s.seesPart(&d, centre.Height)
}

// discSearch looks for a visible point of a disc. Places are offsets from the eye.
type discSearch struct {
	*shadeScratch
	offset       vec
	size, radius float64
	wedge        Wedge
}

// wallShadow is what a wall hides at the height of the disc: the lines through it, from near to far times its distance.
type wallShadow struct {
	a, b      vec
	near, far float64
}

func (d *discSearch) outsideWedge() bool {
	if d.wedge.holds(d.offset) {
		return false
	}
	right, left := d.wedge.edges()
	_, leaveRight, _ := chord(d.offset, d.size, right)
	_, leaveLeft, _ := chord(d.offset, d.size, left)
	return !(leaveRight >= 0 || leaveLeft >= 0)
}

// collectShadows finds the walls that can matter, and returns false if one of them hides the whole disc.
func (s *Shade) collectShadows(d *discSearch, centre Point) bool {
	hidesAll := func(slot Slot) bool {
		wall := &s.walls.segments[slot]
		return wall.screens(&s.eye, &centre, d.size) && wall.distanceFrom(ground(centre)) > d.size*(1+leeway)
	}
	if s.walls == nil || !s.prepare() {
		s.castShadows(d, s.near, centre.Height)
		return !slices.ContainsFunc(s.near, hidesAll)
	}
	hint := &s.fan.lastBlocker[directionOf(d.offset)]
	if hidesAll(*hint) {
		return false
	}
	d.row, d.slots = s.fan.towardsDisc(d.row, d.offset, d.size), d.slots[:0]
	for slot := range s.fan.inRow(d.row, d.offset.length()+d.size) {
		if hidesAll(slot) {
			*hint = slot
			return false
		}
		d.slots = append(d.slots, slot)
	}
	s.castShadows(d, d.slots, centre.Height)
	return true
}

func (s *Shade) castShadows(d *discSearch, slots []Slot, height float64) {
	d.shadows = d.shadows[:0]
	eye, axis, distance := ground(s.eye), d.offset.unit(), d.offset.length()
	if distance == 0 {
		axis = vec{1, 0}
	}
	corridor := boxOfLine(vec{-d.size, -d.size}, vec{distance + d.size, d.size})
	for _, slot := range slots {
		wall := &s.walls.segments[slot]
		a, b := wall.a.minus(eye), wall.b.minus(eye)
		if !boxOfLine(a.relativeTo(axis), b.relativeTo(axis)).touches(corridor) {
			continue
		}
		if first, last := wall.heightShares(s.eye.Height, height); first <= last && last > 0 {
			d.shadows = append(d.shadows, wallShadow{a, b, 1 / last, 1 / first})
		}
	}
}

func (s *Shade) seesPart(d *discSearch, height float64) bool {
	sees := func(offset vec) bool { return s.Clear(ground(s.eye).plus(offset).at(height)) }
	// The nearest point is all there is of a disc that only touches the edge of sight.
	nearest := d.offset.unit().times(max(0, d.offset.length()-d.size))
	if d.wedge.holds(nearest) && sees(nearest) {
		return true
	}
	d.findRays()
	for gap := range d.sweep.gaps(d.wedge) {
		if distance, found := d.litDistance(gap.middle); found && sees(gap.middle.times(distance)) {
			return true
		}
	}
	return false
}

func (d *discSearch) findRays() {
	d.sweep.begin(d.wedge, 4)
	axis, distance := d.offset.unit(), d.offset.length()
	tangent := math.Sqrt((distance - d.size) * (distance + d.size))
	for _, length := range [...]float64{tangent, d.radius} {
		// The places on the rim at this distance from the eye, if there are any.
		x := (float64(length*length) + float64((distance-d.size)*(distance+d.size))) / (2 * distance)
		y := math.Sqrt((length - x) * (length + x))
		d.sweep.add(vec{x, y}.rotated(axis))
		d.sweep.add(vec{x, -y}.rotated(axis))
	}
	for _, shadow := range d.shadows {
		d.sweep.add(shadow.a)
		d.sweep.add(shadow.b)
		d.addEdge(shadow.a.times(shadow.near), shadow.b.times(shadow.near))
		if math.IsInf(shadow.far, 0) {
			continue
		}
		a, b := shadow.a.times(shadow.far), shadow.b.times(shadow.far)
		d.addEdge(a, b)
		for _, other := range d.shadows {
			d.sweep.addCrossing(a, b, other.a.times(other.near), other.b.times(other.near))
		}
	}
}

func (d *discSearch) addEdge(a, b vec) {
	d.sweep.addCircleCrossings(a, b, d.offset, d.size)
	d.sweep.addCircleCrossings(a, b, vec{}, d.radius)
}

// litDistance finds a place on a ray that is on the disc, in range and in no shadow.
func (d *discSearch) litDistance(direction vec) (distance float64, found bool) {
	from, to, hit := chord(d.offset, d.size, direction)
	from, to = max(from, 0), min(to, d.radius)
	for hit && from < to {
		until := to
		inside := slices.IndexFunc(d.shadows, func(shadow wallShadow) bool {
			at, crosses := rayHit(direction, shadow.a, shadow.b)
			if crosses && at*shadow.near > from {
				until = min(until, at*shadow.near)
			} else if crosses && at*shadow.far > from {
				from = at * shadow.far
				return true
			}
			return false
		})
		if inside < 0 {
			return (from + until) / 2, true
		}
	}
	return 0, false
}
