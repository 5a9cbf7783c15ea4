package page

import (
	"github.com/sightline/sightline"
	"github.com/sightline/sightline/examples/fogofwar/game"
	"github.com/sightline/sightline/spatial"
)

// A sprite is an entity as the page draws it.
type sprite struct {
	ID    uint64             `json:"id"`
	Kind  string             `json:"kind"`
	X     float64            `json:"x"`
	Y     float64            `json:"y"`
	Team  sightline.TeamID   `json:"team,omitempty"`
	Owner sightline.PlayerID `json:"owner,omitempty"`
	// Count is a hero's hearts, a tower's health, a base's gems, or the ticks left to a bomb or a flare.
	Count    int    `json:"count"`
	Open     bool   `json:"open,omitempty"`
	EastWest bool   `json:"eastWest,omitempty"`
	Riding   bool   `json:"riding,omitempty"`
	Cover    string `json:"cover,omitempty"`

	// In the player's view only.
	Stale     bool        `json:"stale,omitempty"`
	Pending   bool        `json:"pending,omitempty"`
	Items     []game.Item `json:"items,omitempty"`
	LootShown bool        `json:"lootShown,omitempty"`

	// In the whole world only.
	Hidden bool `json:"hidden,omitempty"`
}

// idOf is 0 for the zero entity, and fits a JavaScript number.
func idOf(e sightline.Entity) uint64 { return uint64(e.Generation()%(1<<20))<<32 | uint64(e.ID()) }

// newSprite reads either side's world, in which the server's time is now.
func newSprite(sim *sightline.Sim, e sightline.Entity, at spatial.Point, now uint64) sprite {
	look := sightline.Get[game.Look](sim, e)
	s := sprite{
		ID: idOf(e), Kind: look.Kind.String(), X: centimetres(at.X), Y: centimetres(at.Y), Team: look.Team, Owner: sim.Owner(e),
		Stale: sightline.Get[sightline.Stale](sim, e) != nil, Pending: sightline.Get[sightline.Pending](sim, e) != nil,
	}
	switch look.Kind {
	case game.KindHero:
		hero := sightline.Get[game.Hero](sim, e)
		s.Count, s.Cover, s.Riding = int(hero.Hearts), hero.Cover.String(), !sim.Parent(e).IsZero()
	case game.KindTower:
		s.Count = int(sightline.Get[game.Tower](sim, e).Health)
	case game.KindBase:
		s.Count = int(sightline.Get[game.Base](sim, e).Gems)
	case game.KindBomb:
		s.Count = int(sightline.Get[game.Bomb](sim, e).BlowsAt - now)
	case game.KindFlare:
		s.Count = int(sightline.Get[game.Flare](sim, e).Ends - now)
	case game.KindCrate:
		s.Open = sightline.Get[game.Crate](sim, e).Open
	case game.KindDoor:
		door := sightline.Get[game.Door](sim, e)
		s.Open, s.EastWest = door.Open, door.EastWest
	}
	return s
}
