package private

import (
	"fmt"
	"math"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/sightline/sightline"
	"github.com/sightline/sightline/bench/workload"
	"github.com/sightline/sightline/ecs"
	"github.com/sightline/sightline/systems/audience"
)

type (
	loot       struct{ Gold, Gems uint16 }
	storedLoot struct{ Items []item }
)

const (
	crates = 10_000
	reach  = 4
)

func admitAll(sightline.Entity, sightline.PlayerID, sightline.Entity) bool { return true }

// A variant of mmo.
type variant struct {
	name   string
	crates int
	fill   func(*sightline.Server, sightline.Entity) error
}

var variants = []variant{
	{"mmo", 0, nil},
	{"bare", crates, func(*sightline.Server, sightline.Entity) error { return nil }},
	{"plain", crates, func(s *sightline.Server, e sightline.Entity) error {
		sightline.Set(s, e, loot{50, 2})
		return nil
	}},
	{"stored", crates, func(s *sightline.Server, e sightline.Entity) error {
		return sightline.StoreOf[storedLoot](s).Set(e, storedLoot{newItems(4, int(e.ID()))})
	}},
}

func (v variant) start(b *testing.B) *workload.Crew {
	schema, seed := workload.NewSchema(), workload.EnvSeed(b)
	if v.crates > 0 {
		sightline.Replicate[loot](schema, audience.Custom)
		sightline.ReplicateStored[storedLoot](schema, audience.Custom)
	}
	game, err := workload.New(workload.MMO, seed, schema)
	require.NoError(b, err)
	server, side := game.Server, int(float64(game.Side)/workload.Unit)
	if v.crates > 0 {
		require.NoError(b, sightline.SetRule[loot](server, admitAll, audience.Reach(reach)))
		require.NoError(b, sightline.SetRule[storedLoot](server, admitAll, audience.Reach(reach)))
	}
	for i := range v.crates {
		e := server.Spawn(nil)
		sightline.Set(server, e, sightline.Position{
			X: float64(seed.Below(side, i, -1, 0)) * workload.Unit, Y: float64(seed.Below(side, i, -1, 1)) * workload.Unit,
		})
		sightline.Set(server, e, sightline.ScopeSight)
		require.NoError(b, v.fill(server, e))
	}
	crew, err := game.Connect(workload.Perfect)
	require.NoError(b, err)
	run(b, crew, workload.WarmTicks)
	return crew
}

func run(b *testing.B, crew *workload.Crew, ticks int) (total time.Duration) {
	for range ticks {
		took, err := crew.Tick()
		require.NoError(b, err)
		total += took
	}
	return total
}

func median(values []float64) float64 { return slices.Sorted(slices.Values(values))[len(values)/2] }

// BenchmarkCrates runs mmo alone, with crates that have no loot, and with loot as a component and as a stored value.
// They take turns, one refresh interval each, so that the machine's drift falls on all alike. It reports the median of
// each one's ratio to mmo in the same round.
func BenchmarkCrates(b *testing.B) {
	crews, ratios := make([]*workload.Crew, len(variants)), make([][]float64, len(variants))
	for i, v := range variants {
		crews[i] = v.start(b)
	}
	var alone []float64
	for b.Loop() {
		for i, crew := range crews {
			run(b, crew, 2) // to fill the caches again
			took := run(b, crew, audience.DefaultRefresh).Seconds() * 1e3 / audience.DefaultRefresh
			if i == 0 {
				alone = append(alone, took)
			}
			ratios[i] = append(ratios[i], took/alone[len(alone)-1])
		}
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(median(alone), "mmo-ms")
	for i, v := range variants[1:] {
		b.ReportMetric(100*(median(ratios[i+1])-1), v.name+"-%")
	}
}

// BenchmarkReach times one evaluation, with players as dense as in mmo. It is the difference between a tick that
// evaluates every crate and one that evaluates a single crate. It also times following the edges of all reaches, for each
// pawn that takes a step.
func BenchmarkReach(b *testing.B) {
	for _, players := range []int{100, 10_000} {
		b.Run(fmt.Sprint(players), func(b *testing.B) {
			server, all := scatter(b, players)
			tick := func(dirty []sightline.Entity) float64 {
				for _, e := range dirty {
					server.MarkAudienceDirty(e)
				}
				start := time.Now()
				require.NoError(b, server.Tick())
				return float64(time.Since(start))
			}
			var each, moving []float64
			step := 0.1
			for b.Loop() {
				tick(nil) // the tick after a large one finds its caches cold
				one := tick(all[:1])
				each = append(each, (tick(all)-one)/float64(len(all)-1))
				for pawn := range sightline.All[ecs.Pawn](server) {
					sightline.Get[sightline.Position](server, pawn).X += step
				}
				moving, step = append(moving, (tick(nil)-one)/float64(players)), -step
			}
			b.ReportMetric(median(each), "ns/op")
			b.ReportMetric(median(moving), "ns/moving-pawn")
		})
	}
}

func scatter(b *testing.B, players int) (server *sightline.Server, all []sightline.Entity) {
	schema := sightline.NewSchema()
	sightline.Replicate[loot](schema, audience.Custom)
	server, err := sightline.NewServer(sightline.NewWorld(), schema, sightline.DefaultScope(sightline.ScopeListed), sightline.Threads(1))
	require.NoError(b, err)
	require.NoError(b, sightline.SetRule[loot](server, admitAll, audience.Reach(reach), audience.Refresh(0)))
	side, seed := int(float64(workload.MMO.Side)*math.Sqrt(float64(players)/float64(workload.MMO.Players))), workload.EnvSeed(b)
	for i := range players + crates {
		e := server.Spawn(nil)
		sightline.Set(server, e, sightline.Position{X: float64(seed.Below(side, i, 0, 0)), Y: float64(seed.Below(side, i, 0, 1))})
		if i < players {
			server.SetPawn(server.AddPlayer(), e)
		} else {
			sightline.Set(server, e, loot{})
			all = append(all, e)
		}
	}
	return server, all
}
