package saves

import (
	"testing"

	"github.com/stretchr/testify/require"

	sl "github.com/sightline/sightline"
	"github.com/sightline/sightline/sightlinetest"
	"github.com/sightline/sightline/systems/audience"
	"github.com/sightline/sightline/transport"
)

type (
	// Label tells entities apart across a load.
	Label struct{ N int32 }
	Gold  struct{ Coins int32 }
	Aim   struct{ Target sl.Entity }
	Bag   struct {
		Names []string
		Items []sl.Entity
	}
)

func newSchema() *sl.Schema {
	schema := sl.NewSchema()
	sl.Replicate[Label](schema)
	sl.Replicate[Gold](schema, audience.Owner)
	sl.Replicate[Aim](schema)
	sl.ReplicateStored[Bag](schema, audience.Owner)
	return schema
}

type game struct {
	*sightlinetest.Game
	t testing.TB
}

func newGame(t testing.TB, schema *sl.Schema, options ...sl.ServerOption) *game {
	return &game{sightlinetest.New(t, schema, append(options, sl.Persistent(), sl.Threads(1))...), t}
}

func (g *game) join(identity string) *sightlinetest.Client {
	link := transport.NewLink(1, transport.Faults{})
	c := g.JoinOver(g.AddPlayerAs(identity), link.ServerEnd(), link.ClientEnd())
	c.Link = link
	return c
}

func (g *game) spawn(label int32) sl.Entity {
	e := g.Spawn(nil)
	sl.Set(g, e, Label{label})
	return e
}

func (g *game) bytes(save *sl.Save, err error) []byte {
	g.t.Helper()
	require.NoError(g.t, err)
	data, err := save.Bytes()
	require.NoError(g.t, err)
	return data
}

func (g *game) saveWorld() []byte { return g.bytes(g.SaveWorld()) }

func (g *game) load(data []byte) []sl.Entity {
	g.t.Helper()
	entities, err := g.Load(data)
	require.NoError(g.t, err)
	return entities
}

func labelled(side sl.Side) map[int32]sl.Entity {
	found := map[int32]sl.Entity{}
	for e, label := range sl.All[Label](side) {
		found[label.N] = e
	}
	return found
}

func labelOf(side sl.Side, e sl.Entity) int32 {
	if label := sl.Get[Label](side, e); label != nil {
		return label.N
	}
	return 0
}
