package spatial

import (
	"math"
	"slices"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sightline/sightline/internal/shadow"
)

func TestClearMatchesBlocker(t *testing.T) {
	eachWallWorld(t, 60, func(t *testing.T, w *wallWorld) {
		w.wander(150, func(shade *Shade, eye Point, _ float64) {
			for range w.IntN(60) {
				if target := w.around(eye, 1+w.IntN(16)); w.clear(eye, target) != shade.Clear(target) {
					require.Failf(t, "Clear and Blocker differ", "%v to %v", eye, target)
				}
			}
		})
	})
}

func TestClearEachMatchesBlocker(t *testing.T) {
	eachWallWorld(t, 120, func(t *testing.T, w *wallWorld) {
		_, err := w.walls.Add(wallAt(-4000*w.scale, -3990*w.scale, 9000*w.scale, 9010*w.scale))
		require.NoError(t, err)
		w.wander(150, func(shade *Shade, eye Point, _ float64) {
			targets, spread := make([]Point, 1+w.IntN(150)+w.IntN(200)/199*tableBatch), 1+w.IntN(14)
			for i := range targets {
				targets[i] = w.around(eye, spread)
			}
			odd := []Point{{X: math.NaN()}, {Y: 1e200}, {Height: math.Inf(1)}, eye, eye, eye}
			targets[w.IntN(len(targets))] = odd[w.IntN(len(odd))]
			got := make([]bool, len(targets))
			shade.ClearEach(targets, got)
			for i, target := range targets {
				if w.clear(eye, target) != got[i] {
					require.Failf(t, "ClearEach and Blocker differ", "%v to %v", eye, target)
				}
			}
		})
	})
}

func TestAimReportsEveryChange(t *testing.T) {
	eachWallWorld(t, 20, func(t *testing.T, w *wallWorld) {
		var shade Shade
		eye, targets, before := w.point(), make([]Point, 30), [30]bool{}
		for i := range targets {
			targets[i] = w.around(eye, 4)
		}
		for range 200 {
			w.addOrRemove()
			changed := shade.Aim(&w.walls, 0, eye, 6*w.scale)
			for i, target := range targets {
				if changed {
					before[i] = shade.Clear(target)
				}
				require.Equal(t, w.clear(eye, target), before[i])
			}
		}
	})
}

func TestShadesShareWallsBetweenGoroutines(t *testing.T) {
	eachWallWorld(t, 5, func(t *testing.T, w *wallWorld) {
		var group sync.WaitGroup
		for range 4 {
			eye, target := w.point(), w.point()
			look := func() [2]bool {
				var shade Shade
				shade.Aim(&w.walls, 0, eye, 60*w.scale)
				return [2]bool{shade.Peeks(target, 0, 2*w.scale), shade.ClearToDisc(target, w.scale, 60*w.scale, Cone{})}
			}
			want := look()
			group.Go(func() { assert.Equal(t, want, look()) })
		}
		group.Wait()
	})
}

func TestAimIgnoresFarWallsAndMissesNoNearOne(t *testing.T) {
	walls := wallsOf(t, wallAt(-3, -1, -3, 1))
	add := func(wall Wall) {
		_, err := walls.Add(wall)
		require.NoError(t, err)
	}
	var shade Shade
	assert.True(t, shade.Aim(walls, 0, Point{}, 10))
	assert.True(t, shade.Clear(Point{X: 5}))
	add(wallAt(100, 0, 100, 1))
	assert.False(t, shade.Aim(walls, 0, Point{}, 10))

	add(wallAt(3, -1, 3, 1))
	for range rememberedChanges {
		add(wallAt(100, 0, 100, 1))
	}
	assert.True(t, shade.Aim(walls, 0, Point{}, 10))
	assert.False(t, shade.Clear(Point{X: 5}))
	assert.True(t, shade.Aim(walls, 1, Point{}, 10))
	assert.True(t, shade.Clear(Point{X: 5}))
}

func TestShadeHidesWhatIsNotFinite(t *testing.T) {
	var shade Shade
	assert.False(t, shade.Clear(Point{}))
	walls := wallsOf(t, wallAt(3, -1, 3, 1))
	for _, bad := range []Point{{X: math.NaN()}, {Y: math.Inf(1)}, {Height: math.NaN()}} {
		for _, pair := range [][2]Point{{bad, {}}, {{}, bad}} {
			shade.Aim(walls, 0, pair[0], math.Inf(1))
			assert.False(t, shade.Clear(pair[1]))
			assert.False(t, shade.Peeks(pair[1], 0, 1))
			assert.False(t, shade.ClearToDisc(pair[1], 1, 10, Cone{}))
		}
		assert.Empty(t, walls.Outline(nil, 0, bad, 10, Cone{}))
	}
}

