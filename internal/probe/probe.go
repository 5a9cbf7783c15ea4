// Package probe is the inspector's way into a server, past what a game may reach.
package probe

import (
	"github.com/sightline/sightline/ecs"
	"github.com/sightline/sightline/internal/snapshot"
	"github.com/sightline/sightline/systems/audience"
	"github.com/sightline/sightline/systems/visibility"
)

// Probe may only be read, and only on the goroutine that ticks.
type Probe struct {
	Scene     *ecs.Scene
	Snap      *snapshot.Snapshot
	Viewers   *visibility.System
	Audiences *audience.System
}
