package game

import (
	"slices"

	"github.com/sightline/sightline"
)

// HeroSight is how far a hero sees, in metres. The whole team shares it.
const HeroSight = 15

const fullHearts = 3

// Hero is a player's pawn.
type Hero struct {
	Hearts uint8 `sightline:"min=0,max=3"`
	Cover  Cover `sightline:"min=0,max=2"`
}

// KnockedOut tells two players that one's bomb has sent the other home.
type KnockedOut struct{ Victim, By sightline.PlayerID }

// TeamOf deals players out in turn.
func TeamOf(player sightline.PlayerID) sightline.TeamID { return Red - sightline.TeamID(player%2) }

// Join gives a new player a team and a hero.
func Join(sim *sightline.Sim, town Town, player sightline.PlayerID) {
	sim.SetTeam(player, TeamOf(player))
	spawn(sim, Look{KindHero, TeamOf(player)}, home(town, player), func(e sightline.Entity) {
		equip(sim, e)
		sightline.Set(sim, e, sightline.Owner{Player: player})
		sightline.Set(sim, e, sightline.Sight{Radius: HeroSight})
		sightline.Set(sim, e, town)
		sightline.Set(sim, e, Reload{})
		sightline.Set(sim, e, Lurking{})
		sim.SetPawn(player, e)
	})
}

// equip gives a hero what it starts a match with.
func equip(sim *sightline.Sim, e sightline.Entity) {
	sightline.Set(sim, e, Hero{Hearts: fullHearts})
	must(sightline.StoreOf[Inventory](sim).Set(e, Inventory{[]Item{ItemFlare, ItemFlare}}))
	awaitNextMatch(sim, e)
}

func leave(sim *sightline.Sim, player sightline.PlayerID) {
	for e, owner := range sightline.Simulated[sightline.Owner](sim) {
		if owner.Player == player {
			sim.Despawn(e)
		}
	}
}

// home is a place beside a base of the player's team.
func home(town Town, player sightline.PlayerID) sightline.Position {
	number, across := int(player-1), int(town.Districts)
	tile := Tile{5 + number/2%4, 8 + number/8%2}
	if TeamOf(player) == Red {
		tile = Tile{DistrictTiles - 1 - tile.Column, DistrictTiles - 1 - tile.Row}
	}
	district := number / playersPerDistrict % int(town.Settled)
	return Tile{tile.Column + district%across*DistrictTiles, tile.Row + district/across*DistrictTiles}.Centre()
}

// HeroOf returns a player's hero if this side simulates it, or the zero entity. Unlike Sim.Pawn it works on a client.
func HeroOf(sim *sightline.Sim, player sightline.PlayerID) sightline.Entity {
	for e := range sightline.Simulated[Hero](sim) {
		if sim.Owner(e) == player {
			return e
		}
	}
	return sightline.Entity{}
}

// Place is where an entity is in the town. A passenger's own position is only a seat, so its place is its truck's.
func Place(sim *sightline.Sim, e sightline.Entity) sightline.Position {
	at, _, _ := sim.Place(e)
	return sightline.Position{X: at.X, Y: at.Y, Z: at.Height}
}

// hurt costs a medkit or a heart. With the last heart go the gems, and the hero starts again from home.
func hurt(sim *sightline.Sim, e sightline.Entity, by sightline.PlayerID) {
	if spend(sim, e, ItemMedkit) {
		return
	}
	hero, player := sightline.Get[Hero](sim, e), sim.Owner(e)
	hero.Hearts--
	if hero.Hearts > 0 {
		return
	}
	hero.Hearts = fullHearts
	sightline.Set(sim, e, home(*sightline.Get[Town](sim, e), player))
	sim.Teleport(e)
	must(sightline.StoreOf[Inventory](sim).Edit(e, func(inventory *Inventory) {
		inventory.Items = slices.DeleteFunc(inventory.Items, func(item Item) bool { return item == ItemGem })
	}))
	must(sightline.Emit(sim, KnockedOut{player, by}, sightline.ToPlayers(player, by)))
}
