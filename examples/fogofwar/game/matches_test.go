package game

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sightline/sightline"
)

func TestTheScoreStandsThroughTheBreakAndThenAllStartAgain(t *testing.T) {
	d := newDuel(t)
	redHome := d.red.place()
	score := func() uint32 { return sightline.Get[Base](d.red, find(d.red.Sim, KindBase, blueBase)).Gems }
	bringAGem := func() {
		pocket(d.Sim, HeroOf(d.Sim, d.blue.ID), []Item{ItemGem})
		d.blue.goTo(blueBase)
	}
	bringAGem()
	d.red.goTo(Tile{blockTiles, blockTiles})
	d.red.use(KindTruck, Tile{blockTiles, blockTiles})
	d.Step(MatchTicks - int(d.Now()))
	over, left := MatchClock(d.Now())
	require.True(t, over)
	assert.EqualValues(t, BreakTicks, left)
	bringAGem()
	assert.EqualValues(t, 1, score())

	require.False(t, d.Parent(HeroOf(d.Sim, d.red.ID)).IsZero())
	d.Step(BreakTicks)
	assert.Zero(t, score())
	assert.Equal(t, redHome, d.red.place())
	assert.Equal(t, []Item{ItemFlare, ItemFlare}, d.blue.items())
	bringAGem()
	assert.EqualValues(t, 1, score())
}
