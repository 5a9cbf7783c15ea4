package check

import (
	"maps"

	"github.com/sightline/sightline"
	"github.com/sightline/sightline/examples/fogofwar/game"
)

// A trail has the step that a client last had its hero take in each tick. The client's world is ahead of the server's,
// but less the steps since a frame's tick, its hero must be just where the server had it: either the client predicted
// that, or it has been corrected.
type trail map[uint64]sightline.Position

// Follow notes what the systems that setUp gives a client do to its hero.
func (c *Checker) Follow(client *sightline.Client, setUp func()) {
	t, from := trail{}, sightline.Position{}
	place := func() sightline.Position {
		return read[sightline.Position](client.Sim, game.HeroOf(client.Sim, client.Player()))
	}
	c.trails[client] = t
	client.AddSystem(func(*sightline.Sim) { from = place() })
	setUp()
	client.AddSystem(func(sim *sightline.Sim) { t[sim.Now()] = less(place(), from) })
}

// rewind takes the fact of the client's own hero back from now to the end of a tick.
func (t trail) rewind(f *fact, now, tick uint64) {
	maps.DeleteFunc(t, func(walked uint64, _ sightline.Position) bool { return walked <= tick })
	for ; now > tick; now-- {
		f.at, f.place = less(f.at, t[now]), less(f.place, t[now])
	}
}

func less(a, b sightline.Position) sightline.Position {
	return sightline.Position{X: a.X - b.X, Y: a.Y - b.Y, Z: a.Z - b.Z}
}
