package main

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sightline/sightline"
	"github.com/sightline/sightline/transport"
)

func onAServerAndACluster(t *testing.T, test func(*testing.T, realm)) {
	t.Parallel()
	for _, workers := range []int{0, regions} {
		t.Run(fmt.Sprint(workers, " workers"), func(t *testing.T) {
			t.Parallel()
			test(t, realm{newGame(), t.TempDir(), workers})
		})
	}
}

// visit is one run of the realm, from its start to its stop.
func visit(t *testing.T, r realm, play func(*party)) {
	require.NoError(t, r.serve(t.Context(), func(ctx context.Context, url string) error {
		p := &party{ctx: ctx, url: url, schema: r.game.schema}
		defer p.logOut()
		play(p)
		return nil
	}))
}

func logIn(t *testing.T, p *party, name string) *bot {
	b, err := p.logIn(name)
	require.NoError(t, err)
	return b
}

func count[T any](b *bot) (n int) {
	for range sightline.All[T](b) {
		n++
	}
	return n
}

const twoDays = `The realm starts.
  eve is refused: make an account first
  ann and bob log in: ann has 100 gold and 0 gems, bob has 100 gold and 0 gems
  ann enters a dungeon, and bob is no longer sent that hero
  ann loots its chest and is back in town: ann has 100 gold and 3 gems
  ann offers 2 gems for 30 gold
  bob buys them: ann has 130 gold and 1 gems, bob has 70 gold and 2 gems
The realm has stopped, and starts again from the disk.
  eve is refused: make an account first
  ann and bob log in: ann has 130 gold and 1 gems, bob has 70 gold and 2 gems
  bob enters a dungeon, and ann is no longer sent that hero
  bob loots its chest and is back in town: bob has 70 gold and 5 gems
  bob offers 2 gems for 30 gold
  ann buys them: bob has 100 gold and 3 gems, ann has 100 gold and 3 gems
`

func TestTwoDaysWithARestartBetween(t *testing.T) {
	onAServerAndACluster(t, func(t *testing.T, r realm) {
		var out strings.Builder
		require.NoError(t, run(t.Context(), r, &out))
		assert.Equal(t, twoDays, out.String())
	})
}

func TestADungeonOutlastsARestartAndStaysItsHerosOwn(t *testing.T) {
	onAServerAndACluster(t, func(t *testing.T, r realm) {
		enter := func(p *party, b *bot) {
			require.NoError(t, act(p, b, Delve{}, func() bool { return !b.chest().IsZero() }))
		}
		visit(t, r, func(p *party) { enter(p, logIn(t, p, "ann")) })
		visit(t, r, func(p *party) {
			bob := logIn(t, p, "bob")
			enter(p, bob)
			ann := logIn(t, p, "ann")
			require.NoError(t, p.await("ann's chest", func() bool { return !ann.chest().IsZero() }))
			for _, b := range []*bot{ann, bob} {
				assert.Equal(t, []int{1, 1}, []int{count[sightline.Owner](b), count[Chest](b)}, b.name)
			}
		})
	})
}

func TestASecondLoginTakesOverTheHero(t *testing.T) {
	onAServerAndACluster(t, func(t *testing.T, r realm) {
		visit(t, r, func(p *party) {
			first, second := logIn(t, p, "ann"), logIn(t, p, "ann")
			require.NoError(t, p.await("the first to end", func() bool { return first.ended != nil }))
			var closed *transport.Closed
			require.ErrorAs(t, first.ended, &closed)
			assert.Equal(t, transport.Replaced, closed.Code)
			assert.Equal(t, first.Player(), second.Player())
			assert.Equal(t, 1, count[sightline.Owner](second))
		})
	})
}

func TestOnlyAFairTradeHappensAndOnlyOnceEvenWithTheSellerAway(t *testing.T) {
	onAServerAndACluster(t, func(t *testing.T, r realm) {
		visit(t, r, func(p *party) {
			ann, bob, offer := logIn(t, p, "ann"), logIn(t, p, "bob"), Offer{Gems: 1, Price: 40}
			require.NoError(t, delve(p, ann, bob, t.Output()))
			for _, sell := range []Sell{{offer}, {Offer{Gems: 4}}, {Offer{Gems: -1}}, {Offer{Gems: 1, Price: -1}}} {
				require.NoError(t, sightline.Send(ann.Client, sell))
			}
			seller := bob.hero("ann")
			require.NoError(t, p.await("the offer", func() bool { return sightline.Get[Offer](bob, seller) != nil }))
			ann.Close()
			assert.Nil(t, sightline.Get[Bag](bob, seller))

			for _, buy := range []Buy{{}, {seller, Offer{Gems: 3, Price: 1}}, {seller, offer}, {seller, offer}} {
				require.NoError(t, sightline.Send(bob.Client, buy))
			}
			// Commands keep their order, so all have been handled once this one has.
			require.NoError(t, act(p, bob, Delve{}, func() bool { return !bob.chest().IsZero() }))
			assert.Equal(t, Bag{Gold: 60, Gems: 1}, bob.bag())
			assert.Equal(t, Bag{Gold: 140, Gems: 2}, logIn(t, p, "ann").bag())
		})
	})
}

func TestADamagedSaveStopsTheStartAndIsKept(t *testing.T) {
	r := realm{game: newGame(), folder: t.TempDir()}
	visit(t, r, func(*party) {})
	path := filepath.Join(r.folder, "world.save")
	whole, err := os.ReadFile(path)
	require.NoError(t, err)
	cut := whole[:len(whole)-1]
	require.NoError(t, os.WriteFile(path, cut, 0o600))

	require.ErrorIs(t, run(t.Context(), r, t.Output()), sightline.ErrCorruptSave)
	kept, err := os.ReadFile(path)
	require.NoError(t, err)
	assert.Equal(t, cut, kept)
}

func TestAnAutosaveIsAllThatACrashLeaves(t *testing.T) {
	g, file := newGame(), &saveFile{path: filepath.Join(t.TempDir(), "world.save")}
	newServer := func() *sightline.Server {
		server, err := sightline.NewServer(sightline.NewWorld(), g.schema, g.options...)
		require.NoError(t, err)
		require.NoError(t, file.load(server.Sim))
		return server
	}
	server := newServer()
	server.AddSystem(file.autosave)
	chest := server.Spawn(nil)
	for gems := range int64(secondsBetweenSaves*server.TickRate() + 10) {
		sightline.Set(server, chest, Chest{gems + 1})
		require.NoError(t, server.Tick())
	}
	file.writing.Lock() // waits for the write
	defer file.writing.Unlock()

	var saved []Chest
	for _, chest := range sightline.All[Chest](newServer()) {
		saved = append(saved, *chest)
	}
	assert.Equal(t, []Chest{{int64(secondsBetweenSaves * server.TickRate())}}, saved)
}
