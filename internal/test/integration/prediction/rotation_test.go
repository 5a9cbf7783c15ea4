package prediction

import (
	"math"
	"testing"

	"github.com/stretchr/testify/require"

	sl "github.com/sightline/sightline"
)

type (
	Quat   struct{ X, Y, Z, W float32 }
	Facing struct {
		Rot Quat    `sightline:"quaternion,precision=0.3"`
		Yaw float32 `sightline:"angle=degrees,precision=1"`
	}
)

func (a Quat) times(b Quat) Quat {
	return Quat{
		a.W*b.X + a.X*b.W + a.Y*b.Z - a.Z*b.Y, a.W*b.Y - a.X*b.Z + a.Y*b.W + a.Z*b.X,
		a.W*b.Z + a.X*b.Y - a.Y*b.X + a.Z*b.W, a.W*b.W - a.X*b.X - a.Y*b.Y - a.Z*b.Z,
	}
}

func turnBy(degrees float64) Quat {
	sin, cos := math.Sincos(degrees * math.Pi / 360)
	return Quat{float32(sin * 0.36), float32(sin * 0.48), float32(sin * -0.8), float32(cos)}
}

func (a Quat) degreesTo(b Quat) float64 {
	turn := a.times(Quat{-b.X, -b.Y, -b.Z, b.W})
	return math.Asin(math.Sqrt(float64(turn.X*turn.X+turn.Y*turn.Y+turn.Z*turn.Z))) * 360 / math.Pi
}

func TestRotationsRollBackOnlyWhenTheyDiffer(t *testing.T) {
	schema := newSchema()
	sl.RegisterInput[Move](schema)
	sl.Replicate[Facing](schema)
	g := newGameOf(t, schema)
	g.share(func(sim *sl.Sim) {
		for in := range sl.Inputs[Move](sim) {
			if facing := sl.Get[Facing](sim, in.Entity); facing != nil {
				facing.Rot, facing.Yaw = turnBy(in.Value.X).times(facing.Rot), facing.Yaw+float32(in.Value.X)
			}
		}
	})
	p := g.join(slow)
	settle := func() (rollbacks uint64) {
		p.input = func() (Move, bool) { return Move{}, true }
		g.Step(20)
		ours, theirs := sl.Get[Facing](p, p.own), sl.Get[Facing](g, p.pawn)
		require.Less(t, ours.Rot.degreesTo(theirs.Rot), 0.6)
		require.Less(t, math.Abs(math.Remainder(float64(ours.Yaw-theirs.Yaw), 360)), 1.5)
		return p.Stats().Rollbacks
	}
	var before uint64
	for _, start := range []Quat{turnBy(180), turnBy(179.99), turnBy(180.01), {Y: -1}, {0.5, -0.5, 0.1, -0.7}} {
		sl.Set(g, p.pawn, Facing{start, 179.9})
		before = settle()
		for _, speed := range []float64{0, 0.004, -0.011, 1.7, 31, -173} {
			p.input = func() (Move, bool) { return Move{X: speed}, true }
			g.Step(40)
			require.Equal(t, before, settle(), "from %v at %v degrees a tick", start, speed)
		}
	}
	facing := sl.Get[Facing](g, p.pawn)
	facing.Rot = facing.Rot.times(turnBy(2))
	require.Equal(t, before+1, settle())
}
