package saves

import (
	"maps"
	"testing"

	"github.com/stretchr/testify/require"

	sl "github.com/sightline/sightline"
	"github.com/sightline/sightline/spatial"
)

// A Portal names a layer in a value of the game's.
type Portal struct{ To spatial.Layer }

func newInstanceGame(t *testing.T) *game {
	schema := newSchema()
	sl.Persist[Portal](schema)
	return newGame(t, schema)
}

func (g *game) newLayer() spatial.Layer {
	layer, err := g.NewLayer()
	require.NoError(g.t, err)
	return layer
}

func (g *game) spawnOn(layer spatial.Layer, label int32) sl.Entity {
	e := g.spawn(label)
	sl.Set(g, e, sl.Layer{ID: layer})
	return e
}

func (g *game) layerOf(e sl.Entity) spatial.Layer { return sl.Get[sl.Layer](g, e).ID }

func TestALoadedInstanceNeverSharesTheLayerOfARunningOne(t *testing.T) {
	g := newInstanceGame(t)
	first, second := g.newLayer(), g.newLayer()
	g.spawnOn(first, 1)
	g.spawnOn(second, 2)
	sl.Set(g, g.spawnOn(7, 3), Portal{first})
	door, _ := g.Walls.Add(spatial.Wall{To: spatial.Point{X: 1}, Layer: first})

	next := newInstanceGame(t)
	running := next.newLayer()
	next.load(g.saveWorld())
	loaded := labelled(next)
	moved := next.layerOf(loaded[1])
	require.NotContains(t, []spatial.Layer{running, second, next.newLayer()}, moved)
	require.Equal(t, []spatial.Layer{second, 7}, []spatial.Layer{next.layerOf(loaded[2]), next.layerOf(loaded[3])})
	require.Equal(t, moved, sl.Get[Portal](next, loaded[3]).To)
	require.Equal(t, moved, maps.Collect(next.Walls.All())[door].Layer)
}

func TestCharactersFindTheirInstanceAgainThroughRestarts(t *testing.T) {
	g := newInstanceGame(t)
	dungeon := g.newLayer()
	ann, bob := g.bytes(g.SaveObjects(g.spawnOn(dungeon, 1))), g.bytes(g.SaveObjects(g.spawnOn(dungeon, 2)))
	require.Equal(t, dungeon, g.layerOf(g.load(ann)[0]))

	for range 3 {
		next := newInstanceGame(t)
		running := next.newLayer()
		dungeon = next.layerOf(next.load(ann)[0])
		require.NotEqual(t, running, dungeon)
		require.Equal(t, dungeon, next.layerOf(next.load(bob)[0]))
		ann = next.bytes(next.SaveObjects(labelled(next)[1]))
		g = next
	}

	restored := newInstanceGame(t)
	restored.load(g.saveWorld())
	require.Equal(t, dungeon, restored.layerOf(labelled(restored)[1]))
	require.Equal(t, dungeon, restored.layerOf(restored.load(bob)[0]))
}
