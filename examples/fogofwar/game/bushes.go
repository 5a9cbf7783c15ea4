package game

import "github.com/sightline/sightline"

// Lurking is the server's note that a hero stood in a bush at the last tick.
type Lurking struct{ Hidden bool }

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
