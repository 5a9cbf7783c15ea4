package prediction

import (
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"

	sl "github.com/sightline/sightline"
	"github.com/sightline/sightline/sightlinetest"
	"github.com/sightline/sightline/transport"
)

// noise is 17 bytes that nothing can compress.
type noise struct{ Bytes [17]uint8 }

type noiseResult struct{ ticks, lost, bytes, lead int }

// sendNoise plays with a link whose faults change in each tick, and checks each input that the server uses.
func sendNoise(t *testing.T, seed uint64, ticks int, faults func(*rand.Rand) transport.Faults, total *noiseResult) {
	schema := sl.NewSchema()
	sl.RegisterInput[noise](schema)
	g := sightlinetest.New(t, schema)
	g.Seed = seed
	random, inputs := rand.New(rand.NewPCG(seed, 7)), rand.NewChaCha8([32]byte{byte(seed)})
	c, sent := g.Join(poor), map[uint64]noise{}
	sl.Set(g, g.Spawn(nil), sl.Owner{Player: c.ID})
	sl.ProvideInput(c.Client, func(sl.Entity) (input noise, made bool) {
		_, _ = inputs.Read(input.Bytes[:])
		sent[c.Now()] = input
		return input, true
	})
	g.AddSystem(func(sim *sl.Sim) {
		for in := range sl.Inputs[noise](sim) {
			if in.Value != sent[sim.Now()] {
				require.FailNow(t, "the server used an input that was not made for its tick")
			}
			delete(sent, sim.Now())
		}
	})
	for range ticks {
		now := faults(random)
		c.Link.SetFaults(poor, now)
		g.Step(1)
		total.lead += int(c.Now()) - int(g.Now())
	}
	for tick := range sent {
		if tick <= g.Now() {
			total.lost++
		}
	}
	total.ticks, total.bytes = total.ticks+ticks, total.bytes+int(c.Stats().BytesSent)
}

func steadily(faults transport.Faults) func(*rand.Rand) transport.Faults {
	return func(*rand.Rand) transport.Faults { return faults }
}

// inBursts is the poor link, with an outage of 3 ticks on average every 2 seconds.
func inBursts() func(*rand.Rand) transport.Faults {
	out := false
	return func(random *rand.Rand) transport.Faults {
		out = out && random.IntN(3) != 0 || random.IntN(120) == 0
		if out {
			return down
		}
		return poor
	}
}

func TestAnInputOfSeventeenChangingBytes(t *testing.T) {
	for _, link := range []struct {
		name                string
		faults              func(*rand.Rand) transport.Faults
		mostBytes, mostLost float64
	}{
		{"poor", steadily(poor), 80, 1e-5},
		{"15% loss", steadily(transport.Faults{Delay: 3, Jitter: 2, Loss: 0.15}), 150, 1e-5},
		{"30% loss", steadily(transport.Faults{Delay: 3, Jitter: 2, Loss: 0.3}), 300, 1e-4},
		{"bursts", inBursts(), 230, 3e-3},
	} {
		t.Run(link.name, func(t *testing.T) {
			var total noiseResult
			for seed := range seeds(1) {
				sendNoise(t, seed, 3600, link.faults, &total)
			}
			ticks := float64(total.ticks)
			t.Logf("%d ticks: %d inputs lost, a lead of %.1f ticks, %.1f bytes a tick", total.ticks, total.lost, float64(total.lead)/ticks, float64(total.bytes)/ticks)
			require.LessOrEqual(t, float64(total.bytes)/ticks, link.mostBytes)
			require.LessOrEqual(t, float64(total.lost)/ticks, link.mostLost)
		})
	}
}
