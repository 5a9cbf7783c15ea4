package capture

import (
	"github.com/sightline/sightline/ecs"
	"github.com/sightline/sightline/internal/layout"
)

// A Follower is told of every change that a capture finds in the world's columns, before the snapshot is.
type Follower interface {
	layout.Follower
	// Undo comes after each scan. It may take back some of the changes, and then reports that another scan is needed.
	Undo() (wrote bool)
	// Marked is told at once of each component that is given to Mark.
	Marked(id ecs.ID, e ecs.Entity)
}

// Share must come before the first Run.
func (c *Capture) Share(f Follower) { c.follower, c.watcher.Follower = f, f }
