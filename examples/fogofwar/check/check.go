// Package check works out by brute force what each player may know, and compares that with what their clients hold.
// A client that lags is compared with the answer for the tick that it holds.
package check

import (
	"fmt"
	"maps"
	"slices"

	"github.com/sightline/sightline"
	"github.com/sightline/sightline/examples/fogofwar/game"
)

// maxExamples bounds Checker.Examples.
const maxExamples = 10

// Checker has the results so far.
type Checker struct {
	// Mismatches counts the entities that a client had and should not, or lacked. A wrong value is one of each.
	Mismatches int
	// Examples describes the first few.
	Examples []string
	// Whole counts the frames compared in full. Partial counts those that the server had no room to complete, which
	// are searched only for what the player should not hold.
	Whole, Partial int
	// Covered counts what the compared frames held, to show that the run put each rule to the test.
	Covered struct{ Entities, Stale, Passengers, Lit, Loot int }

	town    game.Town
	players map[sightline.PlayerID]*ledger
	trails  map[*sightline.Client]trail
	past    past
}

// New makes the checker of one match.
func New(town game.Town) *Checker {
	return &Checker{town: town, players: map[sightline.PlayerID]*ledger{}, trails: map[*sightline.Client]trail{}, past: past{}}
}

// A ledger has the answers for the ticks that a player's client has yet to reach.
type ledger struct {
	answers    map[uint64]answer
	memories   memories
	fullFrames uint64
	// The ticks of the last frame that was compared, and of the last whole one.
	checked, whole uint64
}

type answer struct {
	facts   map[fact]int
	live    []*memory
	stale   []*memory
	lit     int
	partial bool
}

// Record works out the answers for the tick that has just ended, from the world and the server's stats of that tick.
func (c *Checker) Record(world *sightline.Sim, stats sightline.Stats) {
	t, oldest := survey(world, c.town), stats.Tick
	for _, player := range stats.Players {
		id := player.Player
		hero, joined := t.heroes[id]
		if !joined {
			continue
		}
		if c.players[id] == nil {
			c.players[id] = &ledger{answers: map[uint64]answer{}, memories: memories{}}
		}
		l, received := c.players[id], t.received(id)
		a := answer{facts: map[fact]int{}, lit: len(t.litByTeam[hero.Team]), partial: player.FullFrames != l.fullFrames}
		for e := range received {
			f := t.allowed(id, e)
			a.facts[f]++
			c.past.note(id, f, f.owner == id, stats.Tick)
			if m := l.memories.note(e, f, stats.Tick); m != nil {
				a.live = append(a.live, m)
			}
		}
		a.stale = l.memories.stale(t, hero.Team, received)
		l.answers[stats.Tick], l.fullFrames = a, player.FullFrames
		oldest = min(oldest, l.whole)
	}
	if stats.Tick%game.TickRate == 0 {
		c.past.forgetBefore(oldest)
	}
}

// Compare checks a client that has just been updated, unless it has had no new frame.
func (c *Checker) Compare(client *sightline.Client) {
	player, tick := client.Player(), client.Stats().ServerTick
	l := c.players[player]
	if tick == 0 || l != nil && tick == l.checked {
		return
	}
	mismatch := func(what string, about any) { c.mismatch(player, tick, what, about) }
	if l == nil || l.answers[tick].facts == nil {
		mismatch("holds a frame", "there is no answer for it")
		return
	}
	a := l.answers[tick]
	l.checked = tick
	maps.DeleteFunc(l.answers, func(at uint64, _ answer) bool { return at <= tick })

	held := c.held(client, tick)
	if a.partial {
		c.Partial++
		for _, f := range held {
			if !c.past.allows(player, f, l.whole) {
				mismatch("should not hold, even in part of a frame", f)
			}
		}
		return
	}
	c.count(held, a)
	a.compare(held, tick, mismatch)
	l.whole = tick
	for _, f := range held {
		if f.stale {
			c.past.note(player, f, true, tick)
		}
	}
}

func (c *Checker) mismatch(player sightline.PlayerID, tick uint64, what string, about any) {
	c.Mismatches++
	if len(c.Examples) < maxExamples {
		c.Examples = append(c.Examples, fmt.Sprintf("player %d at tick %d %s: %v", player, tick, what, about))
	}
}

// held is what a client has of the server's world at a tick.
func (c *Checker) held(client *sightline.Client, tick uint64) (held []fact) {
	for e := range sightline.All[sightline.Position](client) {
		if has[sightline.Pending](client.Sim, e) {
			continue
		}
		f := describe(client.Sim, e)
		if f.look.Kind == game.KindHero && f.owner == client.Player() {
			c.trails[client].rewind(&f, client.Now(), tick)
		}
		held = append(held, f)
	}
	return held
}

func (a answer) compare(held []fact, tick uint64, mismatch func(what string, about any)) {
	for _, f := range held {
		if !f.stale && a.facts[f] > 0 {
			a.facts[f]--
		} else if at := slices.IndexFunc(a.stale, func(m *memory) bool { return f.stale && m.explains(f) }); at >= 0 {
			a.stale = slices.Delete(a.stale, at, at+1)
		} else {
			mismatch("should not hold", f)
		}
	}
	for f, missing := range a.facts {
		for range missing {
			mismatch("lacks", f)
		}
	}
	for _, m := range a.stale {
		if m.heldAt != 0 {
			mismatch("has forgotten what stood at", m.place)
		}
	}
	for _, m := range a.live {
		m.heldAt = tick
	}
}

func (c *Checker) count(held []fact, a answer) {
	c.Whole++
	c.Covered.Entities += len(held)
	c.Covered.Lit += a.lit
	for _, f := range held {
		switch {
		case f.stale:
			c.Covered.Stale++
		case f.ride:
			c.Covered.Passengers++
		case f.private.loot != "":
			c.Covered.Loot++
		}
	}
}
