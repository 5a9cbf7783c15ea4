package game

import (
	"iter"

	"github.com/sightline/sightline"
	"github.com/sightline/sightline/spatial"
)

// Hit is a shot or a blast that has reached an enemy.
type Hit struct {
	By       sightline.PlayerID
	Victim   sightline.Entity
	From     spatial.Point
	Damage   uint8
	ByRocket bool
}

// SetUpServer adds the rules to a server. What a hit does is the server's own business.
func SetUpServer(server *sightline.Server, onHit func(Hit)) error {
	server.AddSystem(rules{onHit}.step)
	return addWalls(server.Walls)
}

// SetUpClient adds the same rules to a client, which predicts its own soldier and rockets with them.
func SetUpClient(client *sightline.Client) error {
	client.AddSystem(rules{onHit: func(Hit) {}}.step)
	return addWalls(client.Walls)
}

type rules struct{ onHit func(Hit) }

func (r rules) step(sim *sightline.Sim) {
	r.flyRockets(sim)
	for in := range sightline.Inputs[Controls](sim) {
		if sightline.Get[Soldier](sim, in.Entity) == nil {
			continue // a client may send an input for anything that it owns, such as a rocket
		}
		walk(sim, in)
		r.fireRifle(sim, in)
		launchRocket(sim, in)
	}
}

// Enemies visits the soldiers who are not of a team. A client has only those that its player can see.
func Enemies(side sightline.Side, team sightline.TeamID) iter.Seq[sightline.Entity] {
	return func(yield func(sightline.Entity) bool) {
		for e, soldier := range sightline.All[Soldier](side) {
			if soldier.Team != team && !yield(e) {
				return
			}
		}
	}
}

// PlaceOf is where a soldier or a rocket is now.
func PlaceOf(side sightline.Side, e sightline.Entity) spatial.Point {
	return sightline.Get[Transform](side, e).Place()
}
