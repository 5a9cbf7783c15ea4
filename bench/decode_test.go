package bench

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sightline/sightline"
	"github.com/sightline/sightline/bench/workload"
)

// The benchmarks do not decode. Here real clients do, over the same links.
func TestClientsHoldWhatIsInSight(t *testing.T) {
	// Its frames take several packets.
	smallCrowd := workload.Workload{Name: "smallcrowd", Players: 9, Entities: 800, MoverEvery: 2, Side: 64, Sight: 40}
	links := map[string]workload.Links{"perfect": workload.Perfect, "far": workload.Far, "lossy": workload.Lossy}
	for _, w := range []workload.Workload{workload.Arena, workload.Arena3D, smallCrowd, smallCrowd.In3D()} {
		for name, links := range links {
			t.Run(w.Name+"/"+name, func(t *testing.T) { checkDecoding(t, w, links) })
		}
	}
}

func checkDecoding(t *testing.T, w workload.Workload, links workload.Links) {
	const checkedTicks = 48
	game := workload.Start(t, w)
	decoders := newDecoders(t, game, links, 0, 8) // the shortest round trip, and the longest
	history := map[uint64][]state{}
	var fullFrames uint64
	for tick := uint64(1); tick <= workload.WarmTicks+checkedTicks; tick++ {
		require.NoError(t, game.Server.Tick())
		if tick > workload.WarmTicks {
			history[tick] = statesByNumber(game)
		} else {
			fullFrames = countFullFrames(game.Server)
		}
		for _, d := range decoders {
			require.NoError(t, d.Step())
			if world, recorded := history[d.Stats().ServerTick]; recorded {
				missing, wrong := toleranceOf(w).unmatched(inSight(w, world, d.Number), statesHeld(d))
				require.Empty(t, wrong, "player %d holds these at tick %d, in place of %v", d.Number, d.Stats().ServerTick, missing)
				require.Empty(t, missing, "player %d lacks these at tick %d", d.Number, d.Stats().ServerTick)
			}
		}
	}
	assert.Equal(t, fullFrames, countFullFrames(game.Server), "updates were put off after the warm-up")
	for _, d := range decoders {
		assert.Greater(t, d.Stats().ServerTick, uint64(workload.WarmTicks+checkedTicks/2), "player %d has fallen behind", d.Number)
	}
}

func newDecoders(tb testing.TB, game *workload.Game, links workload.Links, numbers ...int) (decoders []*workload.Decoder) {
	for _, number := range numbers {
		d, err := game.NewDecoder(number, links)
		require.NoError(tb, err)
		decoders = append(decoders, d)
	}
	return decoders
}

func countFullFrames(server *sightline.Server) (frames uint64) {
	for _, player := range server.Stats().Players {
		frames += player.FullFrames
	}
	return frames
}

func statesByNumber(game *workload.Game) []state {
	states := make([]state, len(game.Numbered))
	for i, e := range game.Numbered {
		states[i] = stateOf(game.Server, e)
	}
	return states
}

func statesHeld(d *workload.Decoder) (states []state) {
	for e := range sightline.All[workload.Kind](d) {
		states = append(states, stateOf(d, e))
	}
	return states
}

func inSight(w workload.Workload, world []state, player int) (states []state) {
	eye := world[player].at
	for i, s := range world {
		if dx, dz := s.at[0]-eye[0], s.at[1]-eye[1]; dx*dx+dz*dz > float64(w.Sight*w.Sight) {
			continue
		}
		if i != player {
			s.exact.ammo, s.exact.hasAmmo = 0, false
		}
		states = append(states, s)
	}
	return states
}
