package game

import "github.com/sightline/sightline"

const (
	rifleRange  = sightRadius
	rifleTicks  = 14
	rifleDamage = 20
)

// fireRifle is a hit-scan with lag compensation: it tests each enemy where the player's screen had them.
func (r rules) fireRifle(sim *sightline.Sim, in sightline.Input[Controls]) {
	rifle := sightline.Get[Rifle](sim, in.Entity)
	ready := rifle.Wait.step()
	if !ready || !in.Value.Fire {
		return
	}
	from, aim := PlaceOf(sim, in.Entity), float64(in.Value.Aim)
	reach := distanceToWall(from, aim, rifleRange)
	var victim sightline.Entity
	for enemy := range Enemies(sim, sightline.Get[Soldier](sim, in.Entity).Team) {
		at, seen := sim.SeenAt(in.Player, enemy, in.ViewTick)
		if distance, hit := distanceToSoldier(from, aim, at); seen && hit && distance < reach {
			victim, reach = enemy, distance
		}
	}
	rifle.Wait.start(rifleTicks)
	rifle.Reach = float32(reach)
	if !victim.IsZero() {
		r.onHit(Hit{By: in.Player, Victim: victim, From: from, Damage: rifleDamage})
	}
}
