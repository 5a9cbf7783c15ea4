package game

import (
	"math"

	"github.com/sightline/sightline"
	"github.com/sightline/sightline/spatial"
)

// A soldier's measures.
const (
	SoldierRadius = 0.45
	FullHealth    = 100
	WalkingSpeed  = 5.5 // metres a second

	sightRadius = 16
	sightAngle  = 100 * math.Pi / 180
	senseRadius = 2.5 // all round, so that nobody stands unseen at a soldier's back
)

// SpawnSoldier makes a player's pawn, on the server.
func SpawnSoldier(sim *sightline.Sim, player sightline.PlayerID, name string, at Transform) error {
	soldier := sim.Spawn(nil)
	sightline.Set(sim, soldier, at)
	sightline.Set(sim, soldier, sightline.Owner{Player: player})
	sightline.Set(sim, soldier, sightline.Sight{Radius: sightRadius, Angle: sightAngle, Facing: float64(at.Facing)})
	sightline.Set(sim, soldier, sightline.Size{Radius: SoldierRadius})
	sightline.Set(sim, soldier, Soldier{Team: sim.Team(player), Health: FullHealth})
	sightline.Set(sim, soldier, Rifle{})
	sightline.Set(sim, soldier, Launcher{})
	sim.SetPawn(player, soldier)
	// An entity has one Sight, so the second goes on a piece.
	_, err := sim.SpawnPiece(soldier, func(piece sightline.Entity) {
		sightline.Set(sim, piece, sightline.Sight{Radius: senseRadius})
	})
	if err != nil {
		return err
	}
	return sightline.StoreOf[Name](sim).Set(soldier, Name{name})
}

func walk(sim *sightline.Sim, in sightline.Input[Controls]) {
	x, y := float64(in.Value.MoveX), float64(in.Value.MoveY)
	stride := WalkingSpeed / TickRate / max(1, math.Hypot(x, y)) // no faster on a diagonal
	body := sightline.Get[Transform](sim, in.Entity)
	body.moveTo(pushOutOfWalls(spatial.Point{X: float64(body.X) + x*stride, Y: float64(body.Y) + y*stride}))
	body.Facing = in.Value.Aim
	sightline.Get[sightline.Sight](sim, in.Entity).Facing = float64(in.Value.Aim)
}
