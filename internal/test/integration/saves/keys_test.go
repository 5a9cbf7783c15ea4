package saves

import (
	"context"
	"maps"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	sl "github.com/sightline/sightline"
	"github.com/sightline/sightline/spatial"
	"github.com/sightline/sightline/transport"
)

// A Tally is a stored value with a map.
type Tally[K comparable] struct{ By map[K]int }

func (t Tally[K]) counts() []int { return slices.Sorted(maps.Values(t.By)) }

func tallySchema[K comparable](prefabs ...string) *sl.Schema {
	schema := newSchema()
	sl.Persist[Tally[K]](schema)
	for _, name := range prefabs {
		schema.Prefab(name)
	}
	return schema
}

// setTally counts its keys from 1.
func setTally[K comparable](g *game, e sl.Entity, keys ...K) {
	tally := Tally[K]{map[K]int{}}
	for i, key := range keys {
		tally.By[key] = i + 1
	}
	require.NoError(g.t, sl.StoreOf[Tally[K]](g).Set(e, tally))
}

func reloadTally[K comparable](g *game, e sl.Entity) (sl.Entity, Tally[K]) {
	loaded := g.load(g.bytes(g.SaveObjects(e)))[0]
	tally, _ := sl.StoreOf[Tally[K]](g).Get(loaded)
	return loaded, tally
}

func TestEntriesWhoseEntitiesAreNotInTheSaveAreKeptUnderDeadKeys(t *testing.T) {
	g := newGame(t, tallySchema[sl.Entity]())
	hero, dead, ann := g.spawn(1), g.spawn(2), g.AddPlayerAs("ann")
	setTally(g, hero, sl.Entity{}, hero, dead, g.spawn(3), g.spawn(4))
	g.Despawn(dead)
	for range 3 {
		var threat Tally[sl.Entity]
		hero, threat = reloadTally[sl.Entity](g, hero)
		require.Equal(t, []int{1, 2, 3, 4, 5}, threat.counts())
		require.Equal(t, 2, threat.By[hero])
		for key := range threat.By {
			require.Equal(t, key == hero, g.Alive(key))
			require.Equal(t, key == hero, !key.IsZero())
			require.Equal(t, key == hero, g.AcquireVisibility(ann, key) != sl.Reveal{})
			sl.Set(g, hero, Aim{key})
			g.Step(1)
		}
	}
}

func TestOnlyThePartOfAKeyThatIsGoneChanges(t *testing.T) {
	type Hit struct {
		By, On sl.Entity
		Player sl.PlayerID
	}
	g := newGame(t, tallySchema[Hit]())
	hero, ann := g.spawn(1), g.AddPlayerAs("ann")
	setTally(g, hero, Hit{g.spawn(2), hero, ann}, Hit{g.spawn(3), hero, ann})
	hero, hits := reloadTally[Hit](g, hero)
	require.Equal(t, []int{1, 2}, hits.counts())
	for hit := range hits.By {
		require.Equal(t, []any{true, hero, ann}, []any{hit.By.IsZero(), hit.On, hit.Player})
	}
}

func TestAMigrationKeepsTheEntriesOfDeadKeys(t *testing.T) {
	g := newGame(t, tallySchema[sl.Entity]())
	hero := g.spawn(1)
	setTally(g, hero, g.spawn(2), g.spawn(3), g.spawn(4))
	hero, _ = reloadTally[sl.Entity](g, hero)

	schema := newSchema()
	sl.Persist[Tally[sl.Entity]](schema, sl.Migrate(1, func(old Tally[sl.Entity]) (Tally[sl.Entity], error) { return old, nil }))
	next := newGame(t, schema)
	threat, _ := sl.StoreOf[Tally[sl.Entity]](next).Get(next.load(g.bytes(g.SaveObjects(hero)))[0])
	require.Equal(t, []int{1, 2, 3}, threat.counts())
}

func TestEntriesOfWallsAndRevealsThatAreNotInTheSaveAreKept(t *testing.T) {
	schema := tallySchema[spatial.WallID]()
	sl.Persist[Tally[sl.Reveal]](schema)
	g := newGame(t, schema)
	hero, ann := g.spawn(1), g.AddPlayerAs("ann")
	first, _ := g.Walls.Add(spatial.Wall{To: spatial.Point{X: 1}})
	second, _ := g.Walls.Add(spatial.Wall{To: spatial.Point{X: 2}})
	setTally(g, hero, first, second)
	setTally(g, hero, g.AcquireVisibility(ann, hero), g.AcquireVisibility(ann, hero))
	g.HideFrom(ann, hero)

	_, doors := reloadTally[spatial.WallID](g, hero)
	_, flares := reloadTally[sl.Reveal](g, hero)
	require.Equal(t, [][]int{{1, 2}, {1, 2}}, [][]int{doors.counts(), flares.counts()})
	for door := range doors.By {
		require.False(t, g.Walls.Remove(door))
	}
	for flare := range flares.By {
		g.Release(flare)
	}
	g.Step(1)
	require.True(t, g.Receives(ann, hero))
}

func TestTwoSessionsOfOneIdentityKeepAnEntryEach(t *testing.T) {
	schema := tallySchema[sl.PlayerID]()
	g := newGame(t, schema, sl.Authenticate(func(context.Context, []byte) (string, error) { return "ann", nil }))
	for range 2 {
		serverEnd, clientEnd := transport.Pipe()
		g.Accept(serverEnd)
		c, err := sl.NewClient(sl.NewWorld(), schema, clientEnd)
		require.NoError(t, err)
		for !c.Connected() {
			g.Step(1)
			require.NoError(t, c.Update())
		}
	}
	hero := g.spawn(1)
	setTally(g, hero, g.Players()...)
	_, damage := reloadTally[sl.PlayerID](g, hero)
	require.Equal(t, []int{1, 2}, damage.counts())
	require.Equal(t, 1, damage.By[g.Players()[0]])
}

func TestALoadThatWouldMergeTheEntriesOfRemovedPrefabsNamesThem(t *testing.T) {
	type Slot struct {
		Holder sl.Entity
		Item   sl.PrefabID
	}
	g := newGame(t, tallySchema[Slot]("sword", "axe", "bow"))
	hero := g.spawn(1)
	setTally(g, hero, Slot{hero, 1}, Slot{hero, 2}, Slot{hero, 3})

	next := newGame(t, tallySchema[Slot]("sword"))
	_, err := next.Load(g.saveWorld())
	require.ErrorIs(t, err, sl.ErrDataLoss)
	require.ErrorContains(t, err, ".By would be the same: declare the prefabs axe, bow again")
	require.Zero(t, next.World.Stats().Entities.Used)
}

func TestKeysThatWouldBeStoredAlikeAreRefusedByTheSave(t *testing.T) {
	g := newGame(t, tallySchema[time.Time]())
	now := time.Now()
	setTally(g, g.spawn(1), now, now.Round(0)) // only one has the monotonic clock
	_, err := g.SaveWorld()
	require.ErrorIs(t, err, sl.ErrDataLoss)
	require.ErrorContains(t, err, ".By")
}
