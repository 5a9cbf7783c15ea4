package game

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sightline/sightline"
)

// slowDelay makes a round trip of a second, the most that the page allows.
const slowDelay, slowSettle = TickRate / 2, TickRate + settle

var outsideDoor = Tile{houseDoor.Column, houseDoor.Row - 1}

func (d duel) isDoorOpen() bool { return sightline.Get[Door](d, doorAt(d.Sim, houseDoor)).Open }

func TestBoardWorksWheneverItIsOfferedAtAPassingTruck(t *testing.T) {
	for _, wait := range []int{0, 10, 20} { // from the first tick of the offer to nearly its last
		d := newDuelWithDelay(t, slowDelay)
		d.blue.goTo(Tile{2*blockTiles + 8, 3 * blockTiles})
		for d.blue.offer().Action != Board {
			d.Step(1)
			require.Less(t, d.Now(), uint64(2*roundSteps))
		}
		d.Step(wait)
		offer := d.blue.offer()
		require.Equal(t, Board, offer.Action)
		d.blue.send(offer.Use, 1)
		d.blue.send(offer.Use, slowSettle) // an impatient second press
		assert.False(t, d.Parent(HeroOf(d.Sim, d.blue.ID)).IsZero())
		assert.Empty(t, d.blue.refusals)
	}
}

func TestOpenOpensARememberedDoorAndNeverShutsIt(t *testing.T) {
	for _, openMeanwhile := range []bool{false, true} {
		d := newDuelWithDelay(t, slowDelay)
		d.blue.goTo(outsideDoor)
		d.Step(slowSettle)
		offer := d.blue.offer()
		d.blue.goTo(blueBase)
		d.Step(3 * TickRate)
		require.NotNil(t, sightline.Get[sightline.Stale](d.blue, offer.Target))
		if openMeanwhile {
			swingDoor(d.Sim, doorAt(d.Sim, houseDoor), swing{Open: true})
		}
		d.blue.send(offer.Use, 0)
		d.blue.goTo(outsideDoor)
		d.Step(slowSettle)
		assert.True(t, d.isDoorOpen())
		assert.Empty(t, d.blue.refusals)
	}
}

func TestShutWorksFromWhereTheDoorWasOpenedButNotOnAHero(t *testing.T) {
	d := newDuel(t)
	d.blue.goTo(outsideDoor)
	d.blue.hold(Controls{Y: FullTilt}, 15) // right up to it
	d.Step(settle)
	d.blue.use(KindDoor, houseDoor)
	shut := d.blue.offer()
	require.Equal(t, [2]any{ShutDoor, NoObstacle}, [2]any{shut.Action, shut.Obstacle})
	d.blue.send(shut.Use, settle)
	assert.False(t, d.isDoorOpen())

	d.blue.use(KindDoor, houseDoor)
	d.red.goTo(houseDoor)
	assert.Equal(t, DoorwayBlocked, d.blue.offer().Obstacle)
	d.blue.send(shut.Use, settle)
	assert.True(t, d.isDoorOpen())
	assert.Equal(t, []Obstacle{DoorwayBlocked}, d.blue.refusals)
	assert.Empty(t, d.red.refusals)
}

func TestAHeroWalksOutOfADoorThatShutOnIt(t *testing.T) {
	d := newDuel(t)
	d.blue.goTo(houseDoor)
	d.blue.hold(Controls{Y: FullTilt}, 15)
	assert.Greater(t, TileAt(d.blue.place()).Row, houseDoor.Row)
}

func TestTakeIsNeitherOfferedNorDoneWithFullPocketsOrAtAnEmptyCrate(t *testing.T) {
	d := newDuel(t)
	carry := func(items int) {
		require.NoError(t, sightline.StoreOf[Inventory](d).Set(HeroOf(d.Sim, d.blue.ID), Inventory{slices.Repeat([]Item{ItemGem}, items)}))
		d.Step(settle)
	}
	d.blue.goTo(inHouse)
	d.blue.use(KindCrate, houseCrate)
	take := d.blue.offer().Use
	carry(Pockets)
	assert.Equal(t, Offer{take, PocketsFull}, d.blue.offer())
	d.blue.send(take, settle)
	carry(0)
	d.blue.send(take, settle)
	assert.Equal(t, Offer{take, CrateEmpty}, d.blue.offer())
	d.blue.send(take, crateOpenSeconds*TickRate)
	d.blue.send(take, settle)
	assert.Equal(t, []Obstacle{PocketsFull, CrateEmpty, CrateShut}, d.blue.refusals)
}

func TestACommandThatCannotBeDoneIsAnswered(t *testing.T) {
	d := newDuel(t)
	assert.Equal(t, NothingNear, d.blue.offer().Obstacle)
	hero := HeroOf(d.blue.Sim, d.blue.ID)
	uses := []Use{{}, {Action: 200}, {Action: Board}, {Action: Board, Target: hero}, {Action: Take, Target: hero}, {Action: OpenDoor, Doorway: houseDoor}}
	for _, use := range uses {
		d.blue.send(use, settle)
	}
	for range 3 {
		require.NoError(t, sightline.Send(d.blue.Client.Client, FireFlare{}))
	}
	d.Step(settle)
	assert.Equal(t, append(slices.Repeat([]Obstacle{OutOfReach}, len(uses)), NoFlare), d.blue.refusals)
}
