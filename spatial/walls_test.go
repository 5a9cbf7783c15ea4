package spatial

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func wallsOf(tb testing.TB, list ...Wall) *Walls {
	tb.Helper()
	var walls Walls
	for _, wall := range list {
		_, err := walls.Add(wall)
		require.NoError(tb, err)
	}
	return &walls
}

func wallAt(x1, y1, x2, y2 float64) Wall {
	return Wall{From: Point{X: x1, Y: y1}, To: Point{X: x2, Y: y2}}
}

func TestBadWallsAreNamed(t *testing.T) {
	for message, wall := range map[string]Wall{
		"(1, 2) to (1, 2) on layer 0: it has zero length": {From: Point{1, 2, 0}, To: Point{1, 2, 5}},
		"(NaN, 0) to (1, 1) on layer 0: a coordinate or":  wallAt(math.NaN(), 0, 1, 1),
		"(0, 0) to (1, -Inf) on layer 0: a coordinate or": wallAt(0, 0, 1, math.Inf(-1)),
		"height is not finite":                            {To: Point{X: 1}, Top: math.Inf(1)},
		"beyond 1e+30":                                    wallAt(0, 0, 1e200, 0),
		"layer 3: its top 1 is below its bottom 2":        {To: Point{X: 1}, Layer: 3, Bottom: 2, Top: 1},
	} {
		var walls Walls
		_, err := walls.Add(wall)
		require.ErrorIs(t, err, ErrInvalidWall)
		require.ErrorContains(t, err, message)
		assert.Zero(t, walls.Len())
	}
}

func TestWallIDsAreNotReused(t *testing.T) {
	walls := wallsOf(t, wallAt(0, 0, 1, 1))
	assert.True(t, walls.Remove(1))
	assert.False(t, walls.Remove(1))
	id, err := walls.Add(wallAt(0, 0, 1, 1))
	require.NoError(t, err)
	assert.Equal(t, WallID(2), id)
}

func TestAllListsWallsInOrder(t *testing.T) {
	eachWallWorld(t, 5, func(t *testing.T, w *wallWorld) {
		for range 100 {
			w.addOrRemove()
		}
		i := 0
		for id, wall := range w.walls.All() {
			require.Equal(t, w.ids[i], id)
			require.Equal(t, w.list[i], wall)
			i++
		}
		assert.Len(t, w.list, i)
		assert.Equal(t, i, w.walls.Len())
	})
}

func TestBlockerMatchesExactArithmetic(t *testing.T) {
	eachWallWorld(t, 60, func(t *testing.T, w *wallWorld) {
		if w.lattice && w.heights && w.scale != math.Round(w.scale) {
			return // Heights are rounded, and here lines graze the tops of walls at places that no float64 holds.
		}
		for range 150 {
			w.addOrRemove()
			from, layer := w.point(), Layer(w.IntN(8)/7)
			to := w.around(from, w.IntN(9))
			var want WallID
			for i, wall := range w.list {
				near := boxesTouch(wall, from, to)
				if wall.Layer == layer && near && blocksExactly(wall, from, to) {
					want = w.ids[i]
					break
				}
			}
			got, blocked := w.walls.Blocker(layer, from, to)
			require.Equal(t, want, got, "%v to %v", from, to)
			require.Equal(t, want != 0, blocked)
		}
	})
}

func TestNoLineSlipsThroughAJoint(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 2000 {
		centre := vec{random.Float64(), random.Float64()}.times(math.Pow(10, float64(random.IntN(8))))
		corners := make([]Point, 5)
		for i := range corners {
			corners[i] = centre.plus(heading((float64(i) + random.Float64()) * 2 * math.Pi / 5).times(3)).at(0)
		}
		walls := wallsOf(t, Polygon(corners...)...)
		for _, corner := range corners {
			beyond := centre.plus(ground(corner).minus(centre).times(1.1 + random.Float64()))
			_, blocked := walls.Blocker(0, centre.at(0), beyond.at(0))
			require.True(t, blocked, "from %v through %v", centre, corner)
		}
	}
}

func TestPolygonSkipsRepeatedCorners(t *testing.T) {
	a, b, c := Point{}, Point{X: 1}, Point{Y: 1}
	assert.Equal(t, []Wall{{From: a, To: b}, {From: b, To: c}, {From: c, To: a}}, Polygon(a, b, b, c, a))
	assert.Equal(t, []Wall{{From: a, To: b}}, Polygon(a, b))
	assert.Empty(t, Polygon(a))
	assert.Empty(t, Polygon())
}

func TestTilesWallOffSolidFromOpen(t *testing.T) {
	const columns, rows = 9, 6
	random := rand.New(rand.NewPCG(3, 4))
	for range 50 {
		solid := map[[2]int]bool{}
		for i := range columns * rows {
			solid[[2]int{i % columns, i / columns}] = random.IntN(2) == 0
		}
		list := Tiles(Point{X: 10, Y: -4}, 2, columns, rows, func(x, y int) bool { return solid[[2]int{x, y}] })
		walls := wallsOf(t, list...)
		middle := func(tile [2]int) Point { return Point{X: float64(11 + 2*tile[0]), Y: float64(-3 + 2*tile[1])} }
		for tile := range solid {
			x, y := tile[0], tile[1]
			for _, next := range [][2]int{{x + 1, y}, {x - 1, y}, {x, y + 1}, {x, y - 1}} {
				_, blocked := walls.Blocker(0, middle(tile), middle(next))
				require.Equal(t, solid[tile] != solid[next], blocked)
			}
		}
		for _, first := range list {
			for _, second := range list {
				inLine := first.From.X == second.To.X || first.From.Y == second.To.Y
				require.False(t, first.To == second.From && inLine, "%v and %v are one run", first, second)
			}
		}
	}
}

func TestConeMatchesAngles(t *testing.T) {
	random := rand.New(rand.NewPCG(5, 6))
	for range 20000 {
		cone := Cone{Facing: random.Float64()*40 - 20, Angle: random.Float64() * 7}
		eye, target := Point{X: 3, Y: 4}, Point{X: random.NormFloat64() * 9, Y: random.NormFloat64() * 9}
		off := math.Remainder(math.Atan2(target.Y-eye.Y, target.X-eye.X)-cone.Facing, 2*math.Pi)
		require.Equal(t, math.Abs(off) <= cone.Angle/2, cone.Contains(eye, target), "%v %v", cone, target)
	}
}

func TestConeEdgesCount(t *testing.T) {
	north := Cone{Facing: math.Pi / 2, Angle: math.Pi / 2}
	for _, target := range []Point{{}, {X: 7, Y: 7}, {X: -7, Y: 7}} {
		assert.True(t, north.Contains(Point{}, target), target)
	}
	assert.False(t, north.Contains(Point{}, Point{X: 7.000001, Y: 7}))
	for _, broken := range []Cone{{Angle: -1}, {Angle: math.NaN()}, {Facing: math.Inf(1), Angle: 1}} {
		assert.False(t, broken.Contains(Point{}, Point{X: 1}), broken)
	}
}
