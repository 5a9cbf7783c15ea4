package cluster

import (
	"bytes"
	"cmp"
	"context"
	"fmt"

	"github.com/sightline/sightline/cluster/internal/exact"
	"github.com/sightline/sightline/ecs"
	"github.com/sightline/sightline/systems/visibility"
)

// A fact is something that the game has said about a player, on any node. The highest version wins.
// It is stored, and also sent ahead of any state that follows it.
type fact struct {
	Player  ecs.PlayerID
	Kind    uint8
	Version uint64
	Value   []byte
}

const (
	teamFact = iota
	watchFact
	budgetFact
	// goneFact is only sent: deleting the seat stores it.
	goneFact
)

func factKey(id ecs.PlayerID, kind uint8) string { return fmt.Sprint("fact.", id, ".", kind) }

func (f *fact) beats(other *fact) bool {
	return cmp.Or(cmp.Compare(f.Version, other.Version), bytes.Compare(f.Value, other.Value)) > 0
}

func (n *node) learn(f fact) {
	if f.Kind == goneFact {
		why, _ := exact.Unmarshal[leaving](f.Value, nil)
		n.depart(f.Player, why)
	} else if p := n.presume(f.Player); p != nil && f.Kind < goneFact && f.beats(&p.facts[f.Kind]) {
		n.change(p, func() {
			p.facts[f.Kind] = f
			// What cannot be read, or was never said, is the zero value.
			p.team, _ = exact.Unmarshal[ecs.TeamID](p.facts[teamFact].Value, nil)
			p.watch, _ = exact.Unmarshal[visibility.Watch](p.facts[watchFact].Value, nil)
			p.budget, _ = exact.Unmarshal[int](p.facts[budgetFact].Value, nil)
		})
	}
}

// declare reports whether there is such a player.
func (n *node) declare(id ecs.PlayerID, kind uint8, value []byte) bool {
	p := n.players[id]
	if p == nil || bytes.Equal(p.facts[kind].Value, value) {
		return p != nil
	}
	f := fact{id, kind, max(p.facts[kind].Version+1, n.tick<<16), value}
	data := exact.Marshal(nil, &f, nil)
	n.learn(f)
	n.broadcast(letter{kind: factLetter, body: data}, true)
	n.store.Go(func(ctx context.Context) func() {
		_, _ = n.store.Edit(ctx, factKey(id, kind), func(old []byte) ([]byte, bool) { // it fails only when the node stops
			stored, err := exact.Unmarshal[fact](old, nil)
			return data, err != nil || f.beats(&stored)
		})
		return nil
	})
	return true
}

func (n *node) SetTeam(id ecs.PlayerID, team ecs.TeamID) bool {
	return n.declare(id, teamFact, seal(n, team))
}

func (n *node) SetBudget(id ecs.PlayerID, bytesPerSecond int) bool {
	return n.declare(id, budgetFact, seal(n, bytesPerSecond))
}

func (n *node) Spectate(id ecs.PlayerID, watch visibility.Watch) {
	n.declare(id, watchFact, seal(n, watch))
}
