package spawnpred

import (
	"errors"
	"maps"
	"slices"

	"github.com/sightline/sightline/ecs"
)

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

// ErrKeyInUse is returned on the server for the key of a living entity.
var ErrKeyInUse = errors.New("a living entity has that key")

// ErrNotPending is returned when a client tries to destroy anything but a pending entity.
var ErrNotPending = errors.New("it is not pending, so only the server can despawn it")

// Discard destroys the pending object that e belongs to.
func (p *Pending) Discard(e ecs.Entity) error {
	root := p.scene.Hierarchy.Root(e)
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
	p.scene.Deferred.Flush()
	p.scene.Placeholders.Resolve()
	p.scene.Spawner.TakeBorn()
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
	if made.announced == 0 { // its own init has discarded it, so the game has not heard of it
		p.scene.Spawner.Despawn(made.root)
		return
	}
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
		p.scene.Spawner.Despawn(e)
	}
}
