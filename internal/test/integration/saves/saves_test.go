package saves

import (
	"maps"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	arche "github.com/mlange-42/arche/ecs"
	"github.com/stretchr/testify/require"

	sl "github.com/sightline/sightline"
	"github.com/sightline/sightline/sightlinetest"
	"github.com/sightline/sightline/spatial"
	"github.com/sightline/sightline/systems/audience"
)

func labels(side sl.Side) []int32 { return slices.Sorted(maps.Keys(labelled(side))) }

func TestACharacterIsSavedAsItsPlayerLeavesAndLoadedAsTheyJoin(t *testing.T) {
	g := newGame(t, newSchema())
	ann, bob := g.join("ann"), g.join("bob")
	horse, hero, sword := g.spawn(1), g.spawn(2), g.spawn(3)
	arm, err := g.SpawnPiece(hero, func(e sl.Entity) { sl.Set(g, e, Label{4}) })
	require.NoError(t, err)
	require.NoError(t, g.Attach(hero, horse))
	require.NoError(t, g.Attach(sword, arm))
	sl.Set(g, hero, sl.Owner{Player: ann.ID})
	sl.Set(g, hero, Aim{horse})
	require.NoError(t, sl.StoreOf[Bag](g).Set(hero, Bag{[]string{"rope"}, []sl.Entity{sword}}))
	g.SetPawn(ann.ID, hero)
	g.HideFrom(bob.ID, sword)

	var row []byte
	g.OnLeave(func(player sl.PlayerID) {
		row = g.bytes(g.SaveObjects(g.Pawn(player), arm))
		g.Despawn(g.Pawn(player))
	})
	g.OnJoin(func(_ sl.PlayerID, identity string) {
		if identity == "ann" && row != nil {
			loaded := g.load(row)
			require.Equal(t, []int32{2, 4}, []int32{labelOf(g, loaded[0]), labelOf(g, loaded[1])})
		}
	})
	g.Step(4)
	g.RemovePlayer(ann.ID, "good night")
	g.Step(4)
	require.Equal(t, []int32{1}, labels(bob))

	ann = g.join("ann")
	g.Step(6)
	require.Equal(t, []int32{1, 2, 4}, labels(bob))
	held := labelled(ann)
	bag, _ := sl.StoreOf[Bag](ann).Get(ann.Pawn(ann.ID))
	require.Equal(t, Bag{[]string{"rope"}, []sl.Entity{held[3]}}, bag)
	require.Equal(t, held[4], ann.Parent(held[3]))
	require.Zero(t, ann.Parent(held[2]))
	require.Zero(t, *sl.Get[Aim](g, g.Pawn(ann.ID)))
}

func TestAnAbsentPlayerKeepsWhatIsTheirsUntilTheGameSaysOtherwise(t *testing.T) {
	g := newGame(t, newSchema())
	ann, bob := g.AddPlayerAs("ann"), g.AddPlayerAs("bob")
	house, sold, dropped := g.spawn(1), g.spawn(2), g.spawn(3)
	for _, e := range []sl.Entity{house, sold, dropped} {
		sl.Set(g, e, sl.Owner{Player: ann})
	}
	g.OnLeave(func(sl.PlayerID) { sl.Remove[sl.Owner](g, dropped) })
	g.Step(1)
	g.RemovePlayer(ann, "")
	g.Step(1)
	sl.Set(g, sold, sl.Owner{Player: bob})
	owners := func() []string {
		return []string{g.OwnerIdentity(house), g.OwnerIdentity(sold), g.OwnerIdentity(dropped)}
	}
	require.Equal(t, []string{"ann", "bob", ""}, owners())
	require.Equal(t, sl.AbsentPlayer, g.Owner(house))

	for range 1100 { // enough to have the index built anew
		ann = g.AddPlayerAs("ann")
		require.Equal(t, []sl.PlayerID{ann, bob}, []sl.PlayerID{g.Owner(house), g.Owner(sold)})
		g.RemovePlayer(ann, "")
	}
	g.Forget("ann")
	g.AddPlayerAs("ann")
	g.Step(1)
	require.Equal(t, []string{"", "bob", ""}, owners())
}