func TestShadeTakesExtremeNumbers(t *testing.T) {
	eachWallWorld(t, 10, func(t *testing.T, w *wallWorld) {
		var shade Shade
		extremes := []float64{0, 1e-310, 1e-100, 1, 1e17, 1e39, 1e200, math.MaxFloat64}
		extreme := func() float64 { return extremes[w.IntN(len(extremes))] }
		for range 200 {
			eye, target := Point{X: extreme(), Y: w.number(9)}, Point{X: w.number(9), Y: -extreme()}
			shade.Aim(&w.walls, 0, eye, extreme())
			shade.ClearToDisc(target, extreme(), extreme(), w.cone())
			var each [2 * fewTargets]bool
			shade.ClearEach(slices.Repeat([]Point{target}, len(each)), each[:])
			require.Equal(t, w.clear(eye, target), each[0], "%v to %v", eye, target)
			peeks := shade.Peeks(target, extreme(), extreme())
			require.Equal(t, w.clear(eye, target), shade.Clear(target), "%v to %v", eye, target)
			require.True(t, peeks || !w.clear(eye, target), "%v to %v", eye, target)
		}
	})
}

// discShows tries points on rings of the disc.
func (w *wallWorld) discShows(eye, centre Point, size, radius float64, cone Cone, rings int) bool {
	wedge := shadow.Cone(cone).Wedge()
	for ring := range rings {
		for i := range 8 * rings {
			distance := 0.99999 * size * (1 - float64(ring)/float64(rings))
			out := heading(0.1 + float64(i)*math.Pi/4/float64(rings)).times(distance)
			p := ground(centre).plus(out).at(centre.Height)
			if eye.GroundDistanceSquared(p) <= radius*radius && wedge.Contains(shadow.Point(eye), shadow.Point(p)) && w.clear(eye, p) {
				return true
			}
		}
	}
	return false
}

func TestClearToDiscMatchesTriedPoints(t *testing.T) {
	partly, unconfirmed := 0, 0
	eachWallWorld(t, 60, func(t *testing.T, w *wallWorld) {
		w.wander(100, func(shade *Shade, eye Point, reach float64) {
			centre, size, radius, cone := w.around(eye, 9), w.Float64()*3*w.scale, reach*(1-w.Float64()/2), w.cone()
			got, shows := shade.ClearToDisc(centre, size, radius, cone), w.discShows(eye, centre, size, radius, cone, 4)
			require.True(t, got || !shows, "%v to %v size %v radius %v %v", eye, centre, size, radius, cone)
			if got && !w.discShows(eye, centre, 0, radius, cone, 1) {
				partly++
				if !shows && !w.discShows(eye, centre, size, radius, cone, 60) {
					unconfirmed++
				}
			}
		})
	})
	t.Log(partly, "partly seen,", unconfirmed, "of them by parts finer than the tries")
	assert.Less(t, unconfirmed, partly/50)
}

func TestDiscThatTouchesTheEdgeOfSightCounts(t *testing.T) {
	var shade Shade
	shade.Aim(nil, 0, Point{}, 10)
	assert.True(t, shade.ClearToDisc(Point{X: 12}, 2, 10, Cone{}))
	assert.False(t, shade.ClearToDisc(Point{X: 12.001}, 2, 10, Cone{}))
}

func polygonHolds(corners []Point, p Point) (inside bool) {
	for i, a := range corners {
		b := corners[(i+1)%len(corners)]
		if (a.Y > p.Y) != (b.Y > p.Y) && p.X < a.X+(b.X-a.X)*(p.Y-a.Y)/(b.Y-a.Y) {
			inside = !inside
		}
	}
	return inside
}

func TestOutlineHoldsWhatIsSeen(t *testing.T) {
	eachWallWorld(t, 60, func(t *testing.T, w *wallWorld) {
		for range 8 {
			eye, radius, cone := w.point(), w.number(25), w.cone()
			outline := w.walls.Outline([]Point{{X: 7}}, 0, eye, radius, cone)
			require.Equal(t, Point{X: 7}, outline[0])
			for range 200 {
				share := w.Float64() * 1.1
				p := ground(eye).plus(heading(w.Float64() * 7).times(share * radius)).at(eye.Height)
				if share > 0.998 && share <= 1 {
					continue // between the circle and its chords
				}
				seen := share <= 1 && radius > 0 && cone.Contains(eye, p) && w.clear(eye, p)
				require.Equal(t, seen, polygonHolds(outline[1:], p), "%v to %v radius %v %v", eye, p, radius, cone)
			}
		}
	})
}
