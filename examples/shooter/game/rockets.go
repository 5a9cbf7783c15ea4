package game

import (
	"github.com/sightline/sightline"
	"github.com/sightline/sightline/spatial"
)

const (
	launcherTicks = 3 * TickRate
	rocketSpeed   = 13.0 // metres a second
	rocketRadius  = 0.2
	blastRadius   = 2.5
	blastTicks    = 20
	blastDamage   = 90 // at the centre. It falls to a third at the edge.
)

// launchRocket spawns on both sides with the same key, so the player's rocket leaves at once and then becomes the server's.
func launchRocket(sim *sightline.Sim, in sightline.Input[Controls]) {
	launcher := sightline.Get[Launcher](sim, in.Entity)
	ready := launcher.Wait.step()
	if !in.Value.Launch {
		return
	}
	key := in.NextKey()
	if !ready {
		must(sim.RejectSpawn(in.Player, key)) // the client may have thought otherwise
		return
	}
	launcher.Wait.start(launcherTicks)
	from, team := *sightline.Get[Transform](sim, in.Entity), sightline.Get[Soldier](sim, in.Entity).Team
	_, err := sim.SpawnPredicted(in.Player, key, rocketPrefab, func(e sightline.Entity) {
		sightline.Set(sim, e, from)
		sightline.Set(sim, e, Rocket{Team: team})
		sightline.Set(sim, e, sightline.Owner{Player: in.Player})
	})
	must(err)
}

// must is for errors that only a bug in these rules can cause. The panic ends one match, and not the process.
func must(err error) {
	if err != nil {
		panic(err)
	}
}

func (r rules) flyRockets(sim *sightline.Sim) {
	for e, rocket := range sightline.Simulated[Rocket](sim) {
		if rocket.Blast != (Countdown{}) {
			over := rocket.Blast.step()
			if over {
				sim.Despawn(e)
			}
			continue
		}
		body := sightline.Get[Transform](sim, e)
		next := Ahead(body.Place(), float64(body.Facing), rocketSpeed/TickRate)
		if solidAt(next) || touchesEnemy(sim, rocket.Team, next) {
			rocket.Blast.start(blastTicks)
			r.explode(sim, sim.Owner(e), rocket.Team, body.Place())
		} else {
			body.moveTo(next)
		}
	}
}

func touchesEnemy(sim *sightline.Sim, team sightline.TeamID, at spatial.Point) bool {
	for enemy := range Enemies(sim, team) {
		if Distance(at, PlaceOf(sim, enemy)) < SoldierRadius+rocketRadius {
			return true
		}
	}
	return false
}

func (r rules) explode(sim *sightline.Sim, by sightline.PlayerID, team sightline.TeamID, centre spatial.Point) {
	for enemy := range Enemies(sim, team) {
		at := PlaceOf(sim, enemy)
		_, sheltered := sim.Walls.Blocker(0, centre, at)
		if share := Distance(centre, at) / blastRadius; share < 1 && !sheltered {
			r.onHit(Hit{By: by, Victim: enemy, From: centre, Damage: uint8(blastDamage * (1 - share*2/3)), ByRocket: true})
		}
	}
}
