// Package game is the rules of the fog-of-war example, one to a file. Two teams loot a town's crates and carry the gems
// home. Start with [Schema], which says who may know what, and [Setup], which lists the systems.
package game

import (
	"github.com/sightline/sightline"
	"github.com/sightline/sightline/systems/audience"
)

// TickRate is the game's ticks per second.
const TickRate = 30

// Schema is what the server and its clients agree on.
func Schema() *sightline.Schema {
	schema := sightline.NewSchema(sightline.Precision(grain))

	// For all who receive the entity. What only the server's systems change is Unpredicted, and so costs no rollback.
	sightline.Replicate[Look](schema)
	sightline.Replicate[Hero](schema, sightline.Unpredicted)
	sightline.Replicate[Bomb](schema)
	sightline.Replicate[Door](schema)
	sightline.Replicate[Crate](schema)
	sightline.Replicate[Flare](schema)
	sightline.Replicate[Tower](schema)
	sightline.Replicate[Base](schema)

	// For some of them.
	sightline.Replicate[Town](schema, audience.Owner)
	sightline.Replicate[Reload](schema, audience.Owner)
	sightline.ReplicateStored[Inventory](schema, audience.Owner, sightline.Unpredicted)
	sightline.ReplicateStored[Loot](schema, audience.Custom)

	// For none. They are registered so that they can follow their entity from one server of a cluster to the next.
	sightline.Replicate[Timer](schema, audience.Server)
	sightline.Replicate[Dice](schema, audience.Server)
	sightline.Replicate[Truck](schema, audience.Server)
	sightline.Replicate[Critter](schema, audience.Server)
	sightline.Replicate[Lurking](schema, audience.Server)
	sightline.ReplicateStored[Openers](schema, audience.Server)

	sightline.RegisterInput[Controls](schema)
	sightline.RegisterCommand[Use](schema)
	sightline.RegisterCommand[FireFlare](schema)
	sightline.RegisterUnreliableEvent[Boom](schema)
	sightline.RegisterEvent[KnockedOut](schema)
	sightline.RegisterEvent[Refused](schema)
	schema.Prefab("bomb") // the first, and so bombPrefab
	return schema
}

const bombPrefab sightline.PrefabID = 1

// Look is what to draw. Every entity has one.
type Look struct {
	Kind Kind             `sightline:"min=0,max=15"`
	Team sightline.TeamID `sightline:"min=0,max=2"`
}

// Kind is a sort of entity.
type Kind uint8

// The kinds.
const (
	KindHero Kind = iota
	KindBomb
	KindDoor
	KindCrate
	KindFlare
	KindTower
	KindRubble
	KindBase
	KindTruck
	KindCritter
)

func (k Kind) String() string {
	return [...]string{"hero", "bomb", "door", "crate", "flare", "tower", "rubble", "base", "truck", "critter"}[k]
}

// The teams.
const (
	Blue sightline.TeamID = 1 + iota
	Red
)

// Timer is the tick at which a door shuts, a crate is filled again, a tower is rebuilt, or a hero or a base starts a new match.
type Timer struct{ Ends uint64 }

func startTimer(sim *sightline.Sim, e sightline.Entity, seconds uint64) {
	sightline.Set(sim, e, Timer{sim.Now() + seconds*TickRate})
}

func timeIsUp(sim *sightline.Sim, e sightline.Entity) bool {
	return sim.Now() >= sightline.Get[Timer](sim, e).Ends
}

// Dice are an entity's own random numbers, so that a seed gives the same game in any order of simulation.
type Dice struct{ State uint32 }

func (d *Dice) roll(sides int) int {
	d.State = d.State*1664525 + 1013904223
	return int(uint64(d.State) * uint64(sides) >> 32)
}