func TestAWorldSavedAfterShutdownHasItsOwnersAndItsTick(t *testing.T) {
	g := newGame(t, newSchema())
	sl.Set(g, g.spawn(1), sl.Owner{Player: g.AddPlayerAs("ann")})
	sl.Set(g, g.spawn(2), sl.Owner{Player: g.AddPlayer()})
	g.Step(700)
	g.Shutdown("patch")

	next := newGame(t, newSchema())
	next.load(g.saveWorld())
	require.Equal(t, g.Now(), next.Now())
	guest, ann := next.join(""), next.join("ann")
	next.Step(5)
	require.Equal(t, ann.ID, ann.Owner(labelled(ann)[1]))
	require.Zero(t, guest.Owner(labelled(guest)[2]))
}

func TestIDsInAGamesValuesNameTheSameThingsAfterALoad(t *testing.T) {
	type Door struct {
		Wall    spatial.WallID
		Keys    map[sl.PlayerID]string
		Drops   sl.PrefabID
		Retired sl.PrefabID
		Reveal  sl.Reveal
	}
	start := func(prefabs ...string) *game {
		schema := newSchema()
		sl.Persist[Door](schema)
		for _, name := range prefabs {
			schema.Prefab(name)
		}
		return newGame(t, schema)
	}
	g := start("old", "key")
	ann, bob, cy, e := g.AddPlayerAs("ann"), g.AddPlayerAs("bob"), g.AddPlayerAs("cy"), g.spawn(1)
	wall := spatial.Wall{To: spatial.Point{X: 3}, Layer: 2, Top: 5}
	id, _ := g.Walls.Add(wall)
	layer, _ := g.NewLayer()
	require.NoError(t, sl.StoreOf[Door](g).Set(e, Door{id, map[sl.PlayerID]string{ann: "a", bob: "b", cy: "c"}, 2, 1, g.AcquireVisibility(ann, e)}))

	next := start("key")
	_, _ = next.Walls.Add(spatial.Wall{To: spatial.Point{Y: 1}})
	eve, ann := next.AddPlayerAs("eve"), next.AddPlayerAs("ann")
	door, _ := sl.StoreOf[Door](next).Get(next.load(g.saveWorld())[0])
	require.Equal(t, wall, maps.Collect(next.Walls.All())[door.Wall])
	require.Len(t, door.Keys, 3)
	require.Equal(t, []string{"a", "", ""}, []string{door.Keys[ann], door.Keys[eve], door.Keys[next.AddPlayerAs("fay")]})
	require.Equal(t, []any{sl.PrefabID(1), sl.PrefabID(0), sl.Reveal{}}, []any{door.Drops, door.Retired, door.Reveal})
	fresh, _ := next.NewLayer()
	require.Greater(t, fresh, layer)
}

func TestTheGamesOwnEntitiesAreSavedIfTheyHaveAnythingToSave(t *testing.T) {
	type (
		Calendar struct {
			began time.Time
			king  sl.Entity
		}
		Spark struct{ Age int }
	)
	schema := newSchema()
	sl.Persist[Calendar](schema)
	g, began := newGame(t, schema), time.Date(2001, 2, 3, 4, 5, 6, 0, time.UTC)
	require.NoError(t, sl.StoreOf[Calendar](g).Set(g.World.NewEntity(), Calendar{began, g.spawn(1)}))
	sl.Set(g, g.World.NewEntity(), Label{2})
	sl.Set(g, g.World.NewEntity(), Spark{})

	next := newGame(t, schema)
	require.Len(t, next.load(g.saveWorld()), 3)
	require.Equal(t, []Calendar{{began, labelled(next)[1]}}, slices.Collect(maps.Values(maps.Collect(sl.StoreOf[Calendar](next).All()))))
	c := next.join("ann")
	next.Step(5)
	require.Equal(t, []int32{1}, labels(c))
}

