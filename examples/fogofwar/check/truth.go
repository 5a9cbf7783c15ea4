package check

import (
	"slices"

	"github.com/sightline/sightline"
	"github.com/sightline/sightline/examples/fogofwar/game"
)

// A thing is one of the server's entities, as far as it bears on who may know of it.
type thing struct {
	game.Look
	entity, truck sightline.Entity
	place         sightline.Position
	owner         sightline.PlayerID
}

// truth is the server's world at one tick. It uses none of Sightline's answers: no index, no walls, no scopes.
type truth struct {
	sim                   *sightline.Sim
	town                  game.Town
	things, eyes, flares  []thing
	heroes                map[sightline.PlayerID]thing
	shutDoors             map[game.Tile]game.Door
	seenByTeam, litByTeam map[sightline.TeamID][]thing
}

// list is the first half of survey.
func list(sim *sightline.Sim, town game.Town) *truth {
	t := &truth{
		sim: sim, town: town, heroes: map[sightline.PlayerID]thing{}, shutDoors: map[game.Tile]game.Door{},
		seenByTeam: map[sightline.TeamID][]thing{}, litByTeam: map[sightline.TeamID][]thing{},
	}
	for e, look := range sightline.All[game.Look](sim) {
		it := thing{*look, e, sim.Parent(e), game.Place(sim, e), sim.Owner(e)}
		t.things = append(t.things, it)
		switch it.Kind {
		case game.KindHero:
			t.eyes, t.heroes[it.owner] = append(t.eyes, it), it
		case game.KindTower:
			if it.Team != 0 {
				t.eyes = append(t.eyes, it)
			}
		case game.KindFlare:
			if sim.Now() < read[game.Flare](sim, e).Ends { // a ghost of one stays a tick longer
				t.flares = append(t.flares, it)
			}
		case game.KindDoor:
			if door := read[game.Door](sim, e); !door.Open {
				t.shutDoors[game.TileAt(it.place)] = door
			}
		}
	}
	return t
}

func survey(sim *sightline.Sim, town game.Town) *truth {
	t := list(sim, town)
	for _, team := range []sightline.TeamID{game.Blue, game.Red} {
		for _, it := range t.things {
			if t.isLit(team, it) {
				t.litByTeam[team] = append(t.litByTeam[team], it)
			} else if t.isShown(team, it) {
				t.seenByTeam[team] = append(t.seenByTeam[team], it)
			}
		}
	}
	return t
}

func (t *truth) isShown(team sightline.TeamID, it thing) bool {
	switch {
	case it.Kind == game.KindBase:
		return true
	case it.Kind == game.KindFlare:
		return it.Team == team
	case it.Kind == game.KindHero && it.Team != team && t.town.At(game.TileAt(it.place)) == game.Bush:
		return false
	}
	return t.inSight(team, it.place)
}

func (t *truth) isLit(team sightline.TeamID, it thing) bool {
	if known, merged := sightline.StoreOf[horizon](t.sim).Get(it.entity); merged {
		return slices.Contains(known.litFor, team)
	}
	return (it.Kind == game.KindHero || it.Kind == game.KindTower) && it.Team != team &&
		slices.ContainsFunc(t.flares, func(flare thing) bool {
			return flare.Team == team && within(flare.place, it.place, game.FlareRadius)
		})
}

// received is what the team is shown, what its flares light and what the player owns, with the trucks under them.
func (t *truth) received(player sightline.PlayerID) map[sightline.Entity]bool {
	team, received := t.heroes[player].Team, map[sightline.Entity]bool{}
	for _, it := range slices.Concat(t.seenByTeam[team], t.litByTeam[team]) {
		received[it.entity], received[it.truck] = true, true
	}
	for e, owner := range sightline.All[sightline.Owner](t.sim) {
		if owner.Player == player {
			received[e] = true
		}
	}
	delete(received, sightline.Entity{})
	return received
}

func (t *truth) isInReach(player sightline.PlayerID, e sightline.Entity) bool {
	if known, merged := sightline.StoreOf[horizon](t.sim).Get(e); merged {
		return slices.Contains(known.inReach, player)
	}
	hero, joined := t.heroes[player]
	return joined && within(hero.place, game.Place(t.sim, e), game.LootReach)
}

// allowed is what a player may know of an entity that they receive.
func (t *truth) allowed(player sightline.PlayerID, e sightline.Entity) fact {
	f := describe(t.sim, e)
	all := f.private
	f.private = (private{})
	if f.owner == player {
		f.private = private{inventory: all.inventory, town: all.town, reload: all.reload}
	}
	openers, _ := sightline.StoreOf[game.Openers](t.sim).Get(e)
	if slices.Contains(openers.Players, player) && t.isInReach(player, e) {
		f.private.loot = all.loot
	}
	return f
}
