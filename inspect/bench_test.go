package inspect

import (
	"math/rand/v2"
	"testing"

	"github.com/sightline/sightline"
)

// newLargeYard has 100,000 entities that all move, and 100 players who each see about 100.
func newLargeYard(t testing.TB) *yard {
	const side = 560
	y, random := newYard(t), rand.New(rand.NewPCG(1, 2))
	for i := 4; i < 100_000; i++ {
		if x, z := side*random.Float64(), side*random.Float64(); len(y.Clients) < 100 {
			y.addScout(x, z)
		} else {
			y.place(x, z)
		}
	}
	y.AddSystem(func(sim *sightline.Sim) {
		for _, at := range sightline.All[sightline.Position](sim) {
			at.X += (random.Float64() - 0.5) / 10
		}
	})
	y.Step(10)
	return y
}

// BenchmarkLook has the time that one picture takes from a tick, beside that tick's own.
func BenchmarkLook(b *testing.B) {
	y := newLargeYard(b)
	in := Handler(y.Server).(*inspector)
	before := y.Stats()
	var marks []byte
	for b.Loop() {
		_, marks = in.read(request{player: 3, entity: y.spy, blocks: true}, marks[:0])
		b.StopTimer()
		y.Step(1)
		b.StartTimer()
	}
	b.ReportMetric(float64(y.Stats().Total.Sum()-before.Total.Sum())/float64(b.N), "ns/tick")
	b.ReportMetric(float64(len(marks)), "B/picture")
}
