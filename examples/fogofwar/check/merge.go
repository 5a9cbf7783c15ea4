package check

import (
	"errors"

	"github.com/sightline/sightline"
	"github.com/sightline/sightline/cluster"
	"github.com/sightline/sightline/examples/fogofwar/game"
)

// Merger keeps a world with every entity of a cluster, each as the worker that simulates it left it in the last tick.
// Gateways have no part in it.
type Merger struct {
	*sightline.Sim
	town    game.Town
	copies  map[cluster.EntityID]sightline.Entity
	parents map[cluster.EntityID]cluster.EntityID // of those that some worker has simulated in this tick
	err     error
}

// A horizon is what an entity's own worker could tell of it. Ghosts are a tick old, and the two rules that look at
// other entities are judged by them.
type horizon struct {
	litFor  []sightline.TeamID
	inReach []sightline.PlayerID
}

// NewMerger adds a last system to each worker.
func NewMerger(workers []*cluster.Worker, town game.Town) (*Merger, error) {
	holder, err := sightline.NewServer(sightline.NewWorld(), game.Schema()) // it never ticks
	if err != nil {
		return nil, err
	}
	m := &Merger{Sim: holder.Sim, town: town, copies: map[cluster.EntityID]sightline.Entity{}, parents: map[cluster.EntityID]cluster.EntityID{}}
	for _, w := range workers {
		w.Server.AddSystem(func(*sightline.Sim) { m.take(w) })
	}
	return m, nil
}

var errSimulatedTwice = errors.New("two workers simulated one entity in the same tick")

func (m *Merger) take(w *cluster.Worker) {
	sim := w.Server.Sim
	t := list(sim, m.town)
	for _, it := range t.things {
		id := w.ID(it.entity)
		if sim.IsGhost(it.entity) {
			continue
		} else if _, taken := m.parents[id]; taken {
			m.err = errSimulatedTwice
		}
		m.parents[id] = w.ID(it.truck)
		if m.copies[id].IsZero() {
			m.copies[id] = m.Spawn(nil)
		}
		for _, copyOne := range copiers {
			copyOne(sim, it.entity, m.Sim, m.copies[id])
		}
		m.err = errors.Join(m.err, sightline.StoreOf[horizon](m).Set(m.copies[id], t.horizonOf(it)))
	}
}

func (t *truth) horizonOf(it thing) (h horizon) {
	for _, team := range []sightline.TeamID{game.Blue, game.Red} {
		if t.isLit(team, it) {
			h.litFor = append(h.litFor, team)
		}
	}
	for player := range t.heroes {
		if it.Kind == game.KindCrate && t.isInReach(player, it.entity) {
			h.inReach = append(h.inReach, player)
		}
	}
	return h
}

// Finish follows each tick.
func (m *Merger) Finish() error {
	for id, parent := range m.parents {
		if e := m.copies[id]; m.Parent(e) != m.copies[parent] {
			m.err = errors.Join(m.err, m.Attach(e, m.copies[parent]))
		}
	}
	for id, e := range m.copies {
		if _, simulated := m.parents[id]; !simulated {
			m.Despawn(e)
			delete(m.copies, id)
		}
	}
	clear(m.parents)
	return m.err
}

var copiers = []func(from *sightline.Sim, original sightline.Entity, to *sightline.Sim, copied sightline.Entity){
	copyComponent[sightline.Position], copyComponent[sightline.Owner], copyComponent[game.Look], copyComponent[game.Hero],
	copyComponent[game.Bomb], copyComponent[game.Door], copyComponent[game.Crate], copyComponent[game.Flare],
	copyComponent[game.Tower], copyComponent[game.Base], copyComponent[game.Town], copyComponent[game.Reload],
	copyStored[game.Inventory], copyStored[game.Loot], copyStored[game.Openers],
}

func copyComponent[T any](from *sightline.Sim, original sightline.Entity, to *sightline.Sim, copied sightline.Entity) {
	if value := sightline.Get[T](from, original); value != nil {
		sightline.Set(to, copied, *value)
	} else {
		sightline.Remove[T](to, copied)
	}
}

// copyStored shares a value's slices, which no system touches before the tick is checked.
func copyStored[T any](from *sightline.Sim, original sightline.Entity, to *sightline.Sim, copied sightline.Entity) {
	if value, found := sightline.StoreOf[T](from).Get(original); found {
		_ = sightline.StoreOf[T](to).Set(copied, value) // it fitted where it came from
	} else {
		sightline.StoreOf[T](to).Remove(copied)
	}
}
