package spatial

import (
	"fmt"
	"math"
	"math/big"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
)

// wallWorld is a random set of walls, kept in a Walls and in a list.
type wallWorld struct {
	*rand.Rand
	t       *testing.T
	lattice bool
	heights bool
	scale   float64
	walls   Walls
	ids     []WallID
	list    []Wall
}

const wallWorldSide = 40

// eachWallWorld covers lattices, where lines touch and overlap, and random floats, from empty to crowded.
func eachWallWorld(t *testing.T, seeds int, check func(t *testing.T, w *wallWorld)) {
	t.Helper()
	for seed := range seeds {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			w := &wallWorld{Rand: rand.New(rand.NewPCG(uint64(seed), 1)), t: t}
			w.lattice, w.heights, w.scale = seed%2 == 0, seed%4 >= 2, []float64{1, 0.1, 1024}[seed%3]
			for range []int{0, 12, 60, 150, 400}[seed%5] {
				w.add()
			}
			check(t, w)
		})
	}
}

// number is between 0 and limit.
func (w *wallWorld) number(limit int) float64 {
	if w.lattice {
		return float64(w.IntN(limit+1)) * w.scale
	}
	return w.Float64() * float64(limit) * w.scale
}

func (w *wallWorld) around(p Point, spread int) Point {
	shift := func(x float64) float64 {
		x += w.number(2*spread) - float64(spread)*w.scale
		if w.lattice {
			return math.Round(x/w.scale) * w.scale
		}
		return x
	}
	q := Point{X: shift(p.X), Y: shift(p.Y)}
	if w.heights {
		q.Height = float64(w.IntN(5))
	}
	return q
}

func (w *wallWorld) point() Point { return w.around(Point{}, wallWorldSide/2) }

func (w *wallWorld) cone() Cone {
	if w.IntN(2) == 0 {
		return Cone{}
	}
	return Cone{Facing: w.Float64()*20 - 10, Angle: w.Float64() * 7}
}

func (w *wallWorld) add() {
	wall := Wall{From: w.point(), Layer: Layer(w.IntN(8) / 7)}
	if len(w.list) > 0 && w.IntN(3) == 0 {
		wall.From = w.list[w.IntN(len(w.list))].To
	}
	wall.To = w.around(wall.From, []int{2, 3, 4, 12}[w.IntN(4)])
	if w.heights && w.IntN(3) > 0 {
		wall.Bottom = float64(w.IntN(3))
		wall.Top = wall.Bottom + float64(w.IntN(3))
	}
	if ground(wall.From) == ground(wall.To) {
		return
	}
	id, err := w.walls.Add(wall)
	require.NoError(w.t, err)
	w.ids, w.list = append(w.ids, id), append(w.list, wall)
}

func (w *wallWorld) addOrRemove() {
	if len(w.list) == 0 || w.IntN(2) == 0 {
		w.add()
		return
	}
	i := w.IntN(len(w.list))
	require.True(w.t, w.walls.Remove(w.ids[i]))
	w.ids, w.list = slices.Delete(w.ids, i, i+1), slices.Delete(w.list, i, i+1)
}

// wander aims a Shade for some ticks, in which the eye rests, walks or jumps, and walls come and go.
func (w *wallWorld) wander(ticks int, visit func(shade *Shade, eye Point, reach float64)) {
	var shade Shade
	eye, reach := w.point(), 15*w.scale
	for range ticks {
		switch event := w.IntN(40); {
		case event == 0:
			eye, reach = w.point(), w.number(wallWorldSide)
		case event < 4:
			w.addOrRemove()
		case event < 30 && w.lattice:
			eye = w.around(eye, 1)
		case event < 30:
			eye.X, eye.Y = eye.X+(w.number(1)-w.scale/2)/2, eye.Y+(w.number(1)-w.scale/2)/2
		}
		shade.Aim(&w.walls, 0, eye, reach)
		visit(&shade, eye, reach)
	}
}

func (w *wallWorld) clear(from, to Point) bool {
	_, blocked := w.walls.Blocker(0, from, to)
	return !blocked
}

// blocksExactly solves the problem in rational numbers: it narrows the shares of the line that lie on the wall.
func blocksExactly(wall Wall, from, to Point) bool {
	rat := func(x float64) *big.Rat { return new(big.Rat).SetFloat64(x) }
	sub := func(a, b *big.Rat) *big.Rat { return new(big.Rat).Sub(a, b) }
	mul := func(a, b *big.Rat) *big.Rat { return new(big.Rat).Mul(a, b) }
	first, last, possible := rat(0), rat(1), true
	atLeast := func(start, end, bound *big.Rat) {
		slope := sub(end, start)
		if slope.Sign() == 0 {
			possible = possible && start.Cmp(bound) >= 0
		} else if share := new(big.Rat).Quo(sub(bound, start), slope); slope.Sign() > 0 && share.Cmp(first) > 0 {
			first = share
		} else if slope.Sign() < 0 && share.Cmp(last) < 0 {
			last = share
		}
	}
	between := func(start, end *big.Rat, a, b float64) {
		atLeast(start, end, rat(min(a, b)))
		atLeast(sub(rat(0), start), sub(rat(0), end), rat(-max(a, b)))
	}
	side := func(p Point) *big.Rat {
		x, y := rat(wall.From.X), rat(wall.From.Y)
		return sub(mul(sub(rat(wall.To.X), x), sub(rat(p.Y), y)), mul(sub(rat(wall.To.Y), y), sub(rat(p.X), x)))
	}
	between(side(from), side(to), 0, 0)
	between(rat(from.X), rat(to.X), wall.From.X, wall.To.X)
	between(rat(from.Y), rat(to.Y), wall.From.Y, wall.To.Y)
	if wall.Bottom != 0 || wall.Top != 0 {
		between(rat(from.Height), rat(to.Height), wall.Bottom, wall.Top)
	}
	return possible && first.Cmp(last) <= 0
}
