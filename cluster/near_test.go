package cluster

import (
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sightline/sightline"
	"github.com/sightline/sightline/ecs"
	"github.com/sightline/sightline/sightlinetest"
	"github.com/sightline/sightline/spatial"
	"github.com/sightline/sightline/transport"
)

// A belfry has bells that ring for those near them, and players whose pawns walk and jump. A pawn's tag is its player.
type belfry struct {
	// places has where each pawn goes in the next tick, and radii how far each bell is heard in it.
	places, radii map[int]float64
	round         int
}

const (
	bells, firstBell = 8, 100
	// untilCalm is how many ticks a new cluster sends each event to every gateway, and a few more.
	untilCalm = 20
)

func (b *belfry) config() Config {
	config := also(gameConfig(6), func(server *sightline.Server) {
		server.AddSystem(func(sim *sightline.Sim) {
			for e, tag := range sightline.Simulated[Tag](sim) {
				at := sightline.Get[sightline.Position](sim, e)
				if x, moves := b.places[tag.N]; moves {
					at.X = x
				} else if radius, rings := b.radii[tag.N]; rings {
					must(sightline.Emit(sim, Notice{1000*b.round + tag.N}, sightline.Near(0, spatial.Point{X: at.X}, radius)))
				}
			}
		})
	})
	config.Options = append(config.Options, sightline.TokenSource(rand.NewChaCha8([32]byte{})))
	return config
}

func (b *belfry) populate(sim *sightline.Sim, players ...sightline.PlayerID) {
	for i := range bells {
		spawnAt(sim, firstBell+i, 2+8*float64(i))
	}
	for _, id := range players {
		pawn := spawnAt(sim, int(id), 0)
		sightline.Set(sim, pawn, sightline.Owner{Player: id})
		sightline.Set(sim, pawn, sightline.ScopeListed)
		sightline.Set(sim, pawn, ecs.Pawn{Player: id})
	}
}

func (b *belfry) ring(random *rand.Rand) {
	b.round, b.radii = b.round+1, map[int]float64{}
	for i := range bells {
		b.radii[firstBell+i] = 12 * random.Float64() * random.Float64()
	}
}

func (b *belfry) move(random *rand.Rand, player int) {
	b.places[player] += random.Float64() - 0.5
	if random.IntN(3) == 0 {
		b.places[player] = 60 * random.Float64()
	}
}

func listen(c *sightlinetest.Client) *[]int {
	heard := &[]int{}
	sightline.OnEvent(c.Client, func(n Notice) { *heard = append(*heard, n.N) })
	return heard
}

func TestNearEventsReachWhomTheyDoOnOneServer(t *testing.T) {
	forSeeds(t, 1, func(t *testing.T, seed uint64) {
		b, random := &belfry{places: map[int]float64{}}, rand.New(rand.NewPCG(seed, 0))
		config := b.config()
		rig, single := newRig(t, config, 3, 3), sightlinetest.New(t, config.Schema)
		require.NoError(t, config.Setup(single.Server))
		var heard [][2]*[]int
		for i := range 6 {
			heard = append(heard, [2]*[]int{listen(single.Join(transport.Faults{})), listen(rig.join(i % 3))})
		}
		rig.step(1)
		for _, s := range [...]*sightline.Server{single.Server, rig.Workers[0].Server} {
			b.populate(s.Sim, 1, 2, 3)
			s.SetTeam(1, 1)
			s.SetTeam(2, 1)
			for id, watch := range map[sightline.PlayerID]sightline.Watch{4: {Player: 3}, 5: {Team: 1}, 6: {All: true}} {
				s.Spectate(id, watch)
			}
		}
		single.Step(untilCalm)
		rig.step(untilCalm)
		for range 60 {
			b.ring(random)
			for player := 1; player <= 3; player++ {
				b.move(random, player)
			}
			single.Step(1)
			rig.step(1)
			for i, pair := range heard {
				require.ElementsMatch(t, *pair[0], *pair[1], "player %d", i+1)
			}
		}
		assert.NotEmpty(t, *heard[0][1])
	})
}

func TestNearEventsGoOnlyToGatewaysWithAPlayerNear(t *testing.T) {
	received := func(radii map[int]float64) (bytes [2]uint64) {
		b := &belfry{places: map[int]float64{1: 10, 2: 30}}
		rig := newRig(t, b.config(), 3, 2)
		near, far := rig.join(0), rig.join(1)
		rig.step(1)
		b.populate(rig.Workers[0].Server.Sim, near.ID, far.ID)
		rig.step(untilCalm)
		b.radii = radii
		for i, g := range rig.Gateways {
			bytes[i] -= g.Stats().BytesReceived
		}
		rig.step(10)
		for i, g := range rig.Gateways {
			bytes[i] += g.Stats().BytesReceived
		}
		return bytes
	}
	quiet, ringing := received(nil), received(map[int]float64{firstBell + 1: 8, firstBell + 2: 3, firstBell + 6: 4})
	assert.Greater(t, ringing[0], quiet[0])
	assert.Equal(t, quiet[1], ringing[1])
}

func TestHowANearEventComesTellsNothingOfWhoElseHearsIt(t *testing.T) {
	play := func(roaming bool) *sightlinetest.Client {
		b, open, hidden := &belfry{places: map[int]float64{}}, rand.New(rand.NewPCG(1, 0)), rand.New(rand.NewPCG(2, 0))
		rig := newRig(t, b.config(), 3, 1)
		player, enemy := rig.join(0), rig.join(0)
		heard := listen(player)
		rig.step(1)
		b.populate(rig.Workers[0].Server.Sim, player.ID, enemy.ID)
		rig.step(untilCalm)
		for range 60 {
			b.ring(open)
			b.move(open, int(player.ID))
			if roaming {
				b.move(hidden, int(enemy.ID))
			}
			rig.step(1)
		}
		require.NotEmpty(t, *heard)
		return player
	}
	sightlinetest.RequireSameBytes(t, play(false), play(true))
}
