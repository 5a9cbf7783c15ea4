package spawnpred

import (
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/sightline/sightline/ecs"
	"github.com/sightline/sightline/internal/schema"
)

// MaxPending is the most predicted spawns that one client may have waiting.
const MaxPending = 1024

// Drop is why a pending entity was removed.
type Drop uint8

// The reasons.
const (
	Rejected    Drop = iota // the server refused the key, or its spawn never reached this player
	WrongPrefab             // the server spawned something else with the key
	Expired                 // it waited longer than the game allows
	InputLost               // the server passed over one of this client's inputs
	Discarded               // the game destroyed it
)

func (d Drop) String() string {
	return [...]string{"rejected", "wrong prefab", "expired", "input lost", "discarded"}[d]
}

// ErrNotPending is returned when a client tries to destroy anything but a pending entity.
var ErrNotPending = errors.New("it is not pending, so only the server can despawn it")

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

	scene   *ecs.Scene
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
	root   ecs.Entity // zero while its making waits for a query to end
	pieces []ecs.Entity
	madeAt uint64
	// announced counts the root and the pieces that the game has heard of. A resimulation may add a piece.
	announced int
}

// retiredUpdates outlasts the longest rollback.
const retiredUpdates = 1024

// NewPending makes a client's predictions.
func NewPending(scene *ecs.Scene, s *schema.Schema) *Pending {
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
	if err := CheckPrefab(p.schema, prefab); err != nil {
		return ecs.Entity{}, err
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
	p.scene.Spawn(func(e ecs.Entity) {
		made.root = e
		p.scene.Ensure(e, p.scene.IDs.Pending)
		(*ecs.Prefab)(p.scene.Ensure(e, p.scene.IDs.Prefab)).ID = prefab
		p.Simulator.Born(e)
		p.build(made, init)
	}, components...)
	return made.root, nil
}

func (p *Pending) rebuild(made *prediction, init func(ecs.Entity), components []ecs.ID) {
	p.scene.Do(func() {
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
		p.announce(made.root)
	}
	for ; made.announced <= len(made.pieces); made.announced++ {
		p.announce(made.pieces[made.announced-1])
	}
}

func (p *Pending) announce(e ecs.Entity) {
	for _, callback := range *p.Spawned {
		if p.scene.Alive(e) {
			callback(e)
		}
	}
}

// SpawnPiece adds a piece to the prediction whose init is running. Any other piece is the server's to make.
func (p *Pending) SpawnPiece(of ecs.Entity, init func(ecs.Entity), components []ecs.ID) (ecs.Entity, error) {
	made := p.making
	if made == nil || p.scene.Root(of) != made.root {
		return ecs.Entity{}, nil
	}
	if p.made++; p.made <= len(made.pieces) {
		piece := made.pieces[p.made-1]
		if !p.Simulator.Reborn(piece, components) {
			return ecs.Entity{}, nil
		}
		if init != nil {
			init(piece)
		}
		return piece, nil
	}
	return p.scene.SpawnPiece(of, func(e ecs.Entity) {
		made.pieces = append(made.pieces, e)
		p.scene.Ensure(e, p.scene.IDs.Pending)
		if p.Simulator.Born(e); init != nil {
			init(e)
		}
	}, components...)
}

// Discard destroys the pending object that e belongs to.
func (p *Pending) Discard(e ecs.Entity) error {
	root := p.scene.Root(e)
	at := slices.IndexFunc(p.list, func(made *prediction) bool { return made.root == root })
	if at < 0 || root.IsZero() {
		return &ecs.EntityError{Entity: e, Err: ErrNotPending}
	}
	p.drop(p.list[at], Discarded)
	return nil
}

// Reject drops the prediction with a key, if there is one.
func (p *Pending) Reject(key ecs.Key) {
	if made := p.byKey[key]; made != nil {
		p.drop(made, Rejected)
	}
}

// DropAll drops every pending entity.
func (p *Pending) DropAll(why Drop) {
	for _, made := range slices.Clone(p.list) {
		p.drop(made, why)
	}
}

// Update counts one update, and drops what has expired or what the game removed through arche.
func (p *Pending) Update() {
	p.updates++
	p.scene.Flush()
	p.scene.TakeBorn()
	for i := 0; i < len(p.list); i++ {
		if made := p.list[i]; !p.scene.Alive(made.root) || p.Expiry > 0 && p.updates-made.madeAt > p.Expiry {
			p.drop(made, Expired)
			i--
		}
	}
	if p.updates%retiredUpdates == 0 {
		maps.DeleteFunc(p.retired, func(_ ecs.Key, at uint64) bool { return p.updates-at > retiredUpdates })
		maps.DeleteFunc(p.held, func(_ ecs.Key, e ecs.Entity) bool { return !p.scene.Alive(e) })
	}
}

func (p *Pending) retire(made *prediction) bool {
	if p.byKey[made.key] != made {
		return false
	}
	delete(p.byKey, made.key)
	p.list, p.retired[made.key] = slices.DeleteFunc(p.list, func(other *prediction) bool { return other == made }), p.updates
	return true
}

func (p *Pending) drop(made *prediction, why Drop) {
	if !p.retire(made) {
		return
	}
	p.Drops++
	p.remove(made.pieces, why)
	p.remove([]ecs.Entity{made.root}, why)
}

func (p *Pending) remove(entities []ecs.Entity, why Drop) {
	for _, e := range slices.Backward(entities) {
		for _, callback := range p.Dropped {
			if p.scene.Alive(e) {
				callback(e, why)
			}
		}
		p.scene.Despawn(e)
	}
}

// Claim implements replication.Claimer. It calls no game code, since the frame is only half written.
func (p *Pending) Claim(key ecs.Key, prefab ecs.PrefabID, pieces int) []ecs.Entity {
	made := p.byKey[key]
	if made == nil || made.prefab != prefab || !p.scene.Alive(made.root) {
		return nil
	}
	p.retire(made)
	claimed := []ecs.Entity{made.root}
	for _, piece := range made.pieces {
		if len(claimed) <= pieces && p.scene.Alive(piece) {
			claimed = append(claimed, piece)
		} else {
			p.surplus = append(p.surplus, piece)
		}
	}
	for _, e := range claimed {
		p.scene.Drop(e, p.scene.IDs.Pending)
	}
	return claimed
}

// Arrived implements replication.Claimer.
func (p *Pending) Arrived(key ecs.Key, e ecs.Entity, claimed bool) {
	if p.held[key] = e; !claimed {
		if made := p.byKey[key]; made != nil {
			p.drop(made, WrongPrefab)
		}
		return
	}
	p.Confirmations++
	p.remove(p.surplus, WrongPrefab)
	p.surplus = p.surplus[:0]
	for _, callback := range p.Confirmed {
		if p.scene.Alive(e) {
			callback(e)
		}
	}
}
