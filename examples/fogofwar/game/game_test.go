package game

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sightline/sightline"
	"github.com/sightline/sightline/sightlinetest"
	"github.com/sightline/sightline/transport"
)

// Some places in the first district.
var (
	blueBase    = Tile{6, 6}
	houseDoor   = Tile{20, 2}
	houseCrate  = Tile{17, 6}
	inHouse     = Tile{18, 5}
	besideHouse = Tile{15, 6} // three metres from the crate, across the wall
	parkTower   = Tile{21, 19}
	parkBush    = Tile{24, 23}
)

// settle is enough ticks for a command to go and its result to come back.
const settle = 8

type duel struct {
	*sightlinetest.Game
	blue, red *player
}

type player struct {
	*sightlinetest.Client
	t        *testing.T
	game     *sightlinetest.Game
	controls Controls
	refusals []Obstacle
}

func newDuel(t *testing.T) duel { return newDuelWithDelay(t, 2) }

// newDuelWithDelay delays each packet by so many ticks.
func newDuelWithDelay(t *testing.T, delay int) duel {
	g, town := sightlinetest.New(t, Schema(), ServerOptions()...), TownFor(2, 0)
	require.NoError(t, Setup(g.Server, town))
	Populate(g.Sim, town, 0, 1)
	join := func() *player {
		p := &player{Client: g.Join(transport.Faults{Delay: delay}), t: t, game: g}
		SetupClient(p.Client.Client, func(sightline.Entity) Controls { return p.controls })
		sightline.OnEvent(p.Client.Client, func(r Refused) { p.refusals = append(p.refusals, r.Why) })
		return p
	}
	d := duel{g, join(), join()}
	g.Step(15 * delay)
	t.Cleanup(func() { assert.Empty(t, g.TakeFaults()) })
	return d
}

func find(sim *sightline.Sim, kind Kind, tile Tile) sightline.Entity {
	for e, look := range sightline.All[Look](sim) {
		if look.Kind == kind && TileAt(Place(sim, e)) == tile {
			return e
		}
	}
	return sightline.Entity{}
}

func (p *player) sees(kind Kind, tile Tile) bool { return !find(p.Sim, kind, tile).IsZero() }

func (p *player) place() sightline.Position { return Place(p.game.Sim, HeroOf(p.game.Sim, p.ID)) }

func (p *player) goTo(tile Tile) {
	sightline.Set(p.game, HeroOf(p.game.Sim, p.ID), tile.Centre())
	p.game.Step(settle)
}

func (p *player) hold(controls Controls, ticks int) {
	p.controls = controls
	p.game.Step(ticks)
	p.controls = Controls{}
}

func (p *player) use(kind Kind, tile Tile) {
	require.True(p.t, p.sees(kind, tile))
	p.send(p.offer().Use, settle)
}

func (p *player) offer() Offer { return OfferTo(p.Sim, HeroOf(p.Sim, p.ID)) }

func (p *player) send(use Use, ticks int) {
	require.NoError(p.t, sightline.Send(p.Client.Client, use))
	p.game.Step(ticks)
}

func (p *player) bomb() {
	p.hold(Controls{Bomb: true}, 1)
	p.game.Step(FuseTicks + BlastTicks + settle)
}

func (p *player) items() []Item {
	inventory, _ := sightline.StoreOf[Inventory](p).Get(HeroOf(p.Sim, p.ID))
	return inventory.Items
}

func (p *player) loot(crate Tile) []Item {
	loot, _ := sightline.StoreOf[Loot](p).Get(find(p.Sim, KindCrate, crate))
	return slices.Clone(loot.Items)
}

func TestLootShowsToWhoOpenedTheCrateWhileNearAndScoresAtTheBase(t *testing.T) {
	d := newDuel(t)
	d.blue.goTo(inHouse)
	d.red.goTo(inHouse)
	assert.Empty(t, d.blue.loot(houseCrate))
	d.blue.use(KindCrate, houseCrate)
	loot := d.blue.loot(houseCrate)
	assert.Contains(t, loot, ItemGem)
	assert.Empty(t, d.red.loot(houseCrate))

	d.blue.goTo(Tile{20, 6}) // 4.5 m
	assert.Empty(t, d.blue.loot(houseCrate))
	d.blue.goTo(inHouse)
	d.blue.use(KindCrate, houseCrate)
	assert.Equal(t, append([]Item{ItemFlare, ItemFlare}, loot...), d.blue.items())

	d.blue.goTo(blueBase)
	assert.NotContains(t, d.blue.items(), ItemGem)
	assert.Positive(t, sightline.Get[Base](d.red, find(d.red.Sim, KindBase, blueBase)).Gems)
}

func TestAWalkAndABombArePredictedWithNoRollback(t *testing.T) {
	d := newDuel(t)
	start := d.blue.place()
	d.blue.hold(Controls{X: -FullTilt, Y: 30, Bomb: true}, 1)
	assert.Less(t, Place(d.blue.Sim, HeroOf(d.blue.Sim, d.blue.ID)).X, start.X)
	assert.NotNil(t, sightline.Get[sightline.Pending](d.blue, find(d.blue.Sim, KindBomb, TileAt(start))))
	d.blue.hold(Controls{X: -128, Y: 30, Bomb: true}, 2*ReloadTicks) // into a wall, and along it
	d.Step(settle)
	stats := d.blue.Stats()
	assert.Equal(t, [3]uint64{3, 0, 0}, [3]uint64{stats.Confirmed, stats.Dropped, stats.Rollbacks})
}

