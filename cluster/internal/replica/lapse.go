package replica

import (
	"slices"

	"github.com/sightline/sightline/internal/snapshot"
)

// A copy lapses when its entity dies, when its source drops it, or when it has had no source for too long.

// Bury removes the copies that have died. Until then any node's events can still name them.
func (c *Copies) Bury() {
	// Those that die together must all be marked first, or a child would be taken for one that only lost its parent.
	dead := slices.DeleteFunc(c.dying, func(e *Entry) bool { return e.Own || !e.dead || c.index.byID[e.ID] != e })
	for _, e := range dead {
		e.Shown = false
	}
	for _, e := range dead {
		c.index.addTomb(e, true)
		if c.index.scene.Alive(e.Entity) {
			c.applier.holdChildren(e)
		}
		c.index.forget(e)
	}
	clear(dead)
	c.dying = dead[:0]
}

// drop gives up a copy, but not while one of the node's own entities hangs from it.
func (c *Copies) drop(e *Entry) {
	if e.Own || !e.recorded || e.dead {
		return
	}
	if e.Shown && !c.index.config.Gateway && c.bearsOwn(e) {
		c.orphan(e, false)
		e.expiresAt = 0
		return
	}
	c.index.addTomb(e, false)
	e.Parts, e.source, e.recorded = nil, nil, false
	c.applier.held.Remove(e)
	c.orphans.Remove(e)
	c.applier.hide(e)
}

func (c *Copies) bearsOwn(e *Entry) bool {
	return slices.ContainsFunc(c.index.Tree.AppendTree(nil, e), func(beneath *Entry) bool { return beneath.Own })
}

func (c *Copies) orphan(e *Entry, inTransit bool) {
	if e.recorded {
		e.source, e.inTransit, e.expiresAt = nil, inTransit, *c.index.config.Now+c.index.config.Timeout
		c.orphans.Add(e)
	}
}

// Orphan keeps the copies of a node that is gone for a while, since another may take its regions.
func (c *Copies) Orphan(gone *Source) {
	for _, e := range gone.copies {
		if e != nil && e.source == gone {
			c.orphan(e, false)
		}
	}
}

// Supersede is for the letters of Receive. It drops the copies from a region's former workers, now that the one that
// claimed it has sent its own.
func (c *Copies) Supersede(region uint16, claim uint64) {
	c.claims[region] = max(c.claims[region], claim)
}

func (c *Copies) dropSuperseded() {
	if len(c.claims) == 0 {
		return
	}
	var superseded []*Entry
	for _, e := range c.index.byID {
		switch claim := c.claims[e.Region]; {
		case !e.recorded || e.Own || claim == 0:
		case e.inTransit:
			// If it arrived before a crash, its worker has forgotten this copy. If not, its parcel is about to be sent again.
			e.expiresAt = min(e.expiresAt, *c.index.config.Now+c.index.config.Transit)
		case e.Epoch < claim:
			superseded = append(superseded, e)
		}
	}
	slices.SortFunc(superseded, ByAge)
	for _, e := range superseded {
		c.drop(e)
	}
	clear(c.claims)
}

// Committed follows each commit. It ends the copies whose entities died, and those that have been given up.
func (c *Copies) Committed(died []snapshot.Slot) {
	for e := range c.index.dead(died) { // it went with what it hung from, or the game removed it
		c.applier.hide(e)
		c.applier.held.Add(e)
	}
	c.index.identified, c.index.unseen = 0, c.index.unseen[:0]
	for e := range c.applier.concealed.All {
		c.applier.strip(e)
	}
	for e := range c.orphans.All {
		if e.expiresAt <= *c.index.config.Now {
			c.drop(e)
		}
	}
}
