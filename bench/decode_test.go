package bench

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sightline/sightline"
	"github.com/sightline/sightline/bench/workload"
	"github.com/sightline/sightline/transport"
)

// state is all that a client may know of one entity.
type state struct {
	at           sightline.Position
	kind, health uint8
	ammo         int // -1 for none
}

func stateOf(side sightline.Side, e sightline.Entity) state {
	s := state{*sightline.Get[sightline.Position](side, e), sightline.Get[workload.Kind](side, e).ID, sightline.Get[workload.Health](side, e).Points, -1}
	if ammo := sightline.Get[workload.Ammo](side, e); ammo != nil {
		s.ammo = int(ammo.Rounds)
	}
	return s
}

func inSight(game *workload.Game, player int) map[state]int {
	states, eye := map[state]int{}, *sightline.Get[sightline.Position](game.Server, game.Numbered[player])
	for e, at := range sightline.All[sightline.Position](game.Server) {
		if dx, dy := at.X-eye.X, at.Y-eye.Y; dx*dx+dy*dy <= float64(game.Sight*game.Sight) {
			s := stateOf(game.Server, e)
			if e != game.Numbered[player] {
				s.ammo = -1
			}
			states[s]++
		}
	}
	return states
}

// The benchmarks do not decode. Here two players have real clients, which must be exact.
func TestWorkloadsDecodeExactly(t *testing.T) {
	const decoders, joinTicks = 2, 3
	smallCrowd := workload.Workload{Name: "small crowd", Players: 60, Entities: 600, MoverEvery: 1, Side: 128, Sight: 64}
	for w, peersPairs := range map[workload.Workload]int{workload.Arena: 481, workload.Royale: 58_595, smallCrowd: 0} {
		t.Run(w.Name, func(t *testing.T) {
			game, err := workload.New(w, 1, workload.NewSchema())
			require.NoError(t, err)
			crew, err := workload.NewCrew(game.Server, game.Schema, workload.Perfect)
			require.NoError(t, err)
			require.NoError(t, crew.Join(game.PlayerIDs[decoders:]...))
			var clients []*sightline.Client
			for _, player := range game.PlayerIDs[:decoders] {
				serverEnd, clientEnd := transport.Pipe()
				client, err := sightline.NewClient(sightline.NewWorld(), game.Schema, clientEnd)
				require.NoError(t, err)
				require.NoError(t, game.Server.Connect(player, serverEnd))
				clients = append(clients, client)
			}
			for tick := 1; tick <= workload.WarmTicks+workload.TimedTicks; tick++ {
				_, err := crew.Tick()
				require.NoError(t, err)
				for player, client := range clients {
					require.NoError(t, client.Update())
					held := map[state]int{}
					for e := range sightline.All[sightline.Position](client) {
						held[stateOf(client, e)]++
					}
					if tick > joinTicks && (w != workload.Royale || tick%16 == 0) { // brute force takes long there
						require.Equal(t, inSight(game, player), held, "tick %d, player %d", tick, player)
					}
				}
			}
			if peersPairs != 0 {
				assert.Equal(t, peersPairs, game.Server.Stats().Pairs, "the pairs that both peers count")
			}
		})
	}
}
