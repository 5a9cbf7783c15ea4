package cluster

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sightline/sightline"
	"github.com/sightline/sightline/transport"
)

// The second player joins, sends an order and is kicked, and one of those makes the game panic.
func TestAPanicCostsOtherPlayersNothing(t *testing.T) {
	type Poke struct{}
	const culprit = 2
	for _, place := range []string{"OnJoin", "OnJoinEverywhere", "OnLeave", "OnTell", "a system"} {
		t.Run(place, func(t *testing.T) {
			t.Parallel()
			panics := map[*sightline.Server]int{}
			rig := newRig(t, also(gameConfig(2), func(server *sightline.Server) {
				reach := func(here string, provoked bool) {
					if here == place && provoked {
						panics[server]++
						panic(here)
					}
				}
				ordered := false
				server.OnJoin(func(id sightline.PlayerID, _ string) { reach("OnJoin", id == culprit) })
				server.OnJoinEverywhere(func(id sightline.PlayerID) { reach("OnJoinEverywhere", id == culprit) })
				server.OnLeave(func(id sightline.PlayerID) { reach("OnLeave", id == culprit) })
				sightline.OnTell(server, func(sightline.Entity, Poke) { reach("OnTell", true) })
				server.AddSystem(func(*sightline.Sim) {
					provoked := ordered
					ordered = false
					reach("a system", provoked)
				})
				sightline.OnCommand(server, func(from sightline.PlayerID, order Order) {
					must(sightline.Emit(server, Notice(order), sightline.ToPlayers(from)))
					for e := range sightline.All[Tag](server) {
						if from == culprit && server.IsGhost(e) {
							ordered = true
							must(sightline.Tell(server, e, Poke{}))
						}
					}
				})
			}), 2, 1)
			bystander := rig.join(0)
			spawnAt(rig.Workers[0].Server.Sim, 1, 9)
			spawnAt(rig.Workers[1].Server.Sim, 2, 11)
			rig.step(10)
			var sent, heard []int
			sightline.OnEvent(bystander.Client, func(n Notice) { heard = append(heard, n.N) })
			serverEnd, clientEnd := transport.Pipe()
			rig.Gateways[0].Server.Accept(serverEnd)
			c, err := sightline.NewClient(sightline.NewWorld(), gameSchema(), clientEnd, sightline.OnFault(func(error) {}))
			require.NoError(t, err)
			for tick := range 50 {
				switch tick {
				case 20:
					_ = sightline.Send(c, Order{}) // its join may have failed
				case 30:
					rig.Workers[1].Server.Do(func() { rig.Workers[1].Server.RemovePlayer(culprit, "") })
				}
				if tick < 45 {
					require.NoError(t, sightline.Send(bystander.Client, Order{tick}))
					sent = append(sent, tick)
				}
				rig.tickThroughPanics()
				require.NoError(t, bystander.Update())
				_ = c.Update() // it is thrown out
			}
			assert.Equal(t, sent, heard)
			assert.NotEmpty(t, panics)
			for _, count := range panics {
				assert.Equal(t, 1, count)
			}
		})
	}
}

// tickThroughPanics goes on as a worker's Run does.
func (r *rig) tickThroughPanics() {
	require.NoError(r.t, r.settle())
	for _, w := range r.Workers {
		_ = w.w.Engine.Scene.Faults.Catch(func() { require.NoError(r.t, w.w.Advance()) })
	}
	require.NoError(r.t, r.settle())
	require.NoError(r.t, r.Gateways[0].g.Step())
}
