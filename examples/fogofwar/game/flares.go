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

func burnFlares(server *sightline.Server) {
	var burning []sightline.Entity
	for e, flare := range sightline.All[Flare](server) {
		if server.Now() < flare.Ends {
			burning = append(burning, e)
		} else if !server.IsGhost(e) {
			server.Despawn(e)
		}
	}
	light[Hero](server, burning)
	light[Tower](server, burning)
}

// light shows each entity with a T to the enemies whose flares are near, and to no others.
func light[T any](server *sightline.Server, flares []sightline.Entity) {
	store, players := sightline.StoreOf[Lit](server), server.Players()
	for e := range sightline.Simulated[T](server) {
		var litFor [Red + 1]bool
		for _, flare := range flares {
			if team := sightline.Get[Look](server, flare).Team; Distance(Place(server.Sim, flare), Place(server.Sim, e)) <= FlareRadius {
				litFor[team] = team != sightline.Get[Look](server, e).Team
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
				server.Release(reveal)
			case acquired:
				lit[player] = reveal
			default:
				lit[player] = server.AcquireVisibility(player, e)
			}
		}
		must(store.Set(e, lit))
	}
}
