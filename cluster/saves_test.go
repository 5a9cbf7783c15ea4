package cluster

import (
	"maps"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/sightline/sightline"
	"github.com/sightline/sightline/sightlinetest"
	"github.com/sightline/sightline/transport"
)

func persistentConfig(regions int) Config {
	config := gameConfig(regions)
	config.Options = append(config.Options, sightline.Persistent())
	return config
}

func (r *rig) joinAs(identity string) *sightlinetest.Client {
	r.game.Server = r.Gateways[0].Server
	link := transport.NewLink(1, transport.Faults{})
	c := r.game.JoinOver(r.game.AddPlayerAs(identity), link.ServerEnd(), link.ClientEnd())
	c.Link = link
	require.NoError(r.t, r.Settle())
	return c
}

func saved(t *testing.T) func(*sightline.Save, error) []byte {
	return func(save *sightline.Save, err error) []byte {
		require.NoError(t, err)
		data, err := save.Bytes()
		require.NoError(t, err)
		return data
	}
}

func singleServer(t *testing.T) *sightlinetest.Game {
	schema := gameSchema()
	sightline.Persist[Steps](schema)
	return sightlinetest.New(t, schema, sightline.Persistent())
}

func TestAWorldGoesFromOneServerToAClusterAndBack(t *testing.T) {
	first := singleServer(t)
	ann, bob := first.AddPlayerAs("ann"), first.AddPlayerAs("bob")
	for tag := 1; tag <= 3; tag++ {
		e := spawnAt(first.Sim, tag, float64(tag*regionSize-5))
		sightline.Set(first, e, Steps{tag})
		sightline.Set(first, e, Secret{tag})
		sightline.Set(first, e, Target{tagged(first, 1)})
	}
	sightline.Set(first, tagged(first, 3), sightline.Owner{Player: ann})
	first.HideFrom(bob, tagged(first, 2))
	first.HideFrom(bob, tagged(first, 3))
	data := saved(t)(first.SaveWorld())

	config := persistentConfig(3)
	config.Populate = func(sim *sightline.Sim, region Region) {
		if region.Number == 0 {
			_, err := sim.Load(data)
			require.NoError(t, err)
		}
	}
	r := newRig(t, config, 2, 1)
	early := r.joinAs("bob")
	for range 20 {
		r.step(1)
		require.Zero(t, [2]sightline.Entity{tagged(early, 2), tagged(early, 3)})
	}
	require.NotZero(t, tagged(early, 1))
	owner := r.joinAs("ann")
	r.step(8)
	require.Equal(t, &Secret{3}, sightline.Get[Secret](owner, tagged(owner, 3)))
	r.game.RemovePlayer(owner.ID, "good night")
	r.step(8)

	_, err := r.Workers[0].Server.SaveWorld()
	require.ErrorContains(t, err, "of the 3 regions")
	_, err = r.Gateways[0].Server.SaveWorld()
	require.ErrorContains(t, err, "gateway")
	r.retire(r.Workers[1])
	r.step(8)

	last := singleServer(t)
	loaded, err := last.Load(saved(t)(r.Workers[0].Server.SaveWorld()))
	require.NoError(t, err)
	require.Len(t, loaded, 3)
	bob = last.AddPlayerAs("bob")
	last.Step(1)
	for tag := 1; tag <= 3; tag++ {
		e := tagged(last, tag)
		require.Equal(t, []any{&Steps{tag}, &Target{tagged(last, 1)}}, []any{sightline.Get[Steps](last, e), sightline.Get[Target](last, e)})
		require.Equal(t, tag == 1, last.Receives(bob, e))
	}
	require.Equal(t, "ann", last.OwnerIdentity(tagged(last, 3)))
}

