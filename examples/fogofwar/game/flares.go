package game

import "github.com/sightline/sightline"

// How flares behave, in ticks and metres.
const (
	FlareTicks  = 5 * TickRate
	FlareRadius = 28
)

// Flare shows its team the enemy heroes and towers within FlareRadius, through walls and bushes.
type Flare struct{ Ends uint64 }

// FireFlare spends a flare from the inventory.
type FireFlare struct{}

func fireFlare(sim *sightline.Sim, player sightline.PlayerID) {
	hero := HeroOf(sim, player)
	if !spend(sim, hero, ItemFlare) {
		refuse(sim, player, NoFlare)
		return
	}
	spawn(sim, Look{KindFlare, TeamOf(player)}, Place(sim, hero), func(e sightline.Entity) {
		sightline.Set(sim, e, Flare{sim.Now() + FlareTicks})
		sightline.Set(sim, e, sightline.Owner{Player: player})
		sightline.Set(sim, e, sightline.ScopeTeam)
	})
}

// Lit has an acquisition for each player to whom some flare shows an entity. It is kept with that entity, and so goes
// with it from one worker of a cluster to the next.
type Lit map[sightline.PlayerID]sightline.Reveal

// A glow is a flare that is burning.
type glow struct {
	at   sightline.Position
	team sightline.TeamID
}

func burnFlares(sim *sightline.Sim) {
	var burning []glow
	for e, flare := range sightline.All[Flare](sim) {
		if sim.Now() < flare.Ends {
			burning = append(burning, glow{Place(sim, e), sightline.Get[Look](sim, e).Team})
		} else if !sim.IsGhost(e) {
			sim.Despawn(e)
		}
	}
	light[Hero](sim, burning)
	light[Tower](sim, burning)
}

// light shows each entity with a T to the enemies whose flares are near, and to no others.
func light[T any](sim *sightline.Sim, flares []glow) {
	store, players := sightline.StoreOf[Lit](sim), sim.Players()
	for e := range sightline.Simulated[T](sim) {
		var litFor [Red + 1]bool
		at, team := Place(sim, e), sightline.Get[Look](sim, e).Team
		for _, flare := range flares {
			if flare.team != team && Distance(flare.at, at) <= FlareRadius {
				litFor[flare.team] = true
			}
		}
		held, _ := store.Get(e)
		if len(held) == 0 && !litFor[Blue] && !litFor[Red] {
			continue
		}
		lit := Lit{}
		for _, player := range players {
			switch reveal, acquired := held[player]; {
			case !litFor[TeamOf(player)]:
				sim.Release(reveal)
			case acquired:
				lit[player] = reveal
			default:
				lit[player] = sim.AcquireVisibility(player, e)
			}
		}
		must(store.Set(e, lit))
	}
}
