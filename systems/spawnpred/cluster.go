package spawnpred

import "github.com/sightline/sightline/ecs"

// Divert takes the keys that were spawned since the last commit, which then judges none: in a cluster only the
// player's gateway knows whether the spawn is received.
func (k *Keys) Divert(take func(ecs.SpawnKey, ecs.Entity)) {
	for _, key := range k.spawned {
		take(key, k.living[key])
		k.forget(key)
	}
	k.spawned = k.spawned[:0]
}

// Know records the key of a living entity that another node spawned.
func (k *Keys) Know(key ecs.SpawnKey, e ecs.Entity) { k.living[key] = e }

// Judge has the next commit drop a key unless its player receives e, which may be the zero entity.
func (k *Keys) Judge(key ecs.SpawnKey, e ecs.Entity) {
	k.living[key], k.spawned = e, append(k.spawned, key)
}
