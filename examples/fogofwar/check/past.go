package check

import (
	"hash/maphash"
	"maps"

	"github.com/sightline/sightline"
	"github.com/sightline/sightline/examples/fogofwar/game"
)

// past has the last tick at which each thing could be known. A frame with no room for all its news leaves a client with
// states from several ticks, but none from before its last whole frame, and none that it was never allowed.
// The keys are hashes, since a crowd makes millions.
type past map[uint64]uint64

// A part of a fact reaches a client in one piece. Most are the same for a whole team, and have no player.
type part struct {
	team   sightline.TeamID
	player sightline.PlayerID
	fact   fact
}

var seed = maphash.MakeSeed()

// parts takes a fact apart. A passenger's place is its truck's news, and stored values travel by themselves.
func parts(f fact) (public, secret fact) {
	public, secret = f, fact{look: f.look, owner: f.owner, private: f.private}
	public.place, public.private, public.stale = sightline.Position{}, private{}, false
	if secret.private.loot != "" {
		secret.at = f.at // which crate it is
	}
	return public, secret
}

// note records what a player may know. Unless it is personal, their team mates may know its public part too.
func (p past) note(player sightline.PlayerID, f fact, personal bool, tick uint64) {
	keep := func(known part) {
		key := maphash.Comparable(seed, known)
		p[key] = max(p[key], tick)
	}
	public, secret := parts(f)
	if personal {
		keep(part{player: player, fact: public})
	} else {
		keep(part{team: game.TeamOf(player), fact: public})
	}
	if f.private != (private{}) {
		keep(part{player: player, fact: secret})
		secret.private.inventory = "" // a hero may come before it
		keep(part{player: player, fact: secret})
	}
}

// allows reports whether a player could know each part of a fact at some tick from since on.
func (p past) allows(player sightline.PlayerID, f fact, since uint64) bool {
	has := func(known part) bool { return p[maphash.Comparable(seed, known)] >= max(since, 1) }
	public, secret := parts(f)
	return (has(part{player: player, fact: public}) || has(part{team: game.TeamOf(player), fact: public})) &&
		(f.private == private{} || has(part{player: player, fact: secret}))
}

func (p past) forgetBefore(tick uint64) {
	maps.DeleteFunc(p, func(_, last uint64) bool { return last < tick })
}