func TestADoorStopsFeetAndSightUntilItIsOpened(t *testing.T) {
	d := newDuel(t)
	behind := Tile{houseDoor.Column, houseDoor.Row + 3}
	d.red.goTo(behind)
	d.blue.goTo(Tile{houseDoor.Column, houseDoor.Row - 1})
	d.blue.hold(Controls{Y: FullTilt}, 15)
	assert.Equal(t, houseDoor.Row-1, TileAt(d.blue.place()).Row)
	assert.False(t, d.blue.sees(KindHero, behind))

	d.blue.use(KindDoor, houseDoor)
	assert.True(t, d.blue.sees(KindHero, behind))
	d.blue.hold(Controls{X: FullTilt}, 3) // off centre, so that it catches the jamb
	d.blue.hold(Controls{Y: FullTilt}, 25)
	assert.Greater(t, TileAt(d.blue.place()).Row, houseDoor.Row)
}

func TestThreeBombsSendAnEnemyHomeButNotThroughAWall(t *testing.T) {
	d := newDuel(t)
	var knockouts []KnockedOut
	sightline.OnEvent(d.blue.Client.Client, func(k KnockedOut) { knockouts = append(knockouts, k) })
	redHome := d.red.place()
	d.red.goTo(houseCrate)
	d.blue.goTo(besideHouse)
	d.blue.bomb()
	d.blue.goTo(inHouse)
	for range fullHearts {
		assert.Empty(t, knockouts)
		d.blue.bomb()
	}
	assert.Equal(t, []KnockedOut{{Victim: d.red.ID, By: d.blue.ID}}, knockouts)
	assert.Equal(t, redHome, d.red.place())
}

func TestAFallenTowerIsRememberedUntilItsPlaceIsSeen(t *testing.T) {
	d := newDuel(t)
	beside := Tile{parkTower.Column + 1, parkTower.Row}
	d.blue.goTo(beside)
	d.blue.goTo(blueBase)
	d.red.goTo(beside)
	d.red.bomb()
	d.red.bomb()
	assert.True(t, d.red.sees(KindRubble, parkTower))
	assert.NotNil(t, sightline.Get[sightline.Stale](d.blue, find(d.blue.Sim, KindTower, parkTower)))

	d.blue.goTo(beside)
	assert.False(t, d.blue.sees(KindTower, parkTower))
	d.Step(rebuildSeconds * TickRate)
	assert.Equal(t, Red, sightline.Get[Look](d.blue, find(d.blue.Sim, KindTower, parkTower)).Team)
}

func TestABushHidesAHeroUntilAFlare(t *testing.T) {
	d := newDuel(t)
	d.blue.goTo(Tile{parkBush.Column, parkBush.Row - 3})
	d.red.goTo(parkBush)
	cover := func() Cover { return sightline.Get[Hero](d.red, HeroOf(d.red.Sim, d.red.ID)).Cover }
	assert.False(t, d.blue.sees(KindHero, parkBush))
	assert.Equal(t, Hidden, cover())
	require.NoError(t, sightline.Send(d.blue.Client.Client, FireFlare{}))
	d.Step(settle)
	assert.True(t, d.blue.sees(KindHero, parkBush))
	assert.Equal(t, Exposed, cover())
	d.Step(FlareTicks)
	assert.Equal(t, Hidden, cover())
	assert.False(t, d.blue.sees(KindHero, parkBush))
}

func TestAPassengerRidesWithTheTruck(t *testing.T) {
	d := newDuel(t)
	stop := Tile{blockTiles, blockTiles}
	d.blue.goTo(stop)
	d.blue.use(KindTruck, stop)
	d.blue.hold(Controls{Y: FullTilt}, 3*TickRate)
	d.blue.use(KindTruck, TileAt(Place(d.blue.Sim, HeroOf(d.blue.Sim, d.blue.ID))))
	assert.True(t, d.Parent(HeroOf(d.Sim, d.blue.ID)).IsZero())
	assert.Greater(t, TileAt(d.blue.place()).Column, stop.Column+5)
	assert.Equal(t, stop.Row, TileAt(d.blue.place()).Row)
}

func TestWhatAnEnemyDoesBehindAWallChangesNoByte(t *testing.T) {
	sightlinetest.RequireSecret(t, func(secret bool) *sightlinetest.Client {
		d := newDuel(t)
		d.blue.goTo(besideHouse)
		d.red.goTo(inHouse)
		if secret {
			d.red.use(KindCrate, houseCrate)
			d.red.use(KindCrate, houseCrate)
			require.NoError(t, sightline.Send(d.red.Client.Client, FireFlare{}))
			d.red.hold(Controls{X: FullTilt}, settle)
		} else {
			d.Step(3 * settle)
		}
		d.Step(settle)
		return d.blue.Client
	})
}
