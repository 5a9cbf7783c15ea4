package spawnpred_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/require"

	sl "github.com/sightline/sightline"
	"github.com/sightline/sightline/ecs"
	"github.com/sightline/sightline/sightlinetest"
	"github.com/sightline/sightline/systems/audience"
	"github.com/sightline/sightline/systems/spawnpred"
	"github.com/sightline/sightline/transport"
)

// Tag names an entity on both sides. Part is 0 for a root, and counts its pieces from 1.
type Tag struct {
	Player sl.PlayerID
	Key    sl.Key
	Part   int
}

const bomb, mine sl.PrefabID = 1, 2

func newSchema(prefabs ...string) *sl.Schema {
	schema := sl.NewSchema()
	sl.Replicate[Tag](schema)
	for _, name := range prefabs {
		schema.Prefab(name)
	}
	return schema
}

func newGame(t *testing.T) *sightlinetest.Game {
	g := sightlinetest.New(t, newSchema("bomb", "mine"))
	t.Cleanup(func() { require.Empty(t, g.TakeFaults()) })
	return g
}

func spawn(t *testing.T, sim *sl.Sim, player sl.PlayerID, key sl.Key, prefab sl.PrefabID, pieces int) sl.Entity {
	t.Helper()
	e, err := sim.SpawnPredicted(player, key, prefab, func(root sl.Entity) {
		sl.Set(sim, root, Tag{player, key, 0})
		for part := range pieces {
			_, err := sim.SpawnPiece(root, func(e sl.Entity) { sl.Set(sim, e, Tag{player, key, part + 1}) })
			require.NoError(t, err)
		}
	})
	require.NoError(t, err)
	return e
}

func listen(c *sightlinetest.Client) (take func() []string) {
	var heard []string
	hear := func(what any, e sl.Entity) { heard = append(heard, fmt.Sprint(what, " ", sl.Get[Tag](c, e).Part)) }
	c.OnSpawned(func(e sl.Entity) { hear("spawned", e) })
	c.OnConfirmed(func(e sl.Entity) { hear("confirmed", e) })
	c.OnDropped(func(e sl.Entity, why sl.Drop) { hear(why, e) })
	c.OnRemoved(func(e sl.Entity, why sl.Reason) { hear(why, e) })
	return func() (taken []string) {
		taken, heard = heard, nil
		return taken
	}
}

func tagged(side sl.Side) map[sl.Entity]Tag {
	tags := map[sl.Entity]Tag{}
	for e, tag := range sl.All[Tag](side) {
		tags[e] = *tag
	}
	return tags
}

func isPending(side sl.Side, e sl.Entity) bool { return sl.Get[sl.Pending](side, e) != nil }

func TestAPrefabIsConfirmedWithItsPieces(t *testing.T) {
	for name, test := range map[string]struct {
		serverPieces int
		want         []string
	}{
		"the same": {2, []string{"confirmed 0"}},
		"fewer":    {1, []string{"wrong prefab 2", "confirmed 0"}},
		"more":     {3, []string{"confirmed 0", "spawned 3"}},
	} {
		t.Run(name, func(t *testing.T) {
			g := newGame(t)
			c := g.Join(transport.Faults{})
			g.Step(1)
			heard := listen(c)
			root := spawn(t, c.Sim, c.ID, 7, bomb, 2)
			require.Equal(t, []string{"spawned 0", "spawned 1", "spawned 2"}, heard())
			predicted := tagged(c)
			spawn(t, g.Sim, c.ID, 7, bomb, test.serverPieces)
			g.Step(1)
			require.Equal(t, test.want, heard())
			require.Len(t, tagged(c), 1+test.serverPieces)
			for e, tag := range tagged(c) {
				if tag.Part <= 2 {
					require.Equal(t, predicted[e], tag)
				}
				require.Equal(t, root, c.Root(e))
				require.NotZero(t, c.NetID(e))
				require.False(t, isPending(c, e))
			}
		})
	}
}

