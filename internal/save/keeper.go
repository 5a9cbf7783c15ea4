// Package save copies a server's world, or some of its objects, into a save, and adds a save's entities to a world.
package save

import (
	"errors"
	"reflect"

	"github.com/sightline/sightline/ecs"
	"github.com/sightline/sightline/internal/codec"
	"github.com/sightline/sightline/internal/engine"
	"github.com/sightline/sightline/internal/scenes"
	"github.com/sightline/sightline/internal/schema"
)

// Keeper saves and loads for one server. It belongs to the goroutine that ticks.
type Keeper struct {
	*Absentees
	schema *schema.Schema
	types  *types
	// node is nil on a single server.
	node      Node
	instances instances
	// strangers counts the ids that loads have given to players who are not in the game.
	strangers ecs.PlayerID
	// lastTies counts the live ties in the last save of the world, so that the next can make room for them at once.
	lastTies int
}

// A Node is the stages of a server that simulates only part of a world, or none of it.
type Node interface {
	// CheckAuthority fails unless the server may save and load objects, or with whole set, has the whole world.
	CheckAuthority(whole bool) error
	// OnArrival has a function called for each entity that becomes the server's to simulate.
	OnArrival(func(ecs.Entity))
}

// AddTypes has a schema store the library's own values too. It comes before the driver is made.
func AddTypes(s *schema.Schema) { s.Storage.AddPersistent(reflect.TypeFor[Ties](), nil) }

// NewKeeper refuses a schema whose renames or migrations could not be followed.
func NewKeeper(e *engine.Engine, driver *engine.Driver) (*Keeper, error) {
	ts, err := newTypes(e.Snap.Schema)
	err = errors.Join(err, codec.CheckMachine())
	if err != nil {
		return nil, err
	}
	k := &Keeper{schema: e.Snap.Schema, types: ts, instances: newInstances(driver.Layers)}
	k.Absentees = &Absentees{engine: e, driver: driver, scene: e.Scene, ties: scenes.StoreOf[Ties](e.Scene)}
	k.node, _ = driver.Stages.(Node)
	if k.node != nil {
		k.node.OnArrival(k.arrive)
	} else {
		k.tied = map[string][]ecs.Entity{}
	}
	return k, nil
}

// begin checks that a save or a load can be made now, and makes the changes that have waited for a query to end.
func (k *Keeper) begin(whole bool) error {
	if k.node != nil {
		if err := k.node.CheckAuthority(whole); err != nil {
			return err
		}
	}
	if k.scene.World.IsLocked() {
		return ecs.ErrQueryOpen
	}
	k.scene.Epoch()
	k.scene.Deferred.Flush()
	k.scene.Placeholders.Resolve()
	return nil
}
