// Package rules is what the server and the page's client both run.
package rules

import "github.com/sightline/sightline"

// Steer is a player's input.
type Steer struct{ X, Y int8 }

// Schema returns the game's types.
func Schema() *sightline.Schema {
	schema := sightline.NewSchema()
	sightline.RegisterInput[Steer](schema)
	return schema
}

// Move is a system.
func Move(sim *sightline.Sim) {
	for in := range sightline.Inputs[Steer](sim) {
		at := sightline.Get[sightline.Position](sim, in.Entity)
		at.X += 4 * float64(max(-1, min(in.Value.X, 1)))
		at.Y += 4 * float64(max(-1, min(in.Value.Y, 1)))
	}
}