func TestAPrefabIsDroppedWithItsPieces(t *testing.T) {
	g := newGame(t)
	c := g.Join(transport.Faults{}, sl.PendingExpiry(5))
	g.Step(1)
	heard := listen(c)
	for why, end := range map[string]func(sl.Entity){
		"rejected":  func(sl.Entity) { require.NoError(t, g.RejectSpawn(c.ID, 7)); g.Step(1) },
		"discarded": c.Despawn,
		"expired":   func(e sl.Entity) { g.Step(5); require.True(t, c.Alive(e)); g.Step(1) },
	} {
		e := spawn(t, c.Sim, c.ID, 7, bomb, 2)
		heard()
		end(e)
		require.Equal(t, []string{why + " 2", why + " 1", why + " 0"}, heard())
		require.Empty(t, tagged(c))
	}
}

func TestNoCallbackHearsOfWhatItsOwnInitDiscards(t *testing.T) {
	g := newGame(t)
	c := g.Join(transport.Faults{})
	g.Step(1)
	heard := listen(c)
	_, err := c.SpawnPredicted(c.ID, 7, bomb, func(root sl.Entity) {
		sl.Set(c, root, Tag{})
		_, err := c.SpawnPiece(root, func(e sl.Entity) { sl.Set(c, e, Tag{Part: 1}) })
		require.NoError(t, err)
		require.NoError(t, c.Discard(root))
	})
	require.NoError(t, err)
	require.Empty(t, tagged(c))
	require.True(t, isPending(c, spawn(t, c.Sim, c.ID, 7, bomb, 0)), "the key is free")
	g.Step(1)
	require.Equal(t, []string{"spawned 0"}, heard())
}

func TestDespawningAPendingPieceKeepsItsObject(t *testing.T) {
	g := newGame(t)
	c := g.Join(transport.Faults{})
	g.Step(1)
	root := spawn(t, c.Sim, c.ID, 7, bomb, 2)
	predicted := tagged(c)
	for e, tag := range predicted {
		if tag.Part == 1 {
			c.Despawn(e)
			require.NotNil(t, sl.Get[sl.Despawned](c, e))
		}
	}
	require.True(t, isPending(c, root))
	spawn(t, g.Sim, c.ID, 7, bomb, 2)
	g.Step(1)
	require.Equal(t, predicted, tagged(c))
	for range sl.All[sl.Despawned](c) {
		require.Fail(t, "the server kept the piece")
	}
}

func TestPredictingInsideAQuery(t *testing.T) {
	g := newGame(t)
	c := g.Join(transport.Faults{})
	g.Spawn(nil, sl.ComponentID[sl.Position](g))
	g.Step(1)
	for _, sim := range []*sl.Sim{c.Sim, g.Sim} {
		for range sl.All[sl.Position](sim) {
			require.True(t, ecs.IsPlaceholder(spawn(t, sim, c.ID, 7, bomb, 1)))
			_, err := sim.SpawnPredicted(c.ID, 7, bomb, nil)
			require.Equal(t, sim.IsServer(), err != nil)
		}
		require.Len(t, tagged(sim), 2)
	}
	g.Step(1)
	require.EqualValues(t, 1, c.Stats().Confirmed)
}

func TestKeysAndPrefabsAreChecked(t *testing.T) {
	g := newGame(t)
	c := g.Join(transport.Faults{})
	g.Step(1)
	first := spawn(t, g.Sim, c.ID, 7, bomb, 0)
	_, err := g.SpawnPredicted(c.ID, 7, bomb, nil)
	require.ErrorIs(t, err, spawnpred.ErrKeyInUse)
	require.ErrorIs(t, g.RejectSpawn(c.ID, 7), spawnpred.ErrKeyInUse)
	g.Despawn(first)
	spawn(t, g.Sim, c.ID, 7, bomb, 0)

	_, err = g.SpawnPredicted(99, 8, bomb, nil)
	require.ErrorContains(t, err, "player 99")
	for _, sim := range []*sl.Sim{c.Sim, g.Sim} {
		_, err = sim.SpawnPredicted(c.ID, 8, 3, nil)
		require.ErrorContains(t, err, "no prefab 3")
	}
	require.Zero(t, spawn(t, c.Sim, c.ID+1, 8, bomb, 0), "another player's")
}

