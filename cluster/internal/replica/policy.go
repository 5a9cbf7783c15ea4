package replica

import (
	"cmp"
	"encoding/binary"
	"slices"

	"github.com/sightline/sightline/cluster/internal/exact"
	"github.com/sightline/sightline/ecs"
	"github.com/sightline/sightline/systems/visibility"
)

// Policy is what the game has said about who receives a root.
type Policy struct {
	// Both are by ascending player.
	Rules   []Rule
	Reveals []Reveal
}

// Rule is a hide or a listing.
type Rule struct {
	Player         ecs.PlayerID
	Hidden, Listed bool
}

// Reveal is an acquisition, with the worker that made it.
type Reveal struct {
	Serial, By uint64
	Player     ecs.PlayerID
}

func (p *Policy) empty() bool { return len(p.Rules)+len(p.Reveals) == 0 }

func (p *Policy) each(visit func(ecs.PlayerID)) {
	for _, rule := range p.Rules {
		visit(rule.Player)
	}
	for _, reveal := range p.Reveals {
		visit(reveal.Player)
	}
}

func (p *Policy) search(player ecs.PlayerID) (int, bool) {
	return slices.BinarySearchFunc(p.Rules, player, func(r Rule, id ecs.PlayerID) int { return cmp.Compare(r.Player, id) })
}

func (p *Policy) searchReveals(player ecs.PlayerID) (int, bool) {
	return slices.BinarySearchFunc(p.Reveals, player, func(r Reveal, id ecs.PlayerID) int { return cmp.Compare(r.Player, id) })
}

func (p *Policy) wish(player ecs.PlayerID) (wish visibility.Wish) {
	if at, found := p.search(player); found {
		wish.Hidden, wish.Listed = p.Rules[at].Hidden, p.Rules[at].Listed
	}
	_, wish.Acquired = p.searchReveals(player)
	return wish
}

func (w *World) applyPolicy(e *Entry, data []byte) (err error) {
	var policy Policy
	if len(data) > 0 {
		policy, err = exact.Unmarshal[Policy](data, nil)
	}
	if err == nil {
		w.setPolicy(e, policy)
	}
	return err
}

func (w *World) setPolicy(e *Entry, policy Policy) {
	former := e.Policy
	e.Policy = policy
	w.Policied.Keep(e, !policy.empty())
	for _, p := range [...]*Policy{&former, &policy} {
		p.each(func(player ecs.PlayerID) { w.passOn(e, player) })
	}
}

// passOn tells the node's server what a root's policy says about one player.
func (w *World) passOn(e *Entry, player ecs.PlayerID) {
	if w.Minds(player) && w.Scene.Alive(e.Entity) {
		w.Viewers.SetWish(e.Entity, player, e.Policy.wish(player))
	}
}

// PassOn tells the node's server what all policies say about some players.
func (w *World) PassOn(players map[ecs.PlayerID]bool) {
	for e := range w.Policied.All {
		if len(players) < len(e.Policy.Rules)+len(e.Policy.Reveals) {
			for player := range players {
				w.passOn(e, player)
			}
			continue
		}
		e.Policy.each(func(player ecs.PlayerID) {
			if players[player] {
				w.passOn(e, player)
			}
		})
	}
}

// NoteWish takes into a root's policy what the node's server has just been told about one player.
func (w *World) NoteWish(e *Entry, player ecs.PlayerID) {
	wish := w.Viewers.WishOf(e.Entity, player)
	rule := Rule{player, wish.Hidden, wish.Listed}
	switch at, found := e.Policy.search(player); {
	case found && e.Policy.Rules[at] == rule, !found && wish == visibility.Wish{}:
		return
	case !found:
		e.Policy.Rules = slices.Insert(e.Policy.Rules, at, rule)
	case wish == visibility.Wish{}:
		e.Policy.Rules = slices.Delete(e.Policy.Rules, at, at+1)
	default:
		e.Policy.Rules[at] = rule
	}
	w.notePolicy(e)
}

// Reveal adds an acquisition to a root that is the node's own.
func (w *World) Reveal(e *Entry, reveal Reveal) {
	at, _ := e.Policy.searchReveals(reveal.Player)
	e.Policy.Reveals = slices.Insert(e.Policy.Reveals, at, reveal)
	w.passOn(e, reveal.Player)
	w.notePolicy(e)
}

// Unreveal ends some of them, and returns those.
func (w *World) Unreveal(e *Entry, over func(Reveal) bool) (ended []Reveal) {
	e.Policy.Reveals = slices.DeleteFunc(e.Policy.Reveals, func(r Reveal) bool {
		ends := over(r)
		if ends {
			ended = append(ended, r)
		}
		return ends
	})
	for _, reveal := range ended {
		w.passOn(e, reveal.Player)
		w.notePolicy(e)
	}
	return ended
}

// Unrule forgets the hides and listings of players who have left.
func (w *World) Unrule(e *Entry, left func(ecs.PlayerID) bool) {
	before := len(e.Policy.Rules)
	if e.Policy.Rules = slices.DeleteFunc(e.Policy.Rules, func(r Rule) bool { return left(r.Player) }); len(e.Policy.Rules) < before {
		w.notePolicy(e)
	}
}

// notePolicy puts off the encoding, since a game may undo and redo its calls in every tick.
func (w *World) notePolicy(e *Entry) {
	if w.Policied.Keep(e, !e.Policy.empty()); e.Own && !e.policyChanged {
		e.policyChanged, w.repolicied = true, append(w.repolicied, e)
	}
}

func (w *World) readPolicies() {
	for _, e := range w.repolicied {
		if e.policyChanged = false; e.Own {
			w.scratch = exact.Marshal(w.scratch[:0], &e.Policy, nil)
			if w.record(e, w.all[policyKind], w.scratch, !e.Policy.empty()) {
				w.Repolicied(e)
			}
		}
	}
	w.repolicied = w.repolicied[:0]
}

// NoteTeleport records one of an entity that is the node's own.
func (w *World) NoteTeleport(e *Entry, tick uint64) {
	w.record(e, w.all[teleportKind], binary.AppendUvarint(nil, tick), true)
}
