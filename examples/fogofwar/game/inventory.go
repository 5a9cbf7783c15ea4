package game

import (
	"slices"

	"github.com/sightline/sightline"
)

// Item is something to carry.
type Item string

// The items.
const (
	ItemGem    Item = "gem"    // scores when it is carried to a base
	ItemFlare  Item = "flare"  // reveals the enemies nearby
	ItemMedkit Item = "medkit" // takes one hit
)

// Pockets is how many items a hero can carry.
const Pockets = 10

// Inventory goes to its owner alone. It holds a slice, so it lives in a store beside the world.
type Inventory struct{ Items []Item }

// spend takes one such item from a hero, and reports whether there was one.
func spend(sim *sightline.Sim, hero sightline.Entity, item Item) bool {
	inventories := sightline.StoreOf[Inventory](sim)
	inventory, _ := inventories.Get(hero)
	at := slices.Index(inventory.Items, item)
	if at >= 0 {
		must(inventories.Edit(hero, func(i *Inventory) { i.Items = slices.Delete(i.Items, at, at+1) }))
	}
	return at >= 0
}

// pocket takes as many as there is room for.
func pocket(sim *sightline.Sim, hero sightline.Entity, items []Item) {
	must(sightline.StoreOf[Inventory](sim).Edit(hero, func(i *Inventory) {
		i.Items = append(i.Items, items[:min(len(items), Pockets-len(i.Items))]...)
	}))
}

// Base counts the gems that a team has brought to it. Every player knows the score.
type Base struct{ Gems uint32 }

// A gem is told to the base that it is brought to.
type gem struct{}

// BaseRadius is how near a hero must bring gems, in metres.
const BaseRadius = 2.5

func spawnBase(sim *sightline.Sim, tile Tile, team sightline.TeamID) {
	spawn(sim, Look{KindBase, team}, tile.Centre(), func(e sightline.Entity) {
		sightline.Set(sim, e, Base{})
		awaitNextMatch(sim, e)
		sightline.Set(sim, e, sightline.ScopeEveryone)
	})
}

func bankGems(sim *sightline.Sim) {
	if over, _ := MatchClock(sim.Now()); over {
		return
	}
	heroes := map[Tile][]sightline.Entity{}
	districtOf := func(e sightline.Entity) Tile { return TileAt(Place(sim, e)).District() }
	for hero := range sightline.Simulated[Hero](sim) {
		heroes[districtOf(hero)] = append(heroes[districtOf(hero)], hero)
	}
	for e := range sightline.All[Base](sim) {
		for _, hero := range heroes[districtOf(e)] {
			friend := TeamOf(sim.Owner(hero)) == sightline.Get[Look](sim, e).Team
			if !friend || Distance(Place(sim, hero), Place(sim, e)) > BaseRadius {
				continue
			}
			hadGem := spend(sim, hero, ItemGem)
			if hadGem {
				must(sightline.Tell(sim, e, gem{}))
			}
		}
	}
}
