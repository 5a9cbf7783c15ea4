package cluster

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/sightline/sightline"
)

func TestWhatALeaverOwnedServesNobodyElseAtAnyTick(t *testing.T) {
	for name, persistent := range map[string]bool{"the world keeps it": true, "OnLeave despawns it": false} {
		t.Run(name, func(t *testing.T) {
			config := persistentConfig(2)
			if !persistent {
				config = also(gameConfig(2), func(server *sightline.Server) {
					server.OnLeave(func(sightline.PlayerID) {
						server.Despawn(tagged(server, 1))
						server.Despawn(tagged(server, 4))
					})
				})
			}
			r := newRig(t, config, 1, 1)
			r.step(2)
			ann, bob, worker := r.joinAs("ann"), r.joinAs("bob"), r.Workers[0].Server
			worker.SetTeam(bob.ID, 2)
			tower, chest, tank := spawnAt(worker.Sim, 1, 5), spawnAt(worker.Sim, 2, 6), spawnAt(worker.Sim, 3, 7)
			sightline.Set(worker, tower, sightline.Sight{Radius: 3, Team: 2})
			sightline.Set(worker, tower, sightline.Owner{Player: ann.ID})
			sightline.Set(worker, chest, sightline.ScopeSight)
			sightline.Set(worker, tank, sightline.Owner{Player: bob.ID})
			_, err := worker.SpawnPiece(tank, func(turret sightline.Entity) {
				sightline.Set(worker, turret, Tag{4})
				sightline.Set(worker, turret, Secret{7})
				sightline.Set(worker, turret, sightline.Owner{Player: ann.ID})
			})
			require.NoError(t, err)
			r.step(10)
			require.NotZero(t, tagged(ann, 2))
			require.NotZero(t, tagged(bob, 4))

			r.game.RemovePlayer(ann.ID, "good night")
			for range 20 {
				r.step(1)
				require.Zero(t, tagged(bob, 2))
				require.Nil(t, sightline.Get[Secret](bob, tagged(bob, 4)))
			}
			if persistent {
				require.Equal(t, sightline.AbsentPlayer, bob.Owner(tagged(bob, 4)))
			}
		})
	}
}
