package game

import (
	"slices"

	"github.com/sightline/sightline"
	"github.com/sightline/sightline/systems/audience"
)

// LootReach is how near a player who has opened a crate must stand to see inside, in metres.
const LootReach = 4

const crateOpenSeconds = 20

// Crate is what anyone who sees a crate can tell.
type Crate struct{ Open bool }

// Loot is what a crate holds. It goes to the players who have opened the crate, while they are within LootReach.
type Loot struct{ Items []Item }

// Openers is the server's note of who has opened a crate.
type Openers struct{ Players []sightline.PlayerID }

// hasOpened is the rule for Loot. Sightline asks it only about the pawns within reach.
func hasOpened(sim *sightline.Sim) audience.Rule {
	return func(crate sightline.Entity, player sightline.PlayerID, _ sightline.Entity) bool {
		openers, _ := sightline.StoreOf[Openers](sim).Get(crate)
		return slices.Contains(openers.Players, player)
	}
}

func spawnCrate(sim *sightline.Sim, tile Tile, dice Dice) {
	spawn(sim, Look{Kind: KindCrate}, tile.Centre(), func(e sightline.Entity) {
		sightline.Set(sim, e, Crate{})
		sightline.Set(sim, e, Timer{})
		sightline.Set(sim, e, dice)
		fill(sim, e)
	})
}

func fill(sim *sightline.Sim, crate sightline.Entity) {
	dice, items := sightline.Get[Dice](sim, crate), []Item{ItemGem}
	for range 1 + dice.roll(2) {
		items = append(items, [...]Item{ItemGem, ItemGem, ItemFlare, ItemMedkit}[dice.roll(4)])
	}
	must(sightline.StoreOf[Loot](sim).Set(crate, Loot{items}))
}

// A rummage is told to a crate, to open it or to take from it.
type rummage struct {
	Hero sightline.Entity
	Take bool
}

func useCrate(sim *sightline.Sim, crate sightline.Entity, r rummage) {
	player := sim.Owner(r.Hero)
	if player == 0 { // they have left meanwhile
		return
	}
	switch opened := hasOpened(sim)(crate, player, r.Hero); {
	case r.Take && opened:
		takeLoot(sim, r.Hero, crate)
	case r.Take:
		refuse(sim, player, CrateShut)
	case !opened:
		must(sightline.StoreOf[Openers](sim).Edit(crate, func(o *Openers) { o.Players = append(o.Players, player) }))
		sightline.Set(sim, crate, Crate{Open: true})
		startTimer(sim, crate, crateOpenSeconds)
	}
}

func obstacleToTaking(sim *sightline.Sim, hero sightline.Entity, loot Loot) Obstacle {
	switch inventory, _ := sightline.StoreOf[Inventory](sim).Get(hero); {
	case len(loot.Items) == 0:
		return CrateEmpty
	case len(inventory.Items) >= Pockets:
		return PocketsFull
	}
	return NoObstacle
}

// takeLoot takes as much as the hero can carry.
func takeLoot(sim *sightline.Sim, hero, crate sightline.Entity) {
	inside, _ := sightline.StoreOf[Loot](sim).Get(crate)
	if why := obstacleToTaking(sim, hero, inside); why != NoObstacle {
		refuse(sim, sim.Owner(hero), why)
		return
	}
	inventory, _ := sightline.StoreOf[Inventory](sim).Get(hero)
	must(sightline.StoreOf[Loot](sim).Edit(crate, func(loot *Loot) {
		taken := min(len(loot.Items), Pockets-len(inventory.Items))
		must(sightline.Tell(sim, hero, loot.Items[:taken]))
		loot.Items = loot.Items[taken:]
	}))
}

// tendCrates has the audiences of open crates follow the heroes tick by tick. A shut crate's costs nothing.
func tendCrates(sim *sightline.Sim) {
	for e, crate := range sightline.Simulated[Crate](sim) {
		if !crate.Open {
			continue
		}
		sim.MarkAudienceDirty(e)
		if timeIsUp(sim, e) {
			crate.Open = false
			sightline.StoreOf[Openers](sim).Remove(e)
			fill(sim, e)
		}
	}
}
