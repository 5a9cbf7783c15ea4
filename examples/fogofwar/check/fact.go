package check

import (
	"fmt"

	"github.com/sightline/sightline"
	"github.com/sightline/sightline/examples/fogofwar/game"
)

// A fact is all that can be known of one entity. Clients are told no ids that the server could match with its own, so
// the check compares sets of facts.
type fact struct {
	look        game.Look
	at, place   sightline.Position // they differ for a passenger
	owner       sightline.PlayerID
	state       state
	private     private
	stale, ride bool
}

type state struct {
	hero  game.Hero
	bomb  game.Bomb
	door  game.Door
	crate game.Crate
	flare game.Flare
	tower game.Tower
	base  game.Base
}

// private has "" for a value that is not there.
type private struct {
	inventory, loot           string
	town, reload, serverNotes bool
}

// describe reads either side's world.
func describe(sim *sightline.Sim, e sightline.Entity) fact {
	f := fact{
		look: read[game.Look](sim, e), at: read[sightline.Position](sim, e), owner: sim.Owner(e),
		stale: has[sightline.Stale](sim, e), ride: !sim.Parent(e).IsZero(),
		state: state{
			read[game.Hero](sim, e), read[game.Bomb](sim, e), read[game.Door](sim, e), read[game.Crate](sim, e),
			read[game.Flare](sim, e), read[game.Tower](sim, e), read[game.Base](sim, e),
		},
		private: private{
			inventory: stored[game.Inventory](sim, e), loot: stored[game.Loot](sim, e),
			town: has[game.Town](sim, e), reload: has[game.Reload](sim, e),
			serverNotes: has[game.Timer](sim, e) || has[game.Dice](sim, e) || has[game.Truck](sim, e) ||
				has[game.Critter](sim, e) || has[game.Lurking](sim, e) || stored[game.Openers](sim, e) != "",
		},
	}
	f.place = f.at
	if f.ride {
		f.place = read[sightline.Position](sim, sim.Parent(e))
	}
	return f
}

func has[T any](sim *sightline.Sim, e sightline.Entity) bool { return sightline.Get[T](sim, e) != nil }

func read[T any](sim *sightline.Sim, e sightline.Entity) (value T) {
	if component := sightline.Get[T](sim, e); component != nil {
		value = *component
	}
	return value
}

func stored[T any](sim *sightline.Sim, e sightline.Entity) string {
	if value, found := sightline.StoreOf[T](sim).Get(e); found {
		return fmt.Sprint(value)
	}
	return ""
}

func (f fact) String() string {
	return fmt.Sprintf("%v of team %d at (%g, %g), owner %d, stale %t, riding %t, %v, %+v",
		f.look.Kind, f.look.Team, f.place.X, f.place.Y, f.owner, f.stale, f.ride, f.state, f.private)
}
