package game

import "github.com/sightline/sightline"

// Lurking is the server's note that a hero stood in a bush at the last tick.
type Lurking struct{ Hidden bool }

// lurk hides a hero who stands in a bush from the other team, even in plain sight. Only a flare beats that.
func lurk(server *sightline.Server, town Town) {
	players := server.Players()
	for e, lurking := range sightline.Simulated[Lurking](server) {
		was, team := lurking.Hidden, sightline.Get[Look](server, e).Team
		if lurking.Hidden = town.At(TileAt(Place(server.Sim, e))) == Bush; !was && !lurking.Hidden {
			continue
		}
		for _, player := range players {
			if lurking.Hidden && TeamOf(player) != team {
				server.HideFrom(player, e) // again each tick, for those who have just joined
			} else {
				server.ShowTo(player, e)
			}
		}
	}
}
