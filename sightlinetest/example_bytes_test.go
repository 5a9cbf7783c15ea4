package sightlinetest_test

import (
	"fmt"

	"github.com/sightline/sightline"
	"github.com/sightline/sightline/sightlinetest"
	"github.com/sightline/sightline/transport"
)

func ExampleGame_JoinOver() {
	game := sightlinetest.New(t, sightline.NewSchema())
	link := transport.NewLink(1, transport.Faults{Loss: 1})
	ada := game.JoinOver(game.AddPlayer(), link.ServerEnd(), link.ClientEnd())
	game.Step(10)
	fmt.Println(ada.Connected())

	link.SetFaults(transport.Faults{}, transport.Faults{})
	game.Step(60)
	fmt.Println(ada.Connected())
	// Output:
	// false
	// true
}

func ExampleRequireSameBytes() {
	play := func(scope sightline.Scope, spies int) *sightlinetest.Client {
		game := sightlinetest.New(t, sightline.NewSchema(), sightline.DefaultScope(scope))
		ada := game.Join(transport.Faults{})
		for range spies {
			game.Spawn(nil)
		}
		game.Step(5)
		return ada
	}
	sightlinetest.RequireSameBytes(t, play(sightline.ScopeListed, 1), play(sightline.ScopeListed, 100))
	fmt.Println("nothing gave away the number of spies")
	// Output: nothing gave away the number of spies
}
