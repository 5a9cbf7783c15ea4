// Package spawnkeys is the server's side of predicted spawns. Package spawnpred is the client's.
package spawnkeys

import (
	"errors"
	"fmt"
	"slices"

	"github.com/sightline/sightline/ecs"
	"github.com/sightline/sightline/internal/dense"
	"github.com/sightline/sightline/internal/scenes"
	"github.com/sightline/sightline/internal/server/events"
	"github.com/sightline/sightline/internal/snapshot"
	"github.com/sightline/sightline/systems/spawnpred"
	"github.com/sightline/sightline/systems/visibility"
)

// Keys has which keys are in use, and which of them a player must be told to give up.
type Keys struct {
	scene  *scenes.Scene
	snap   *snapshot.Snapshot
	events *events.Events
	// living has the zero entity for a spawn that waits for a query to end.
	living  map[ecs.SpawnKey]ecs.Entity
	spawned []ecs.SpawnKey
	bySlot  dense.Table[ecs.SpawnKey]
	dead    []snapshot.Slot
}

// New makes a server's keys.
func New(scene *scenes.Scene, snap *snapshot.Snapshot, events *events.Events) *Keys {
	return &Keys{scene: scene, snap: snap, events: events, living: map[ecs.SpawnKey]ecs.Entity{}}
}

func (k *Keys) check(key ecs.SpawnKey) error {
	if !k.snap.Roster.Known(key.Player) || len(k.snap.Schema.Prefabs) == 0 {
		return fmt.Errorf("key %d: player %d is not in the game, or the schema has no prefabs", key.Key, key.Player)
	}
	if e, found := k.living[key]; found && (e.IsZero() || k.isKeyed(e, key)) {
		return fmt.Errorf("key %d of player %d: %w", key.Key, key.Player, spawnpred.ErrKeyInUse)
	}
	return nil
}

func (k *Keys) isKeyed(e ecs.Entity, key ecs.SpawnKey) bool {
	held := scenes.Get[ecs.SpawnKey](k.scene, e)
	return held != nil && *held == key
}

// Spawn returns a placeholder if the spawn waits for a query to end.
func (k *Keys) Spawn(key ecs.SpawnKey, prefab ecs.PrefabID, init func(ecs.Entity), components []ecs.ID) (ecs.Entity, error) {
	if err := errors.Join(k.snap.Schema.CheckPrefab(int(prefab)), k.check(key)); err != nil {
		return ecs.Entity{}, err
	}
	k.living[key], k.spawned = ecs.Entity{}, append(k.spawned, key)
	return k.scene.Spawner.Spawn(func(e ecs.Entity) {
		k.living[key] = e
		*(*ecs.SpawnKey)(k.scene.Ensure(e, k.scene.IDs.SpawnKey)) = key
		k.build(e, prefab, init)
	}, components...), nil
}

// SpawnUnkeyed is Spawn for an object that no client has predicted.
func (k *Keys) SpawnUnkeyed(prefab ecs.PrefabID, init func(ecs.Entity), components []ecs.ID) (ecs.Entity, error) {
	if err := k.snap.Schema.CheckPrefab(int(prefab)); err != nil {
		return ecs.Entity{}, err
	}
	return k.scene.Spawner.Spawn(func(e ecs.Entity) { k.build(e, prefab, init) }, components...), nil
}

func (k *Keys) build(e ecs.Entity, prefab ecs.PrefabID, init func(ecs.Entity)) {
	(*ecs.Prefab)(k.scene.Ensure(e, k.scene.IDs.Prefab)).ID = prefab
	if init != nil {
		init(e)
	}
}

// Reject tells a player to drop the pending entity with a key.
func (k *Keys) Reject(key ecs.SpawnKey) error {
	err := k.check(key)
	if err == nil {
		k.events.DropKey(key.Player, key.Key)
	}
	return err
}

// Commit drops the keys of this tick's spawns that their players do not receive. It follows the commit of visibility.
func (k *Keys) Commit(viewers *visibility.System) {
	for _, at := range k.dead {
		k.bySlot.Delete(at)
	}
	k.dead = k.dead[:0]
	for _, at := range k.snap.Keys.Changed.Keys() {
		if key := k.snap.Keys.Find(at); key != nil {
			*k.bySlot.Put(at) = *key
		} else {
			k.dead = append(k.dead, at)
			k.forget(k.bySlot.Get(at))
		}
	}
	for _, key := range k.spawned {
		p := k.snap.Roster.Find(key.Player)
		if p != nil && !viewers.Viewer(p).Holds(k.snap.SlotOf(k.living[key])) {
			k.events.DropKey(key.Player, key.Key)
		}
		k.forget(key)
	}
	k.spawned = k.spawned[:0]
}

func (k *Keys) forget(key ecs.SpawnKey) {
	if !k.isKeyed(k.living[key], key) {
		delete(k.living, key)
	}
}

// DropLost drops the keys of the spawns that a player stopped receiving before acking them.
func (k *Keys) DropLost(player ecs.PlayerID, lost []snapshot.Slot, outbox *events.Outbox) {
	var keys []ecs.Key
	for _, at := range lost {
		if key := k.bySlot.Get(at); key.Player == player {
			keys = append(keys, key.Key)
		}
	}
	slices.Sort(keys)
	for _, key := range keys {
		outbox.DropKey(key)
	}
}

// Take visits the keys that were spawned since the last commit, which then drops none of them. It is for a server that cannot
// tell whether their players receive them.
func (k *Keys) Take(yield func(ecs.SpawnKey, ecs.Entity) bool) {
	wanted := true
	for _, key := range k.spawned {
		wanted = wanted && yield(key, k.living[key])
		k.forget(key)
	}
	k.spawned = k.spawned[:0]
}

// Know records the key of a living entity that another server spawned.
func (k *Keys) Know(key ecs.SpawnKey, e ecs.Entity) { k.living[key] = e }

// Expect has the next commit drop a key that another server took, unless its player receives e, which may be the zero entity.
func (k *Keys) Expect(key ecs.SpawnKey, e ecs.Entity) {
	k.living[key], k.spawned = e, append(k.spawned, key)
}
