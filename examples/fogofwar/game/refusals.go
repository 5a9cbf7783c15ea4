package game

import "github.com/sightline/sightline"

// Obstacle is why a hero cannot do something.
type Obstacle uint8

// The obstacles.
const (
	NoObstacle Obstacle = iota
	NothingNear
	OutOfReach
	DoorwayBlocked
	CrateEmpty
	CrateShut
	PocketsFull
	TruckFull
	Riding
	NoFlare
	Reloading
)

var explanations = map[Obstacle]string{
	NothingNear:    "There is no door, crate or truck in reach.",
	OutOfReach:     "It was out of your reach by the time the server heard you.",
	DoorwayBlocked: "The door cannot shut while somebody stands in the doorway.",
	CrateEmpty:     "The crate is empty.",
	CrateShut:      "The crate has shut. Open it again.",
	PocketsFull:    "Your pockets are full. Carry your gems to your flag, or fire a flare.",
	TruckFull:      "The truck has no free seat.",
	Riding:         "Get off the truck first.",
	NoFlare:        "You have no flare. Look in the crates.",
	Reloading:      "Your next bomb is not ready yet.",
}

// String is a sentence for the player, or "" for NoObstacle.
func (o Obstacle) String() string { return explanations[o] }

// Refused tells a player why their command did nothing.
type Refused struct{ Why Obstacle }

func refuse(sim *sightline.Sim, player sightline.PlayerID, why Obstacle) {
	must(sightline.Emit(sim, Refused{why}, sightline.ToPlayers(player)))
}
