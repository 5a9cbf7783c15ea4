package shadow

// outlineSides is how many straight pieces stand for a full circle. They stray from it by 0.12% of the radius at most.
const outlineSides = 64

// Outline appends to dst the corners of the polygon that an eye sees. The radius must be finite and not negative.
func (l *Walls) Outline(dst []Point, eye Point, radius float64, cone Cone) []Point {
	var shade Shade
	shade.Aim(l, eye, radius)
	wedge := cone.Wedge()
	if radius == 0 || !wedge.holds(vec{}) || !shade.Clear(eye) {
		return dst
	}
	scratch := borrowShadeScratch()
	defer scratch.release()
	scratch.sweep.begin(wedge, outlineSides)
	shade.addOutlineRays(&scratch.sweep)

	start := len(dst)
	if wedge.limited {
		dst = append(dst, eye)
	}
	var previous *segment
	for gap := range scratch.sweep.gaps(wedge) {
		wall := shade.firstWall(gap.middle)
		if wall != nil && wall == previous {
			dst = dst[:len(dst)-1]
		} else {
			dst = shade.appendCorner(dst, start, gap.right, wall)
		}
		dst, previous = append(dst, shade.corner(gap.left, wall)), wall
	}
	if last := len(dst) - 1; last > start && shade.sameCorner(dst[start], dst[last]) {
		return dst[:last]
	}
	return dst
}

func (s *Shade) addOutlineRays(rays *sweep) {
	eye := ground(s.eye)
	for _, slot := range s.near {
		wall := &s.walls.segments[slot]
		if !wall.spans(s.eye.Height) {
			continue
		}
		a, b := wall.a.minus(eye), wall.b.minus(eye)
		rays.add(a)
		rays.add(b)
		rays.addCircleCrossings(a, b, vec{}, s.reach)
		s.walls.search(boxOfLine(wall.a, wall.b), func(otherSlot Slot, other *segment) {
			if otherSlot > slot {
				rays.addCrossing(a, b, other.a.minus(eye), other.b.minus(eye))
			}
		})
	}
}

// firstWall is the wall within reach that a level ray meets first, or nil.
func (s *Shade) firstWall(direction vec) (first *segment) {
	eye, nearest := ground(s.eye), s.reach
	end := eye.plus(direction.times(s.reach)).at(s.eye.Height)
	try := func(slot Slot) bool {
		wall := &s.walls.segments[slot]
		// The exact test knows which side of a wall the eye is on, however close it stands.
		distance, _ := rayHit(direction, wall.a.minus(eye), wall.b.minus(eye))
		if distance < nearest && wall.blocks(&s.eye, &end) {
			first, nearest = wall, distance
		}
		return true
	}
	if s.walls != nil && s.prepare() {
		s.fan.along(directionOf(direction), s.reach)(try)
		return first
	}
	for _, slot := range s.near {
		try(slot)
	}
	return first
}

// corner is where a ray meets a wall, or with no wall the edge of sight.
func (s *Shade) corner(direction vec, wall *segment) Point {
	eye, distance := ground(s.eye), s.reach
	if wall != nil {
		if at, _ := rayHit(direction, wall.a.minus(eye), wall.b.minus(eye)); at < distance {
			distance = max(at, 0)
		}
	}
	return eye.plus(direction.times(distance)).at(s.eye.Height)
}

func (s *Shade) appendCorner(dst []Point, start int, direction vec, wall *segment) []Point {
	corner := s.corner(direction, wall)
	if len(dst) > start && s.sameCorner(dst[len(dst)-1], corner) {
		return dst
	}
	return append(dst, corner)
}

func (s *Shade) sameCorner(p, q Point) bool {
	return p.groundDistanceSquared(q) <= leeway*leeway*p.groundDistanceSquared(s.eye)
}
