// Package capture fills a snapshot from a game's arche world, at a cost, beyond one comparison, of what changed.
package capture

import (
	"slices"

	arche "github.com/mlange-42/arche/ecs"

	"github.com/sightline/sightline/ecs"
	"github.com/sightline/sightline/internal/cache"
	"github.com/sightline/sightline/internal/codec"
	"github.com/sightline/sightline/internal/dense"
	"github.com/sightline/sightline/internal/layout"
	"github.com/sightline/sightline/internal/parallel"
	"github.com/sightline/sightline/internal/scenes"
	"github.com/sightline/sightline/internal/snapshot"
)

// Capture follows one scene.
type Capture struct {
	scene   *scenes.Scene
	snap    *snapshot.Snapshot
	query   arche.Query
	watcher layout.Watcher[archetype]
	readers []*reader
	epoch   uint32
	// follower may be nil.
	follower Follower

	cohorts    map[layout.Archetype]*snapshot.Cohort
	found      []finding
	changes    changes
	tables     int
	homes      []home          // by slot
	suspects   []snapshot.Slot // left a row in this scan
	scans      uint32
	relinked   dense.Set
	disowned   []ecs.Entity
	teleported []ecs.Entity
	marked     []mark
	unread     []unread
	stores     []store
	encoded    codec.Encoded
}

type table = layout.Watched[archetype]

type archetype struct {
	slots    []snapshot.Slot // by row; 0 for an entity that has the tag but was never spawned or adopted
	readers  []*reader       // by column
	ordinals []int           // by column: how many public ones come before it
	mask     arche.Mask
	number   int
}

// home is where a slot's entity was last found, and in which scan it arrived there.
type home struct {
	table *table
	scan  uint32
}

// New registers the schema's components with the scene's world.
func New(scene *scenes.Scene, snap *snapshot.Snapshot, pool *parallel.Pool) *Capture {
	c := &Capture{scene: scene, snap: snap, epoch: scene.Epoch(), cohorts: map[layout.Archetype]*snapshot.Cohort{}}
	c.watcher.Pool = pool
	c.addBuiltInReaders()
	columns := slices.Clone(snap.Public) // in this order, each adds to the end of a record
	for i := len(snap.Public); i < len(snap.Columns); i++ {
		columns = append(columns, &snap.Columns[i])
	}
	for _, column := range columns {
		switch {
		case column.Stored:
			c.addStore(column)
		case column.Column != snap.Schema.Owner: // the snapshot works out who owns a piece
			c.readers = append(c.readers, &reader{id: arche.TypeID(scene.World, column.Type), column: column})
		}
	}
	return c
}

// Run brings the snapshot up to date. The world must be unlocked.
func (c *Capture) Run() {
	if epoch := c.scene.Epoch(); epoch != c.epoch {
		c.epoch = epoch
		c.killAll()
	}
	c.dropLeftOwners()
	born := c.scene.Spawner.TakeBorn()
	for _, e := range cache.Head(born) {
		c.snap.FetchEntity(e)
	}
	for _, e := range born {
		if c.scene.IsReplicated(e) && c.snap.SlotOf(e) == 0 {
			slot := c.snap.Add(e, c.cohortOf(e))
			*dense.Reach(&c.homes, slot), c.suspects = home{}, append(c.suspects, slot)
		}
	}
	for c.scan(); c.follower != nil && c.follower.Undo() || c.resolveLinks(); {
		c.scan()
	}
	c.readMarked()
	c.readStores()
	c.retryUnread()
	c.snap.Settle()
	for _, e := range c.disowned {
		scenes.Remove[ecs.Owner](c.scene, e)
	}
	c.disowned = c.disowned[:0]
}

func (c *Capture) cohortOf(e ecs.Entity) *snapshot.Cohort {
	key := layout.TableKey(c.scene.World, e)
	cohort := c.cohorts[key]
	if cohort == nil {
		cohort = &snapshot.Cohort{}
		c.cohorts[key] = cohort
	}
	return cohort
}

func (c *Capture) killAll() {
	for slot := range c.snap.Nodes {
		if c.snap.Nodes[slot].Alive {
			c.snap.Kill(snapshot.Slot(slot))
		}
	}
	c.watcher, c.marked = layout.Watcher[archetype]{Pool: c.watcher.Pool, Follower: c.watcher.Follower}, nil
}

func (c *Capture) scan() {
	c.scans++
	c.query = c.scene.World.Query(c.scene.Replicated())
	c.watcher.Scan(&c.query, (*visitor)(c))
	c.changes.read(c.snap, c.watcher.Pool)
	c.readFound()
	for _, slot := range cache.Head(c.suspects) {
		cache.Fetch(&c.snap.Nodes[slot])
		cache.Fetch(&c.homes[slot])
	}
	for _, slot := range c.suspects {
		if node := &c.snap.Nodes[slot]; node.Alive && c.homes[slot].scan != c.scans {
			c.snap.Kill(slot)
			if !c.scene.Alive(node.Entity) {
				c.scene.Stores.Forget(node.Entity)
			}
		}
	}
	c.suspects = dense.Empty(c.suspects)
}

// dropLeftOwners takes the Owner off all that a player who has left owned.
func (c *Capture) dropLeftOwners() {
	if len(c.snap.Roster.Left) == 0 {
		return
	}
	for i := range c.snap.Nodes {
		if node := &c.snap.Nodes[i]; node.Alive && node.Owner != 0 && node.Owner != ecs.AbsentPlayer && c.snap.Roster.Find(node.Owner) == nil {
			if owner := scenes.Get[ecs.Owner](c.scene, node.Entity); owner != nil && owner.Player == node.Owner {
				scenes.Remove[ecs.Owner](c.scene, node.Entity)
			}
		}
	}
}
