package capture

import (
	"fmt"

	"github.com/sightline/sightline/ecs"
	"github.com/sightline/sightline/internal/scenes"
	"github.com/sightline/sightline/internal/snapshot"
)

// resolveLinks takes in the links that changed, and despawns what hung from an entity that the game removed through
// arche. It reports whether it changed the world, which then needs another scan.
func (c *Capture) resolveLinks() (changed bool) {
	for _, slot := range c.relinked.Keys() {
		if c.snap.Nodes[slot].Alive {
			changed = c.resolveLink(slot) || changed
		}
	}
	c.relinked.Clear()
	c.snap.BreakCycles(func(slot snapshot.Slot) {
		c.snap.Fault(slot, ecs.ErrCycle)
		c.restoreLink(slot)
		changed = true
	})
	for _, dead := range c.snap.Died {
		for child := c.snap.Tree.FirstChild(dead); child != 0; child = c.snap.Tree.NextSibling(child) {
			c.scene.Spawner.Despawn(c.snap.Nodes[child].Entity)
			changed = true
		}
	}
	return changed
}

func (c *Capture) resolveLink(slot snapshot.Slot) (changed bool) {
	e := c.snap.Nodes[slot].Entity
	if !c.scene.Alive(e) {
		return false // it went with an entity that this pass despawned
	}
	above, piece := c.scene.Hierarchy.Link(e)
	switch target := c.snap.SlotOf(above); {
	case ecs.IsPlaceholder(above):
		c.refuseLink(slot, fmt.Errorf("its parent: %w", ecs.ErrPlaceholder))
	case above.IsZero() || target != 0:
		c.scene.Hierarchy.NoteLink(e, above)
		c.snap.SetLink(slot, snapshot.Link{Above: target, Piece: piece})
		return false
	case c.scene.Alive(above):
		c.refuseLink(slot, fmt.Errorf("it cannot hang from entity %d: %w", above.ID(), ecs.ErrNotReplicated))
	default:
		c.scene.Spawner.Despawn(e)
	}
	return true
}

// refuseLink hides an entity that has never been sent, since what it was to hang from might have hidden it.
func (c *Capture) refuseLink(slot snapshot.Slot, why error) {
	if node := &c.snap.Nodes[slot]; node.Newborn {
		why = fmt.Errorf("%w; so it was given ScopeListed", why)
		_ = scenes.Set(c.scene, node.Entity, ecs.ScopeListed) // it is alive
	}
	c.snap.Fault(slot, why)
	c.restoreLink(slot)
}

// restoreLink writes the snapshot's link back to the world.
func (c *Capture) restoreLink(slot snapshot.Slot) {
	if e, link := c.snap.Nodes[slot].Entity, c.snap.Link(slot); c.scene.Alive(e) {
		c.scene.Hierarchy.SetLink(e, c.snap.Nodes[link.Above].Entity, link.Piece)
	}
}