func TestASaveIsACopy(t *testing.T) {
	g := newGame(t, newSchema())
	e := g.spawn(1)
	require.NoError(t, sl.StoreOf[Bag](g).Set(e, Bag{Names: []string{"rope"}}))
	save, err := g.SaveWorld()
	require.NoError(t, err)
	encoded := make(chan error)
	go func() {
		_, err := save.Bytes()
		encoded <- err
	}()
	sl.Get[Label](g, e).N = 2
	require.NoError(t, sl.StoreOf[Bag](g).Edit(e, func(b *Bag) { b.Names[0] = "lamp" }))
	require.NoError(t, <-encoded)
	loaded := g.load(g.bytes(save, nil))[0]
	bag, _ := sl.StoreOf[Bag](g).Get(loaded)
	require.Equal(t, []any{int32(1), "rope"}, []any{labelOf(g, loaded), bag.Names[0]})
}

func TestATypeThatASaveWouldLeaveOutIsNamed(t *testing.T) {
	type (
		Path  struct{ Steps []int }
		Spark struct{ Age int }
	)
	schema := newSchema()
	play := func() error {
		g := newGame(t, schema)
		e := g.spawn(1)
		sl.Set(g, e, Spark{})
		require.NoError(t, sl.StoreOf[Path](g).Set(e, Path{}))
		_, err := g.SaveWorld()
		_, errOfObject := g.SaveObjects(e)
		require.Equal(t, err, errOfObject)
		return err
	}
	require.ErrorIs(t, play(), sl.ErrDataLoss)
	require.ErrorContains(t, play(), "Spark")
	sl.Transient[Spark](schema)
	require.ErrorContains(t, play(), "Path")
	sl.Persist[Path](schema)
	require.NoError(t, play())
}

func TestALoadThatWouldLoseDataNamesItAndChangesNothing(t *testing.T) {
	g := newGame(t, newSchema())
	e := g.spawn(1)
	sl.Set(g, e, Gold{300})
	sl.Set(g, e, Aim{e})
	require.NoError(t, sl.StoreOf[Bag](g).Set(e, Bag{}))
	_, _ = g.Walls.Add(spatial.Wall{To: spatial.Point{X: 1}})
	data := g.saveWorld()

	type (
		Gold struct{ Coins uint8 }
		Bag  struct{ Items []sl.Entity }
	)
	schema := sl.NewSchema()
	sl.Replicate[Label](schema)
	sl.Replicate[Gold](schema)
	sl.ReplicateStored[Bag](schema)
	next := newGame(t, schema)
	_, err := next.Load(data)
	require.ErrorIs(t, err, sl.ErrDataLoss)
	for _, cause := range []string{"Gold.Coins is 300", "Bag.Names", "the type Aim"} {
		require.ErrorContains(t, err, cause)
	}
	require.Zero(t, next.World.Stats().Entities.Used+next.Walls.Len())
}

func TestDiscardedTypesAndNewAudiencesLoad(t *testing.T) {
	g := newGame(t, newSchema())
	e := g.spawn(1)
	sl.Set(g, e, Gold{300})
	sl.Set(g, e, Aim{e})

	schema := sl.NewSchema()
	sl.Replicate[Label](schema)
	sl.Replicate[Gold](schema, audience.Everyone)
	schema.Discard("Aim")
	next := newGame(t, schema)
	next.load(g.saveWorld())
	c := next.join("ann")
	next.Step(5)
	require.Equal(t, &Gold{300}, sl.Get[Gold](c, labelled(c)[1]))
}

