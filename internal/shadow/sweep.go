package shadow

import (
	"cmp"
	"iter"
	"math"
	"slices"
)

// sweep collects the directions in which what an eye sees can change. Between two neighbours, one ray tells all.
// Places are offsets from the eye.
type sweep struct {
	start vec
	rays  []sweepRay
}

type sweepRay struct {
	direction vec
	order     float64
}

// begin starts at the right edge of the wedge, with rays no more than a turn's share apart.
func (s *sweep) begin(wedge Wedge, perTurn int) {
	s.start, s.rays = vec{1, 0}, s.rays[:0]
	if wedge.limited {
		right, left := wedge.edges()
		s.start = right
		s.add(left)
	}
	s.rays = append(s.rays, sweepRay{s.start, 0}, sweepRay{s.start, 4})
	for i, direction, by := 1, s.start, heading(2*math.Pi/float64(perTurn)); i < perTurn; i++ {
		direction = direction.rotated(by)
		s.add(direction)
	}
}

func (s *sweep) add(towards vec) {
	if !(towards.dot(towards) > 0) {
		return
	}
	order := towards.relativeTo(s.start).bearing()
	if order < 0 {
		order += 4
	}
	s.rays = append(s.rays, sweepRay{towards.unit(), order})
}

// addCircleCrossings adds the places where the line from a to b crosses a circle.
func (s *sweep) addCircleCrossings(a, b, centre vec, radius float64) {
	along := b.minus(a).unit()
	if enter, leave, hit := chord(centre.minus(a), radius, along); hit {
		for _, distance := range [...]float64{enter, leave} {
			if distance >= 0 && distance <= b.minus(a).length() {
				s.add(a.plus(along.times(distance)))
			}
		}
	}
}

// addCrossing adds the place where two lines cross.
func (s *sweep) addCrossing(a, b, c, d vec) {
	first, second, between := b.minus(a), d.minus(c), c.minus(a)
	onFirst, onSecond := between.cross(second)/first.cross(second), between.cross(first)/first.cross(second)
	if onFirst > 0 && onFirst < 1 && onSecond > 0 && onSecond < 1 {
		s.add(a.plus(first.times(onFirst)))
	}
}

// sweepGap is the room between two neighbouring rays. Its directions are unit vectors.
type sweepGap struct{ right, middle, left vec }

// gaps visits those inside the wedge from right to left, leaving out any that only rounding opened.
func (s *sweep) gaps(wedge Wedge) iter.Seq[sweepGap] {
	return func(yield func(sweepGap) bool) {
		slices.SortFunc(s.rays, func(a, b sweepRay) int {
			if a.order != b.order {
				return cmp.Compare(a.order, b.order)
			}
			return cmp.Or(cmp.Compare(a.direction.x, b.direction.x), cmp.Compare(a.direction.y, b.direction.y))
		})
		for i, left := range s.rays[1:] {
			right := s.rays[i]
			gap := sweepGap{right.direction, right.direction.plus(left.direction).unit(), left.direction}
			if left.order-right.order > edgeTolerance && wedge.holds(gap.middle) && !yield(gap) {
				return
			}
		}
	}
}

// chord gives the distances at which a ray from the origin enters and leaves a circle.
func chord(centre vec, radius float64, direction vec) (enter, leave float64, hit bool) {
	c := centre.relativeTo(direction)
	half := math.Sqrt((radius - c.y) * (radius + c.y))
	return c.x - half, c.x + half, half >= 0
}

// rayHit gives the distance at which a ray from the origin meets the endless line through a and b, and whether it does
// so between them.
func rayHit(direction, a, b vec) (distance float64, hit bool) {
	sideA, sideB := direction.cross(a), direction.cross(b)
	distance = a.cross(b) / (sideB - sideA)
	return distance, sideA*sideB <= 0 && distance >= 0
}