func TestAHideFromAnAbsentPlayerFollowsItsObjectAcrossBorders(t *testing.T) {
	r := newRig(t, persistentConfig(2), 2, 1)
	r.step(2)
	bob, worker := r.joinAs("bob"), r.Workers[0].Server
	worker.HideFrom(bob.ID, spawnWalker(worker.Sim, 1, 5, 2))
	spawnAt(worker.Sim, 2, 5)
	for away := range 8 {
		for range 6 {
			r.step(1)
			require.Zero(t, tagged(bob, 1))
		}
		require.NotZero(t, tagged(bob, 2))
		r.game.RemovePlayer(bob.ID, "good night")
		r.step(1 + away)
		bob = r.joinAs("bob")
	}
	require.NotZero(t, r.handovers())
}

func TestAWorkerSavesItsOwnObjectsAndNoGhosts(t *testing.T) {
	r := newRig(t, persistentConfig(2), 2, 1)
	r.step(2)
	ann := r.joinAs("ann")
	e := spawnWalker(r.Workers[0].Server.Sim, 1, 9, 0)
	sightline.Set(r.Workers[0].Server, e, sightline.Owner{Player: ann.ID})
	sightline.Set(r.Workers[0].Server, e, Secret{7})
	r.step(8)
	own, e := r.authority(1)
	other := r.Workers[0].Server
	if other == own {
		other = r.Workers[1].Server
	}
	_, err := other.SaveObjects(tagged(other, 1))
	require.ErrorContains(t, err, "another worker")

	data := saved(t)(own.SaveObjects(e))
	own.Despawn(e)
	r.step(8)
	require.Zero(t, tagged(ann, 1))
	_, err = other.Load(data)
	require.NoError(t, err)
	r.step(8)
	require.Equal(t, &Secret{7}, sightline.Get[Secret](ann, tagged(ann, 1)))
}

func TestOnJoinFindsAReturningPlayersPawnWhereverItHasWalked(t *testing.T) {
	var found []bool
	config := also(persistentConfig(4), func(server *sightline.Server) {
		server.OnJoin(func(player sightline.PlayerID, _ string) {
			pawn := server.Pawn(player)
			found = append(found, server.Alive(pawn) && !server.IsGhost(pawn) && server.Owner(pawn) == player)
			if len(found) == 1 {
				pawn = spawnWalker(server.Sim, 1, 5, 3)
				sightline.Set(server, pawn, sightline.Owner{Player: player})
				server.SetPawn(player, pawn)
			}
		})
	})
	r := newRig(t, config, 4, 1)
	r.step(2)
	const logins = 16
	for login := range logins {
		ann := r.joinAs("ann")
		r.step(20)
		require.Len(t, found, login+1)
		require.NotZero(t, ann.Pawn(ann.ID))
		r.game.RemovePlayer(ann.ID, "good night")
		if login%2 == 0 { // the others come before any worker has run OnLeave
			r.step(1 + login/2)
		}
	}
	require.NotContains(t, found[1:], false)
	require.Greater(t, r.handovers(), uint64(logins))
}

