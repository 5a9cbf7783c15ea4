package main

import (
	"fmt"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sightline/sightline"
	"github.com/sightline/sightline/sightlinetest"
	"github.com/sightline/sightline/transport"
)

var deck = []int{7, 2, 11, 13, 5, 1, 4, 9, 8, 3, 6, 10, 12}

func Example() {
	run(deck)
	// Output:
	// I am dealt 7
	// player 2 is dealt a card
	// player 3 is dealt a card
	// I am dealt 13
	// player 2 is dealt a card
	// player 3 is dealt a card
	// I am dealt 4
	// player 2 is dealt a card
	// player 3 is dealt a card
	// player 1 shows 7
	// player 2 shows 2
	// player 3 shows 11
	// player 3 takes the trick with 11
	// player 1 shows 13
	// player 2 shows 5
	// player 3 shows 1
	// player 1 takes the trick with 13
	// player 1 shows 4
	// player 2 shows 9
	// player 3 shows 8
	// player 2 takes the trick with 9
}

func shown(side sightline.Side) (ranks []int) {
	for _, card := range sightline.All[Card](side) {
		if card.Shown != 0 {
			ranks = append(ranks, card.Shown)
		}
	}
	return ranks
}

// playFirstTrick returns the first player's client, after a trick with the two cards at the top of the deck.
func playFirstTrick(t *testing.T, deck []int) *sightlinetest.Client {
	game := sightlinetest.New(t, newSchema())
	me, rival := game.Join(transport.Faults{Loss: 0.2, Delay: 2}), game.Join(transport.Faults{Delay: 1})
	deal(game.Server, deck)
	for _, client := range []*sightlinetest.Client{me, rival} {
		game.Step(40)
		takeTurn(client.Client)
	}
	game.Step(40)
	require.ElementsMatch(t, deck[:2], shown(me))
	return me
}

func swapped(i, j int) []int {
	other := slices.Clone(deck)
	other[i], other[j] = other[j], other[i]
	return other
}

func TestAHandStaysSecret(t *testing.T) {
	const rivalsSecondCard, undealt = 3, 10
	sightlinetest.RequireSameBytes(t, playFirstTrick(t, deck), playFirstTrick(t, swapped(rivalsSecondCard, undealt)))
}

type failure string

func (*failure) Helper()                             {}
func (f *failure) Fatalf(format string, args ...any) { *f = failure(fmt.Sprintf(format, args...)) }

func TestAPlayersOwnHandDoesNot(t *testing.T) {
	const mySecondCard, undealt = 2, 10
	var failed failure
	sightlinetest.RequireSameBytes(&failed, playFirstTrick(t, deck), playFirstTrick(t, swapped(mySecondCard, undealt)))
	assert.Contains(t, failed, "differ")
}

func TestOnlyAnOwnCardCanBePlayedAndOnlyInTurn(t *testing.T) {
	game := sightlinetest.New(t, newSchema())
	me, rival := game.Join(transport.Faults{}), game.Join(transport.Faults{})
	deal(game.Server, deck)
	game.Step(2)
	for e := range sightline.All[sightline.Owner](rival) {
		require.NoError(t, sightline.Send(rival.Client, Play{e}))
	}
	for e, owner := range sightline.All[sightline.Owner](me) {
		if owner.Player == rival.ID {
			require.NoError(t, sightline.Send(me.Client, Play{e}))
		}
	}
	require.NoError(t, sightline.Send(me.Client, Play{}))
	game.Step(3)
	assert.Empty(t, shown(game))
}
