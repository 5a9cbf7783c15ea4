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

// reveals has one acquisition for each player and enemy that some flare brings together.
type reveals map[sighting]sightline.Reveal

type sighting struct {
	player sightline.PlayerID
	enemy  sightline.Entity
}

func (held reveals) burnFlares(server *sightline.Server) {
	lit := map[sighting]bool{}
	for e, flare := range sightline.Simulated[Flare](server) {
		if server.Now() >= flare.Ends {
			server.Despawn(e)
			continue
		}
		light[Hero](server, e, lit)
		light[Tower](server, e, lit)
	}
	for s := range lit {
		if _, acquired := held[s]; !acquired {
			held[s] = server.AcquireVisibility(s.player, s.enemy)
		}
	}
	for s, reveal := range held {
		if !lit[s] {
			server.Release(reveal)
			delete(held, s)
		}
	}
}

// light notes the enemies with a T that a flare shows.
func light[T any](server *sightline.Server, flare sightline.Entity, lit map[sighting]bool) {
	at, team := Place(server.Sim, flare), sightline.Get[Look](server, flare).Team
	for e := range sightline.All[T](server) {
		if sightline.Get[Look](server, e).Team == team || Distance(at, Place(server.Sim, e)) > FlareRadius {
			continue
		}
		for _, player := range server.Players() {
			if TeamOf(player) == team {
				lit[sighting{player, e}] = true
			}
		}
	}
}
