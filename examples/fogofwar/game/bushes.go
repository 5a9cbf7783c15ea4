package game

import "github.com/sightline/sightline"

// Lurking is the server's note that a hero stood in a bush at the last tick.
type Lurking struct{ Hidden bool }

// Cover is how well a hero is hidden. Enemy flares are secret, so only the server can tell.
type Cover uint8

// The kinds of cover.
const (
	InTheOpen Cover = iota
	Hidden
	Exposed // in a bush, but shown by a flare
)

func (c Cover) String() string { return [...]string{"", "hidden", "exposed"}[c] }

// judgeCover follows lurk and burnFlares. A hero in the open learns nothing of a flare.
func judgeCover(sim *sightline.Sim) {
	for e, hero := range sightline.Simulated[Hero](sim) {
		switch lit, _ := sightline.StoreOf[Lit](sim).Get(e); {
		case !sightline.Get[Lurking](sim, e).Hidden:
			hero.Cover = InTheOpen
		case len(lit) > 0:
			hero.Cover = Exposed
		default:
			hero.Cover = Hidden
		}
	}
}

// lurk hides a hero who stands in a bush from the other team, even in plain sight. Only a flare beats that.
func lurk(sim *sightline.Sim, town Town) {
	players := sim.Players()
	for e, lurking := range sightline.Simulated[Lurking](sim) {
		was, team := lurking.Hidden, sightline.Get[Look](sim, e).Team
		lurking.Hidden = town.At(TileAt(Place(sim, e))) == Bush
		if !was && !lurking.Hidden {
			continue
		}
		for _, player := range players {
			if lurking.Hidden && TeamOf(player) != team {
				sim.HideFrom(player, e) // again each tick, for those who have just joined
			} else {
				sim.ShowTo(player, e)
			}
		}
	}
}