func TestAValueThatOnlyItsOwnFunctionsCanWriteIsSavedByThem(t *testing.T) {
	type Spell struct{ Effect any }
	schema := newSchema()
	sl.ReplicateStored[Spell](schema, sl.Functions(
		func(to []byte, value, _ *Spell) []byte { return append(to, value.Effect.(string)...) },
		func(from []byte, value *Spell, _ bool) error {
			value.Effect = string(from)
			return nil
		}))
	g := newGame(t, schema)
	require.NoError(t, sl.StoreOf[Spell](g).Set(g.spawn(1), Spell{"fire"}))
	spell, _ := sl.StoreOf[Spell](g).Get(g.load(g.saveWorld())[0])
	require.Equal(t, Spell{"fire"}, spell)
}

func TestWhatHungFromARemovedEntityDoesNotLoadAsARoot(t *testing.T) {
	g := newGame(t, newSchema())
	chest, gem := g.spawn(1), g.spawn(2)
	g.spawn(3)
	sl.Set(g, chest, sl.ScopeListed)
	require.NoError(t, g.Attach(gem, chest))
	g.World.RemoveEntity(chest)
	next := newGame(t, newSchema())
	require.Len(t, next.load(g.saveWorld()), 1)
	require.Equal(t, []int32{3}, labels(next))
}

func TestWhatTheFormatCannotHoldIsRefused(t *testing.T) {
	type Follows struct{ arche.Relation }
	schema := newSchema()
	sl.Persist[Follows](schema)
	g := newGame(t, schema)
	unadopted, follower := g.World.NewEntity(sl.ComponentID[Label](g)), g.Spawn(nil, sl.ComponentID[Follows](g))
	g.HideFrom(g.AddPlayerAs("ann"), unadopted)
	_, err := g.SaveObjects(unadopted)
	require.ErrorContains(t, err, "once it is adopted")
	_, err = g.SaveObjects(follower)
	require.ErrorContains(t, err, "relation")
}

func TestMisuseOfSavesIsRefused(t *testing.T) {
	server, err := sl.NewServer(sl.NewWorld(), newSchema())
	require.NoError(t, err)
	_, err = server.SaveWorld()
	require.ErrorContains(t, err, "Persistent")

	g := newGame(t, newSchema())
	e := g.spawn(1)
	data := g.saveWorld()
	for range sl.All[Label](g) {
		_, err = g.Load(data)
		require.ErrorContains(t, err, "query")
	}
	g.Despawn(e)
	_, err = g.SaveObjects(e)
	require.Error(t, err)

	schema := newSchema()
	sl.Transient[sl.Scope](schema)
	_, err = sl.NewServer(sl.NewWorld(), schema, sl.Persistent())
	require.ErrorContains(t, err, "Scope")
}

// The calls come between the leaves, often with no tick between, and are enough to have every index built anew.
func TestPlayersWhoComeAndGoKeepExactlyTheirHides(t *testing.T) {
	game, random := sightlinetest.New(t, sl.NewSchema(), sl.Persistent()), rand.New(rand.NewPCG(1, 1))
	var things [200]sl.Entity
	for i := range things {
		things[i] = game.Spawn(nil)
	}
	names := []string{"ann", "bob", "cy"}
	var hidden [3][len(things)]bool
	for range 300 {
		for range 50 {
			who, i := random.IntN(len(names)), random.IntN(len(things))
			hidden[who][i] = !hidden[who][i]
			if hidden[who][i] {
				game.HideFrom(game.AddPlayerAs(names[who]), things[i])
			} else {
				game.ShowTo(game.AddPlayerAs(names[who]), things[i])
			}
		}
		game.RemovePlayer(game.AddPlayerAs(names[random.IntN(len(names))]), "")
		if random.IntN(3) > 0 {
			continue
		}
		players := []sl.PlayerID{game.AddPlayerAs("ann"), game.AddPlayerAs("bob"), game.AddPlayerAs("cy")}
		game.Step(1)
		for who, player := range players {
			for i, thing := range things {
				if game.Receives(player, thing) == hidden[who][i] {
					t.Fatalf("thing %d is wrong for %s at tick %d", i, names[who], game.Now())
				}
			}
		}
	}
}
