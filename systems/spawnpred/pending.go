// Package spawnpred matches the entities that a client spawned ahead of time with the server's. Games use it through
// package sightline, and come here only for the errors.
package spawnpred

import (
	"errors"
	"fmt"
	"slices"

	"github.com/sightline/sightline/ecs"
	"github.com/sightline/sightline/internal/scenes"
	"github.com/sightline/sightline/internal/schema"
)

// MaxPending is the most predicted spawns that one client may have waiting.
const MaxPending = 1024

// Simulator runs the pending entities ahead of the server.
type Simulator interface {
	// Born is told of each entity that a prediction makes.
	Born(e ecs.Entity)
	// Reborn reports whether a resimulation has taken e back to before its spawn. If so it leaves e as a spawn with
	// these components would.
	Reborn(e ecs.Entity, components []ecs.ID) bool
}

// Pending is a client's side. Confirmed hears of roots, and the other callbacks of pieces too.
type Pending struct {
	Spawned   *[]func(ecs.Entity)
	Confirmed []func(ecs.Entity)
	Dropped   []func(ecs.Entity, Drop)
	Simulator Simulator
	// Expiry is in calls of Update, and 0 for never.
	Expiry uint64
	// The counts so far.
	Confirmations, Drops uint64

	scene   *scenes.Scene
	schema  *schema.Schema
	list    []*prediction // oldest first
	byKey   map[ecs.Key]*prediction
	held    map[ecs.Key]ecs.Entity // the server's entities that came with a key
	retired map[ecs.Key]uint64     // when each recent prediction ended; a resimulation must not make it again
	updates uint64
	making  *prediction
	made    int          // how many of its pieces
	surplus []ecs.Entity // the pieces that a confirmed object turned out not to have
}

type prediction struct {
	key    ecs.Key
	prefab ecs.PrefabID
	root   ecs.Entity // a placeholder while its making waits for a query to end
	pieces []ecs.Entity
	madeAt uint64
	// announced counts the root and the pieces that the game has heard of. A resimulation may add a piece.
	announced int
}

// retiredUpdates outlasts the longest rollback.
const retiredUpdates = 2048

// NewPending makes a client's predictions.
func NewPending(scene *scenes.Scene, s *schema.Schema) *Pending {
	return &Pending{
		scene: scene, schema: s,
		byKey: map[ecs.Key]*prediction{}, held: map[ecs.Key]ecs.Entity{}, retired: map[ecs.Key]uint64{},
	}
}

// Len counts the pending roots.
func (p *Pending) Len() int { return len(p.list) }

// Predict returns the entity for a key, making a pending one if there is none. A resimulation gives a pending one to
// init again, and makes none that has come and gone.
func (p *Pending) Predict(key ecs.Key, prefab ecs.PrefabID, init func(ecs.Entity), components []ecs.ID, resimulating bool) (ecs.Entity, error) {
	if err := p.schema.CheckPrefab(int(prefab)); err != nil {
		return ecs.Entity{}, err
	}
	if p.schema.Prefab == nil {
		return ecs.Entity{}, errors.New("the component Prefab has the audience Server, so a client cannot match its prediction: use audience.Owner")
	}
	known := p.byKey[key]
	switch _, retired := p.retired[key]; {
	case known != nil && resimulating:
		p.rebuild(known, init, slices.Clone(components))
		return known.root, nil
	case known != nil:
		return known.root, nil
	case p.scene.Alive(p.held[key]):
		return p.held[key], nil
	case retired && resimulating:
		return ecs.Entity{}, nil
	case len(p.list) == MaxPending:
		return ecs.Entity{}, fmt.Errorf("key %d: %d predicted spawns are pending, which is the limit", key, MaxPending)
	}
	made := &prediction{key: key, prefab: prefab, madeAt: p.updates}
	p.list, p.byKey[key] = append(p.list, made), made
	made.root = p.scene.Spawner.Spawn(func(e ecs.Entity) {
		made.root = e
		p.scene.Ensure(e, p.scene.IDs.Pending)
		(*ecs.Prefab)(p.scene.Ensure(e, p.scene.IDs.Prefab)).ID = prefab
		p.Simulator.Born(e)
		p.build(made, init)
	}, components...)
	return made.root, nil
}

func (p *Pending) rebuild(made *prediction, init func(ecs.Entity), components []ecs.ID) {
	p.scene.Deferred.Do(func() {
		if p.Simulator.Reborn(made.root, components) {
			p.build(made, init)
		}
	})
}

func (p *Pending) build(made *prediction, init func(ecs.Entity)) {
	outer, outerMade := p.making, p.made
	p.making, p.made = made, 0
	if init != nil {
		init(made.root)
	}
	p.making, p.made = outer, outerMade
	if made.announced == 0 {
		made.announced++
		p.call(*p.Spawned, made.root)
	}
	for ; made.announced <= len(made.pieces); made.announced++ {
		p.call(*p.Spawned, made.pieces[made.announced-1])
	}
}

// call stops once a callback has despawned the entity.
func (p *Pending) call(callbacks []func(ecs.Entity), e ecs.Entity) {
	for _, callback := range callbacks {
		if p.scene.Alive(e) {
			callback(e)
		}
	}
}

// SpawnPiece adds a piece to the prediction whose init is running. Any other piece is the server's to make.
func (p *Pending) SpawnPiece(of ecs.Entity, init func(ecs.Entity), components []ecs.ID) (ecs.Entity, error) {
	made := p.making
	if made == nil || p.scene.Hierarchy.Root(of) != made.root {
		return ecs.Entity{}, nil
	}
	p.made++
	if p.made <= len(made.pieces) {
		piece := made.pieces[p.made-1]
		if !p.Simulator.Reborn(piece, components) {
			return ecs.Entity{}, nil
		}
		if init != nil {
			init(piece)
		}
		return piece, nil
	}
	return p.scene.Spawner.SpawnPiece(of, func(e ecs.Entity) {
		made.pieces = append(made.pieces, e)
		p.scene.Ensure(e, p.scene.IDs.Pending)
		p.Simulator.Born(e)
		if init != nil {
			init(e)
		}
	}, components...)
}
