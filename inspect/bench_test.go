package inspect

import (
	"math/rand/v2"
	"testing"
	"time"

	"github.com/sightline/sightline"
	"github.com/sightline/sightline/internal/moment"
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
	camera := moment.NewCamera(y.Server)
	before := y.Stats()
	var work time.Duration
	var size int
	for b.Loop() {
		camera.Order(0, moment.ToShow, func(m *moment.Moment) { work, size = work+m.Work, m.Size() })
		y.Step(1)
	}
	b.ReportMetric(float64(work)/float64(b.N), "ns/moment")
	b.ReportMetric(float64(y.Stats().Total.Sum()-before.Total.Sum()-work)/float64(b.N), "ns/tick")
	b.ReportMetric(float64(size), "B/moment")
}
