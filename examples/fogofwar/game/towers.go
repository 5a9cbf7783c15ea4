package game

import "github.com/sightline/sightline"

// TowerSight is how far a tower sees for its team, in metres.
const TowerSight = 11

const rebuildSeconds = 10

// Tower is a building. A player who has seen it remembers it, even after it has fallen, until they see its place again.
type Tower struct {
	Health uint8 `sightline:"min=0,max=2"`
}

func spawnTower(sim *sightline.Sim, at sightline.Position, team sightline.TeamID) {
	spawn(sim, Look{KindTower, team}, at, func(e sightline.Entity) {
		sightline.Set(sim, e, Tower{Health: 2})
		sightline.Set(sim, e, sightline.Sight{Radius: TowerSight, Team: team})
		sightline.Set(sim, e, sightline.Remembered{})
	})
}

// damageTower leaves rubble at the second hit, from which the attackers' own tower will rise.
func damageTower(sim *sightline.Sim, e sightline.Entity, attackers sightline.TeamID) {
	tower := sightline.Get[Tower](sim, e)
	tower.Health--
	if tower.Health == 0 {
		spawn(sim, Look{KindRubble, attackers}, Place(sim, e), func(rubble sightline.Entity) {
			startTimer(sim, rubble, rebuildSeconds)
		})
		sim.Despawn(e)
	}
}

func rebuildTowers(sim *sightline.Sim) {
	for e, timer := range sightline.Simulated[Timer](sim) {
		if look := sightline.Get[Look](sim, e); look.Kind == KindRubble && sim.Now() >= timer.Ends {
			spawnTower(sim, Place(sim, e), look.Team)
			sim.Despawn(e)
		}
	}
}
