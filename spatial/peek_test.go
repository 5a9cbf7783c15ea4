package spatial

import (
	"math"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// sidestepsOpen tries evenly spaced pairs of sidesteps.
func (w *wallWorld) sidestepsOpen(eye, target Point, size, step float64, tries int) bool {
	left := ground(target).minus(ground(eye)).unit().left()
	places := func(from Point, step float64) (reached []Point) {
		for i := range tries {
			// The odd factor keeps the places off the lattice. The hair rules out moves that only rounding lets by.
			to := ground(from).plus(left.times(0.9973 * step * (2*float64(i)/float64(tries-1) - 1))).at(from.Height)
			beside := func(hair float64) bool {
				shift := left.left().times(hair * w.scale)
				return w.clear(ground(from).plus(shift).at(from.Height), ground(to).plus(shift).at(to.Height))
			}
			if w.clear(from, to) && beside(1e-9) && beside(-1e-9) {
				reached = append(reached, to)
			}
		}
		return reached
	}
	targets := places(target, step+size)
	for _, from := range places(eye, step) {
		for _, to := range targets {
			if w.clear(from, to) {
				return true
			}
		}
	}
	return w.clear(eye, target)
}

// movesOpen tries pairs of moves, to so many places on a spiral round each end and as many on its rim.
func (w *wallWorld) movesOpen(eye, target Point, eyeStep, targetStep float64, tries int) bool {
	near := func(from Point, step float64) *Walls {
		var walls []Wall
		for _, wall := range w.list {
			if wall.Layer == 0 && ground(from).distanceTo(wall) <= step {
				walls = append(walls, wall)
			}
		}
		return wallsOf(w.t, walls...)
	}
	free := func(walls *Walls, from, to Point) bool {
		_, blocked := walls.Blocker(0, from, to)
		return !blocked
	}
	places := func(from Point, step float64) (reached []Point) {
		walls := near(from, step)
		for i := range 2 * tries {
			distance := step * min(math.Sqrt(float64(i)/float64(tries)), 1-leeway)
			if to := ground(from).plus(heading(0.1 + 2.39996*float64(i)).times(distance)).at(from.Height); free(walls, from, to) {
				reached = append(reached, to)
			}
		}
		return reached
	}
	targets, walls := places(target, targetStep), near(eye, math.Sqrt(eye.GroundDistanceSquared(target))+targetStep)
	return slices.ContainsFunc(places(eye, eyeStep), func(from Point) bool {
		return slices.ContainsFunc(targets, func(to Point) bool { return free(walls, from, to) })
	})
}

func TestPeeksMatchesTriedMoves(t *testing.T) {
	revealed, unconfirmed := 0, 0
	eachWallWorld(t, 60, func(t *testing.T, w *wallWorld) {
		w.wander(100, func(shade *Shade, eye Point, reach float64) {
			target, step, size := w.around(eye, 8), w.Float64()*2*w.scale, float64(w.IntN(2))*w.Float64()*w.scale
			if eye.GroundDistanceSquared(target) > reach*reach {
				return
			}
			var fresh Shade
			fresh.Aim(&w.walls, 0, eye, reach)
			got := shade.Peeks(target, size, step)
			require.Equal(t, fresh.Peeks(target, size, step), got, "the answer depends on history")
			// The line between the moved ends may slant, which takes this much off their steps.
			share := math.Sqrt(1 - (2*step+size)*(2*step+size)/eye.GroundDistanceSquared(target))
			switch {
			case w.clear(eye, target):
				require.True(t, got)
			case got:
				revealed++
				if !w.movesOpen(eye, target, step, step+size, 10) && !w.movesOpen(eye, target, step, step+size, 400) {
					unconfirmed++
				}
			case ground(eye) != ground(target) && w.sidestepsOpen(eye, target, size, step, 6):
				require.Failf(t, "a sidestep was missed", "%v to %v by %v and %v", eye, target, step, size)
			case share > 0 && eye.Height == target.Height:
				require.False(t, w.movesOpen(eye, target, share*step, share*(step+size), 20), "%v to %v by %v and %v", eye, target, step, size)
			}
		})
	})
	t.Log(revealed, "revealed,", unconfirmed, "through gaps finer than the tries")
	assert.Less(t, unconfirmed, revealed/50)
}

func TestPeeksWalksRoundAWallThatStopsEverySidestep(t *testing.T) {
	var shade Shade
	walls := wallsOf(t, wallAt(-1, 0.1, 0.3, 0.1), wallAt(-1, -0.1, 1, -0.1), wallAt(2, -3, 2, 0.2))
	near, far := Point{}, Point{X: 20}
	for _, ends := range [][2]Point{{near, far}, {far, near}} {
		shade.Aim(walls, 0, ends[0], 30)
		assert.True(t, shade.Peeks(ends[1], 0, 0.8))
		assert.False(t, shade.Peeks(ends[1], 0, 0.3))
	}
}

func TestPeeksNeverSeesIntoAClosedRoom(t *testing.T) {
	eachWallWorld(t, 20, func(t *testing.T, w *wallWorld) {
		side := 5 * w.scale
		for _, wall := range Polygon(Point{X: side}, Point{Y: side}, Point{X: -side}, Point{Y: -side}) {
			_, err := w.walls.Add(wall)
			require.NoError(t, err)
		}
		depth := func(p Point) float64 { return 1 - (math.Abs(p.X)+math.Abs(p.Y))/side }
		var shade Shade
		for range 500 {
			eye, target := w.around(Point{}, 7), w.around(Point{}, 4)
			shade.Aim(&w.walls, 0, eye, 4*side)
			if depth(eye) < -leeway && depth(target) > leeway {
				require.False(t, shade.Peeks(target, w.number(2), w.number(8)), "%v to %v", eye, target)
			}
		}
	})
}
