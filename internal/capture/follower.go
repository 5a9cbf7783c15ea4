package capture

import "github.com/sightline/sightline/internal/layout"

// A Follower is told of every change that a capture finds in the world's columns, before the snapshot is.
type Follower interface {
	layout.Follower
	// Undo comes after each scan. It may take back some of the changes, and then reports that another scan is needed.
	Undo() (wrote bool)
}

// Share must come before the first Run.
func (c *Capture) Share(f Follower) { c.follower, c.watcher.Follower = f, f }