func TestTheHandshakeChecksPrefabs(t *testing.T) {
	for _, prefabs := range [][]string{{"bomb"}, {"bomb", "trap"}, {"mine", "bomb"}} {
		g := newGame(t)
		serverEnd, clientEnd := transport.Pipe()
		require.NoError(t, g.Connect(g.AddPlayer(), serverEnd))
		c, err := sl.NewClient(sl.NewWorld(), newSchema(prefabs...), clientEnd)
		require.NoError(t, err)
		g.Step(1)
		var why *transport.Closed
		require.ErrorAs(t, c.Update(), &why)
		require.Equal(t, transport.SchemaMismatch, why.Code)
		require.Contains(t, why.Reason, "prefab")
		g.TakeFaults()
	}
}

func TestOtherPlayersNeverLearnAKey(t *testing.T) {
	sightlinetest.RequireSecret(t, func(secret bool) *sightlinetest.Client {
		g := newGame(t)
		planter, other := g.Join(transport.Faults{}), g.Join(transport.Faults{})
		if secret {
			_, err := g.SpawnPredicted(planter.ID, 12345, bomb, nil)
			require.NoError(t, err)
			require.NoError(t, g.RejectSpawn(planter.ID, 6))
		} else {
			g.Spawn(func(e sl.Entity) { sl.Set(g, e, sl.Prefab{ID: bomb}) })
		}
		g.Step(3)
		return other
	})
}

func TestAFloodOfKeys(t *testing.T) {
	g := newGame(t)
	c := g.Join(transport.Faults{})
	g.Step(1)
	for key := range sl.Key(spawnpred.MaxPending) {
		spawn(t, c.Sim, c.ID, key, bomb, 0)
		require.NoError(t, g.RejectSpawn(c.ID, key))
	}
	_, err := c.SpawnPredicted(c.ID, spawnpred.MaxPending, bomb, nil)
	require.ErrorContains(t, err, "1024 predicted spawns are pending")
	g.Step(20)
	require.Empty(t, tagged(c))
}

// A client that has every key rejected, and acks none of it, cannot make the server keep them all.
func TestAFloodOfRejectionsEndsOnlyItsOwnConnection(t *testing.T) {
	g := newGame(t)
	deaf, other := g.Join(transport.Faults{}), g.Join(transport.Faults{})
	g.Step(2)
	deaf.Link.SetFaults(transport.Faults{Loss: 1}, transport.Faults{})
	g.Clients = g.Clients[1:]
	var cause error
	g.OnDisconnect(func(_ sl.PlayerID, why error) { cause = why })
	for key := sl.Key(0); cause == nil; key++ {
		require.Less(t, key, sl.Key(200_000))
		if require.NoError(t, g.RejectSpawn(deaf.ID, key)); key%1000 == 0 {
			g.Step(1)
		}
	}
	t.Log(cause)
	require.ErrorContains(t, cause, "limit")
	require.Len(t, g.TakeFaults(), 1)
	require.Equal(t, g.Now(), other.Stats().ServerTick)
}

func TestAClientThatIsNeverSentPrefabsCannotPredictOne(t *testing.T) {
	schema := newSchema("bomb")
	sl.Replicate[sl.Prefab](schema, audience.Server)
	g := sightlinetest.New(t, schema)
	c := g.Join(transport.Faults{})
	g.Step(1)
	_, err := c.SpawnPredicted(c.ID, 7, bomb, nil)
	require.ErrorContains(t, err, "Prefab has the audience Server")
	spawn(t, g.Sim, c.ID, 7, bomb, 0)
	g.Step(1)
	require.Len(t, tagged(c), 1)
}
