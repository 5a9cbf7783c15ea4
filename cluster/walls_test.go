package cluster

import (
	"maps"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sightline/sightline"
	"github.com/sightline/sightline/spatial"
)

func wallAt(x float64) spatial.Wall {
	return spatial.Wall{From: spatial.Point{X: x, Y: -1}, To: spatial.Point{X: x, Y: 1}}
}

func wallsOf(s *sightline.Server) (walls []spatial.Wall) {
	for _, wall := range s.Walls.All() {
		walls = append(walls, wall)
	}
	return walls
}

func TestAWallOutlastsTheWorkerThatRaisedIt(t *testing.T) {
	config := gameConfig(2)
	config.Populate = func(sim *sightline.Sim, region Region) { _, _ = sim.Walls.Add(wallAt(region.X + 5)) }
	rig := newRig(t, config, 2, 1)
	rig.step(1)
	west, gateway := rig.Workers[0].Server, rig.Gateways[0].Server
	across, _ := west.Walls.Add(wallAt(11))
	_, _ = west.Walls.Add(wallAt(12))
	rig.step(2)
	require.ElementsMatch(t, []spatial.Wall{wallAt(5), wallAt(11), wallAt(12), wallAt(15)}, wallsOf(gateway))
	west.Walls.Remove(across)
	rig.step(2)

	want := []spatial.Wall{wallAt(5), wallAt(12), wallAt(15)}
	rig.game.TickAll = func() error {
		defer func() { require.ElementsMatch(t, want, wallsOf(gateway)) }()
		return rig.Tick()
	}
	rig.retire(rig.Workers[1])
	assert.ElementsMatch(t, want, wallsOf(west))
}

// Each worker has a wall wherever an entity with a Tag is, ghost or not.
func TestWallsThatFollowEntitiesLeaveNoneBehind(t *testing.T) {
	config := gameConfig(2)
	setUp := config.Setup
	config.Setup = func(server *sightline.Server) error {
		raised := map[float64]spatial.WallID{}
		defer server.AddSystem(func(sim *sightline.Sim) {
			gone := maps.Clone(raised)
			for e := range sightline.All[Tag](sim) {
				x := sightline.Get[sightline.Position](sim, e).X
				if delete(gone, x); raised[x] == 0 {
					raised[x], _ = sim.Walls.Add(wallAt(x))
				}
			}
			for x, id := range gone {
				sim.Walls.Remove(id)
				delete(raised, x)
			}
		})
		return setUp(server)
	}
	rig := newRig(t, config, 2, 1)
	west, east, gateway := rig.Workers[0].Server, rig.Workers[1].Server, rig.Gateways[0].Server
	spawnAt(west.Sim, 1, 2)
	spawnWalker(west.Sim, 2, 9, 1.0/256)
	for range sightline.DefaultTickRate + 2 {
		rig.step(1)
		require.ElementsMatch(t, []spatial.Wall{wallAt(2), wallAt(sightline.Get[sightline.Position](west, tagged(west, 2)).X)}, wallsOf(gateway))
	}
	rig.retire(rig.Workers[0])
	require.Len(t, wallsOf(gateway), 2)
	east.Despawn(tagged(east, 1))
	east.Despawn(tagged(east, 2))
	rig.step(1)
	assert.Empty(t, wallsOf(gateway))
}

func withWalls(config Config, at ...float64) Config {
	return also(config, func(server *sightline.Server) {
		for _, x := range at {
			_, _ = server.Walls.Add(wallAt(x))
		}
	})
}

func removeWall(s *sightline.Server, x float64) {
	for id, wall := range s.Walls.All() {
		if wall == wallAt(x) {
			s.Walls.Remove(id)
			return
		}
	}
}

func TestAWallFromSetupStaysRemovedUnderTheNextWorker(t *testing.T) {
	rig := newRig(t, withWalls(gameConfig(2), 2, 3, 4, 4, 5, 5, 6, 7), 2, 1)
	west, east, gateway := rig.Workers[0].Server, rig.Workers[1].Server, rig.Gateways[0].Server
	rig.step(1)
	removeWall(west, 2)
	removeWall(east, 3) // from another region
	removeWall(west, 4) // one of two, by both workers
	removeWall(east, 4)
	removeWall(west, 5) // one of two
	removeWall(west, 6)
	rig.step(2)
	require.ElementsMatch(t, []spatial.Wall{wallAt(4), wallAt(5), wallAt(7)}, wallsOf(gateway))
	shut := sync.OnceFunc(func() { _, _ = west.Walls.Add(wallAt(6)) })
	west.AddSystem(func(*sightline.Sim) { shut() })
	rig.step(1)

	want := []spatial.Wall{wallAt(4), wallAt(5), wallAt(6), wallAt(7)}
	rig.game.TickAll = func() error {
		defer func() { require.ElementsMatch(t, want, wallsOf(gateway)) }()
		return rig.Tick()
	}
	rig.retire(rig.Workers[0])
	rig.step(2)
	assert.ElementsMatch(t, want, wallsOf(east))
}
