package sightlinetest_test

import (
	"fmt"

	"github.com/sightline/sightline"
	"github.com/sightline/sightline/sightlinetest"
	"github.com/sightline/sightline/systems/audience"
	"github.com/sightline/sightline/transport"
)

type Hand struct{ Aces uint8 }

// t stands for a test's *testing.T.
var t printer

type printer struct{}

func (printer) Helper()                           {}
func (printer) Fatalf(format string, args ...any) { fmt.Printf(format+"\n", args...) }

func ExampleNew() {
	schema := sightline.NewSchema()
	sightline.Replicate[Hand](schema)

	game := sightlinetest.New(t, schema)
	ada := game.Join(transport.Faults{Loss: 0.3, Reorder: 0.2, Delay: 3})
	game.Spawn(func(e sightline.Entity) { sightline.Set(game, e, Hand{Aces: 2}) })
	game.Step(60)

	for _, hand := range sightline.All[Hand](ada) {
		fmt.Println(hand.Aces)
	}
	// Output: 2
}

func ExampleRequireSecret() {
	schema := sightline.NewSchema()
	sightline.Replicate[Hand](schema, audience.Owner)

	sightlinetest.RequireSecret(t, func(secret bool) *sightlinetest.Client {
		game := sightlinetest.New(t, schema)
		ada, bob := game.Join(transport.Faults{}), game.Join(transport.Faults{Loss: 0.1})
		seat := game.Spawn(nil, sightline.ComponentID[Hand](game))
		sightline.Set(game, seat, sightline.Owner{Player: ada.ID})
		game.Step(10)
		if secret {
			sightline.Get[Hand](game, seat).Aces = 4
		}
		game.Step(10)
		return bob // who must not learn of it
	})

	fmt.Println("nothing leaked")
	// Output: nothing leaked
}
