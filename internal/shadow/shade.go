package shadow

import "math"

// Shade answers what the walls hide from one eye. Keep one for each source of sight, and use it from one goroutine at a
// time. What it remembers changes only its speed, never its answers. The zero value sees nothing until it is aimed.
type Shade struct {
	walls   *Walls
	version uint64
	eye     Point
	reach   float64
	aimed   bool

	// near lists the walls within covered of anchor, once gathered is set.
	gathered bool
	near     []Slot
	anchor   vec
	covered  float64
	step     float64 // the longest that Peeks was asked about

	fan    *wallFan   // nil until many walls are near
	table  *wallTable // nil until ClearEach has many targets, or Peeks is asked
	covers *[fanSectors]cover
}

const (
	// shadeMargin is how much farther than needed a Shade gathers walls, as a share of its reach.
	shadeMargin = 1.0 / 8
	// maxShadeReach takes in every wall, and keeps products of four distances finite.
	maxShadeReach = 1e40
	// fewWalls is how many walls are quicker to test one by one than to sort by direction.
	fewWalls = 6
)

// Aim puts the eye in its place, among walls that may be nil. It reports whether earlier answers may have changed.
func (s *Shade) Aim(walls *Walls, eye Point, reach float64) (changed bool) {
	if !eye.finite() || !(reach >= 0) {
		changed, s.aimed = s.aimed, false
		return changed
	}
	reach = min(reach, maxShadeReach)
	changed = !s.aimed || eye != s.eye || reach != s.reach
	if reach < s.reach/2 {
		s.gathered = false
	}
	s.aimed, s.eye, s.reach = true, eye, reach
	changed = s.follow(walls) || changed
	s.checkCover()
	return changed
}

// follow catches up with the walls, and reports whether any near the eye came or went.
func (s *Shade) follow(walls *Walls) (changed bool) {
	if walls != s.walls {
		s.walls, s.fan, s.table, s.covers, changed = walls, nil, nil, nil, true
	}
	if walls == nil {
		s.near, s.gathered = nil, false
		return changed
	}
	if !changed && s.version != walls.version {
		changed = walls.changedSince(s.version, s.watched())
	}
	s.version, s.gathered = walls.version, s.gathered && !changed
	return changed
}

func (s *Shade) watched() box {
	if s.gathered {
		return boxAround(s.anchor.at(0), s.covered)
	}
	return boxAround(s.eye, s.needed())
}

func (s *Shade) needed() float64 { return (s.reach + s.step) * (1 + leeway) }

// checkCover drops what the eye has moved out of.
func (s *Shade) checkCover() {
	eye := ground(s.eye)
	s.gathered = s.gathered && eye.minus(s.anchor).length()+s.needed() <= s.covered
	if s.fan != nil {
		s.fan.track(eye, s.gathered)
	}
	if s.table != nil {
		s.table.track(eye)
	}
}

// prepare does the work that Aim put off, and reports whether the fan is in use.
func (s *Shade) prepare() bool {
	if !s.gathered {
		s.gather()
	}
	if len(s.near) <= fewWalls {
		return false
	}
	if s.fan == nil {
		s.fan = newWallFan(s.walls.segments, s.near, ground(s.eye))
	}
	if !s.fan.ready {
		s.fan.build(s.walls.segments, s.near, s.step)
	}
	return true
}

func (s *Shade) gather() {
	s.anchor, s.covered = ground(s.eye), s.needed()*(1+shadeMargin)
	s.near, s.gathered = s.near[:0], true
	s.walls.search(s.watched(), func(slot Slot, wall *segment) {
		if wall.distanceFrom(s.anchor) <= s.covered+leeway*wall.extentFrom(s.anchor) {
			s.near = append(s.near, slot)
		}
	})
	if s.fan != nil {
		s.fan.ready = false
	}
	if s.table != nil {
		s.table.ready = false
	}
}

// extentFrom is at least the distance to any part of the wall. Rounding errors grow with it.
func (s *segment) extentFrom(p vec) float64 {
	return math.Abs(s.a.x-p.x) + math.Abs(s.a.y-p.y) + math.Abs(s.b.x-p.x) + math.Abs(s.b.y-p.y)
}

// reaches reports whether the gathered walls are enough for a target.
func (s *Shade) reaches(target *Point) bool {
	return s.eye.groundDistanceSquared(*target)+(target.Height-target.Height) <= s.reach*s.reach*(1+leeway)
}

// Clear reports whether no wall blocks the line from the eye to target. It agrees with Walls.Blocker for every target,
// and is fast for those within reach.
func (s *Shade) Clear(target Point) bool {
	if !s.aimed {
		return false
	}
	if s.walls == nil || !s.reaches(&target) {
		return s.clearByTree(target)
	}
	if (s.fan == nil || !s.fan.ready) && !s.prepare() {
		return s.noneBlocks(s.near, s.eye, target)
	}
	segments, line := s.walls.segments, ground(target).minus(ground(s.eye))
	direction := directionOf(line)
	hint := &s.fan.lastBlocker[direction]
	if segments[*hint].blocks(&s.eye, &target) {
		return false
	}
	for slot := range s.fan.along(direction, line.length()) {
		if segments[slot].blocks(&s.eye, &target) {
			*hint = slot
			return false
		}
	}
	return true
}

func (s *Shade) clearByTree(target Point) bool {
	_, blocked := s.walls.Blocker(s.eye, target)
	return !blocked
}

func (s *Shade) noneBlocks(slots []Slot, from, to Point) bool {
	for _, slot := range slots {
		if s.walls.segments[slot].blocks(&from, &to) {
			return false
		}
	}
	return true
}
