package main

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sightline/sightline"
	"github.com/sightline/sightline/systems/audience"
	"github.com/sightline/sightline/transport"
)

// firstRelease had purses where there are now bags, and no dungeons or trades.
func firstRelease() game {
	type Purse struct{ Coins int32 }
	g := newGame()
	g.schema = sightline.NewSchema()
	sightline.Replicate[Purse](g.schema, audience.Owner)
	sightline.ReplicateStored[Hero](g.schema)
	g.setUp = func(server *sightline.Server) error {
		server.OnJoin(func(player sightline.PlayerID, name string) {
			hero := server.Spawn(nil)
			_ = sightline.StoreOf[Hero](server).Set(hero, Hero{name})
			sightline.Set(server, hero, Purse{Coins: 250})
			sightline.Set(server, hero, accounts["ticket of "+name].Home)
			sightline.Set(server, hero, sightline.Sight{Radius: sightRadius})
			sightline.Set(server, hero, sightline.Owner{Player: player})
			server.SetPawn(player, hero)
		})
		return nil
	}
	return g
}

type title struct{ Rank uint8 }

// nextRelease only adds: each hero gets a title.
func nextRelease() game {
	g := newGame()
	sightline.Replicate[title](g.schema)
	g.setUp = func(server *sightline.Server) error {
		server.AddSystem(func(sim *sightline.Sim) {
			for hero := range sightline.Simulated[Bag](sim) {
				sightline.Set(sim, hero, title{Rank: 7})
			}
		})
		return setUp(server)
	}
	return g
}

func TestTheWorldOutlivesTwoPatches(t *testing.T) {
	onAServerAndACluster(t, func(t *testing.T, r realm) {
		r.game = firstRelease()
		visit(t, r, func(p *party) {
			_, err := logInAndAwait[sightline.Position](p, "ann")
			require.NoError(t, err)
		})

		r.game = newGame()
		visit(t, r, func(p *party) {
			assert.Equal(t, Bag{Gold: 250}, logIn(t, p, "ann").bag())
			p.schema = firstRelease().schema
			_, err := p.logIn("bob")
			var closed *transport.Closed
			require.ErrorAs(t, err, &closed)
			assert.Equal(t, transport.SchemaMismatch, closed.Code)
			assert.Contains(t, closed.Reason, "Purse")
		})

		r.game = nextRelease()
		visit(t, r, func(p *party) {
			patched := logIn(t, p, "ann")
			p.schema = newSchema()
			older := logIn(t, p, "bob")
			require.NoError(t, p.await("the titles", func() bool { return count[title](patched) == 2 }))
			require.NoError(t, delve(p, older, patched, t.Output()))
			require.NoError(t, trade(p, older, patched, Offer{Gems: 3, Price: 200}, t.Output()))
			assert.Equal(t, []Bag{{Gold: 50, Gems: 3}, {Gold: 300}}, []Bag{patched.bag(), older.bag()})
			assert.Zero(t, count[title](older))
		})
	})
}