// The traders cross borders and pay each other in every tick, so some gold is always in the mail.
func TestARunningClusterExportsOneMomentOfItsWorld(t *testing.T) {
	const traders = 6
	type Payment struct{}
	config := also(persistentConfig(3), func(server *sightline.Server) {
		sightline.OnTell(server, func(e sightline.Entity, _ Payment) { sightline.Get[Secret](server, e).N++ })
		server.AddSystem(func(sim *sightline.Sim) {
			for e, partner := range sightline.Simulated[Target](sim) {
				require.NoError(t, sightline.Tell(sim, partner.Entity, Payment{}))
				sightline.Get[Secret](sim, e).N -= 1 + sightline.Get[Tag](sim, e).N%2
				if sightline.Get[Tag](sim, e).N%2 == 1 {
					require.NoError(t, sightline.Tell(sim, partner.Entity, Payment{}))
				}
			}
		})
	})
	config.Options = append(config.Options, sightline.TickRate(8))
	r := newRig(t, config, 3, 1)
	r.step(2)
	ann, first := r.joinAs("ann"), r.Workers[0].Server
	for tag := range traders {
		sightline.Set(first, spawnWalker(first.Sim, tag, float64(5*tag), 1.5), Secret{100})
	}
	for tag := range traders {
		sightline.Set(first, tagged(first, tag), Target{tagged(first, (tag+2)%traders)})
	}
	sightline.Set(first, tagged(first, 0), sightline.Owner{Player: ann.ID})
	first.HideFrom(ann.ID, tagged(first, 5))
	r.step(5)
	ann.OnRemoved(func(sightline.Entity, sightline.Reason) { t.Error("a client lost an entity") })

	var exports [][]byte
	for _, w := range r.Workers[1:] {
		w.Export(func(save *sightline.Save, err error) { exports = append(exports, saved(t)(save, err)) })
	}
	shared := func() bool {
		return !slices.ContainsFunc(r.Workers, func(w *Worker) bool { return w.Stats().Regions != 1 })
	}
	for ticks := 0; len(exports) < 2 || !shared(); ticks++ {
		require.Less(t, ticks, 10_000)
		r.step(1)
	}
	for _, data := range exports {
		single, gold := singleServer(t), 0
		loaded, err := single.Load(data)
		require.NoError(t, err)
		require.Len(t, loaded, traders)
		for _, purse := range sightline.All[Secret](single) {
			gold += purse.N
		}
		require.Equal(t, 100*traders, gold)
		player := single.AddPlayerAs("ann")
		single.Step(1)
		require.Equal(t, player, single.Owner(tagged(single, 0)))
		require.Equal(t, []bool{true, false}, []bool{single.Receives(player, tagged(single, 4)), single.Receives(player, tagged(single, 5))})
	}
}

func TestAMapKeyedByDeadEntitiesKeepsItsEntriesAcrossBorders(t *testing.T) {
	type Threat struct{ By map[sightline.Entity]int }
	config := persistentConfig(2)
	sightline.Persist[Threat](config.Schema)
	r := newRig(t, config, 2, 1)
	r.step(2)
	worker := r.Workers[0].Server
	boss, first, second := spawnWalker(worker.Sim, 1, 5, 2), spawnAt(worker.Sim, 2, 5), spawnAt(worker.Sim, 3, 5)
	by := map[sightline.Entity]int{boss: 1, first: 2, second: 3, worker.World.NewEntity(): 4, worker.World.NewEntity(): 5}
	require.NoError(t, sightline.StoreOf[Threat](worker).Set(boss, Threat{by}))
	r.step(1)
	for _, tag := range []int{2, 3} {
		own, e := r.authority(tag)
		own.Despawn(e)
	}
	r.step(40)
	require.Greater(t, int(r.handovers()), 1)
	own, boss := r.authority(1)
	threat, _ := sightline.StoreOf[Threat](own).Get(boss)
	require.Equal(t, []int{1, 2, 3, 4, 5}, slices.Sorted(maps.Values(threat.By)))
	require.Equal(t, 1, threat.By[boss])
}

func TestAnyWorkerTellsTheClustersInstancesFromAnotherServers(t *testing.T) {
	inInstance := func(server *sightline.Server) (sightline.Layer, []byte) {
		id, err := server.NewLayer()
		require.NoError(t, err)
		e := spawnAt(server.Sim, 1, 5)
		sightline.Set(server, e, sightline.Layer{ID: id})
		return sightline.Layer{ID: id}, saved(t)(server.SaveObjects(e))
	}
	r := newRig(t, persistentConfig(2), 2, 1)
	r.step(2)
	running, ours := inInstance(r.Workers[0].Server)
	sameNumber, theirs := inInstance(singleServer(t).Server)
	require.Equal(t, running, sameNumber)

	loadedOn := func(data []byte) sightline.Layer {
		loaded, err := r.Workers[1].Server.Load(data)
		require.NoError(t, err)
		return *sightline.Get[sightline.Layer](r.Workers[1].Server, loaded[0])
	}
	require.Equal(t, running, loadedOn(ours))
	require.NotEqual(t, running, loadedOn(theirs))
}
