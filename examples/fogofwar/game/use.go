package game

import "github.com/sightline/sightline"

// UseReach is how near a hero must be to use something, in metres.
const UseReach = 3

// leeway is added to the reach on the server, since a command may get there a few steps before or after its hero.
const leeway = 1

// Action is what a player means to do. A command names it, because a door or a crate may change while that is on its way.
type Action uint8

// The actions.
const (
	NoAction Action = iota
	OpenDoor
	ShutDoor
	OpenCrate
	Take
	Board
	GetOff
)

// Use asks for an action. The server does it, finds it done already, or answers with [Refused].
type Use struct {
	Action Action
	// Target is the crate or the truck. The server reads it as empty if the sender does not receive it.
	Target sightline.Entity
	// Doorway names a door, which the sender may only remember, and so cannot name as an entity.
	Doorway Tile
}

func use(sim *sightline.Sim, player sightline.PlayerID, c Use) {
	hero := HeroOf(sim, player)
	if hero.IsZero() {
		return
	}
	truck := sim.Parent(hero)
	switch {
	case c.Action == GetOff && !truck.IsZero():
		alight(sim, hero)
	case c.Action == GetOff, c.Action == Board && !truck.IsZero():
	case !truck.IsZero():
		refuse(sim, player, Riding)
	case c.Action == Board && wasInReach(sim, hero, c.Target):
		board(sim, hero, c.Target)
	case c.Action == OpenDoor || c.Action == ShutDoor:
		tellInReach[Door](sim, hero, doorAt(sim, c.Doorway), swing{Open: c.Action == OpenDoor, By: player})
	case c.Action == OpenCrate || c.Action == Take:
		tellInReach[Crate](sim, hero, c.Target, rummage{Hero: hero, Take: c.Action == Take})
	default:
		refuse(sim, player, OutOfReach)
	}
}

// tellInReach passes a message to a target that has a T. Every other target gets the same refusal, which so tells nothing of it.
func tellInReach[T, Message any](sim *sightline.Sim, hero, target sightline.Entity, message Message) {
	if sightline.Get[T](sim, target) == nil || !reaches(sim, Place(sim, hero), Place(sim, target), UseReach+leeway) {
		refuse(sim, sim.Owner(hero), OutOfReach)
		return
	}
	must(sightline.Tell(sim, target, message))
}

// reaches reports whether two places are within a distance, with none of this side's walls between them.
func reaches(sim *sightline.Sim, from, to sightline.Position, distance float64) bool {
	if Distance(from, to) > distance {
		return false
	}
	_, blocked := sim.Walls.Blocker(0, point(from), point(to))
	return !blocked
}
