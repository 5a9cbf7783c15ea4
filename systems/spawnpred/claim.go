package spawnpred

import "github.com/sightline/sightline/ecs"

// Claim implements mirror.Claimer. It calls no game code, since the frame is only half written.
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

// Arrived implements mirror.Claimer.
func (p *Pending) Arrived(key ecs.Key, e ecs.Entity, claimed bool) {
	p.held[key] = e
	if !claimed {
		if made := p.byKey[key]; made != nil {
			p.drop(made, WrongPrefab)
		}
		return
	}
	p.Confirmations++
	p.remove(p.surplus, WrongPrefab)
	p.surplus = p.surplus[:0]
	p.call(p.Confirmed, e)
}
