package session

import (
	"slices"

	"github.com/sightline/sightline/ecs"
)

// Identities pairs players with the accounts that they logged in to. The zero value has none.
type Identities struct {
	of      map[ecs.PlayerID]string
	players map[string][]ecs.PlayerID // ascending
}

// Add reports whether it is news. A player's identity never changes, and "" is none.
func (ids *Identities) Add(player ecs.PlayerID, identity string) bool {
	if identity == "" || ids.of[player] != "" {
		return false
	}
	if ids.of == nil {
		ids.of, ids.players = map[ecs.PlayerID]string{}, map[string][]ecs.PlayerID{}
	}
	at, _ := slices.BinarySearch(ids.players[identity], player)
	ids.of[player], ids.players[identity] = identity, slices.Insert(ids.players[identity], at, player)
	return true
}

// Of returns a player's identity, or "".
func (ids *Identities) Of(player ecs.PlayerID) string { return ids.of[player] }

// All lists an identity's players, oldest first.
func (ids *Identities) All(identity string) []ecs.PlayerID {
	return slices.Clone(ids.players[identity])
}

// Find returns an identity's newest player, or 0.
func (ids *Identities) Find(identity string) ecs.PlayerID {
	if players := ids.players[identity]; len(players) > 0 {
		return players[len(players)-1]
	}
	return 0
}

// Retire is for a player who is leaving. Find no longer returns them, but Of still answers, for the game's OnLeave.
func (ids *Identities) Retire(player ecs.PlayerID) {
	identity := ids.of[player]
	others := slices.DeleteFunc(ids.players[identity], func(other ecs.PlayerID) bool { return other == player })
	if len(others) == 0 {
		delete(ids.players, identity)
	} else {
		ids.players[identity] = others
	}
}

// Forget follows Retire.
func (ids *Identities) Forget(player ecs.PlayerID) { delete(ids.of, player) }
