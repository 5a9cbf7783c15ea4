package save

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"
	"iter"
	"maps"
	"reflect"
	"slices"

	arche "github.com/mlange-42/arche/ecs"

	"github.com/sightline/sightline/ecs"
	"github.com/sightline/sightline/internal/codec"
	"github.com/sightline/sightline/internal/codec/stored"
	"github.com/sightline/sightline/internal/dense"
	"github.com/sightline/sightline/internal/engine"
	"github.com/sightline/sightline/internal/layout"
	"github.com/sightline/sightline/internal/policy"
	"github.com/sightline/sightline/internal/save/file"
	"github.com/sightline/sightline/spatial"
)

// A copier fills a Snapshot from the world. This is the part of a save that holds up the tick.
type copier struct {
	*Keeper
	*Snapshot
	// copied has the entities' ids.
	copied dense.Bits
	err    error
}

func (k *Keeper) newCopier() *copier {
	snapshot := &Snapshot{savedTypes: k.types, refs: newWriteRefs(), prefabNames: k.schema.Prefabs, issuer: k.driver.Layers.Issuer()}
	return &copier{Keeper: k, Snapshot: snapshot}
}

// World copies all that the server simulates, and its walls.
func (k *Keeper) World() (*Snapshot, error) {
	if err := k.begin(true); err != nil {
		return nil, err
	}
	lastLayer, err := k.driver.Layers.Last()
	if err != nil {
		return nil, err
	}
	c := k.newCopier()
	c.contents.Tick, c.contents.LastLayer = k.engine.Tick, uint32(lastLayer)
	// Components are encoded later, and may name any player. Only the roster has one who is leaving.
	for _, player := range k.driver.Players.Players() {
		c.noteIdentity(player)
	}
	for _, player := range k.engine.Snap.Roster.Players {
		c.noteIdentity(player.ID)
	}
	c.live = make([]liveTie, 0, k.lastTies+k.lastTies/8)
	for id, wall := range k.engine.Walls.All() {
		c.contents.Walls = append(c.contents.Walls, file.NewWall(id, wall))
		c.refs.noteLayer(wall.Layer)
	}
	c.origins = maps.Clone(k.instances.origins)
	q := k.scene.Query(arche.Mask{}, k.driver.Entities.GhostTag())
	for entities := range layout.Tables(&q) {
		c.copyArchetype(entities)
	}
	for typ, values := range k.scene.Stores.All() {
		c.copyStore(typ, values.Len(), values.All())
	}
	for e := range engine.Each[ecs.Owner](k.scene, k.scene.IDs.Owner) {
		c.copyOwner(e)
	}
	for e := range engine.Each[ecs.Pawn](k.scene, k.scene.IDs.Pawn) {
		c.copyPawn(e)
	}
	k.engine.Viewers.Policies.EachWish(c.copyWish)
	k.lastTies = len(c.live)
	return c.finish()
}

// Objects copies the object of each entity, and all that is attached beneath it.
func (k *Keeper) Objects(chosen []ecs.Entity) (*Snapshot, error) {
	if err := k.begin(false); err != nil {
		return nil, err
	}
	c := k.newCopier()
	entities, err := c.gather(chosen)
	if err != nil {
		return nil, err
	}
	alike := map[layout.Archetype][]ecs.Entity{}
	for _, e := range entities {
		key := layout.TableKey(k.scene.World, e)
		alike[key] = append(alike[key], e)
	}
	for _, e := range entities {
		if group := alike[layout.TableKey(k.scene.World, e)]; group[0] == e {
			c.copyTable(group, false)
		}
		c.copyOwner(e)
		c.copyPawn(e)
		for player, wish := range k.engine.Viewers.Policies.Wishes(e) {
			c.copyWish(e, player, wish)
		}
	}
	for typ, values := range k.scene.Stores.All() {
		c.copyStore(typ, min(values.Len(), len(entities)), func(yield func(ecs.Entity, codec.Pointer) bool) {
			for _, e := range entities {
				if value := values.Find(e); value != nil && !yield(e, value) {
					return
				}
			}
		})
	}
	c.err = cmp.Or(c.err, c.encodeTables()) // now, so that it is known which players and layers the components name
	c.origins = map[spatial.Layer]file.Origin{}
	for layer := range c.refs.layers {
		if origin, loaded := k.instances.origins[layer]; loaded {
			c.origins[layer] = origin
		}
	}
	return c.finish()
}

func (c *copier) gather(chosen []ecs.Entity) (entities []ecs.Entity, err error) {
	if len(chosen) == 0 {
		return nil, errors.New("no entity was given")
	}
	var waiting []ecs.Entity
	for _, e := range slices.Backward(chosen) {
		if !c.scene.Alive(e) {
			return nil, &ecs.EntityError{Entity: e, Err: ecs.ErrDead}
		}
		waiting = append(waiting, e)
		if root := c.scene.Hierarchy.Root(e); !root.IsZero() {
			waiting = append(waiting, root)
		}
	}
	c.contents.Chosen = idsOf(chosen)
	for seen := map[ecs.Entity]bool{}; len(waiting) > 0; {
		e := dense.Pop(&waiting)
		if c.driver.Entities.IsGhost(e) || c.driver.Entities.IsDistant(e) {
			return nil, &ecs.EntityError{Entity: e, Err: errors.New("another worker simulates it, and only that one has all of it")}
		}
		if !seen[e] {
			seen[e], entities, waiting = true, append(entities, e), c.scene.Hierarchy.AppendChildren(waiting, e)
		}
	}
	return entities, nil
}

func (c *copier) finish() (*Snapshot, error) {
	for player := range c.refs.players {
		c.noteIdentity(player)
	}
	if c.err != nil {
		return nil, c.err
	}
	return c.Snapshot, nil
}

func (c *copier) fail(e ecs.Entity, err error) {
	if c.err == nil && err != nil {
		c.err = &ecs.EntityError{Entity: e, Err: err}
	}
}

func (c *copier) has(e ecs.Entity) bool { return c.copied.Has(e.ID()) && c.scene.Alive(e) }

// copyArchetype leaves out the game's own entities that have nothing to save.
func (c *copier) copyArchetype(entities []ecs.Entity) {
	world := c.scene.World
	if c.scene.IsReplicated(entities[0]) || slices.ContainsFunc(world.Ids(entities[0]), c.isSaved) {
		c.copyTable(entities, true)
		return
	}
	valued := slices.DeleteFunc(slices.Clone(entities), func(e ecs.Entity) bool { return !c.hasSavedValue(e) })
	if len(valued) > 0 {
		c.copyTable(valued, false)
	}
}

func (c *copier) isSaved(component ecs.ID) bool {
	info, _ := arche.ComponentInfo(c.scene.World, component)
	return c.types.byType[info.Type] != nil
}

func (c *copier) hasSavedValue(e ecs.Entity) bool {
	for typ, values := range c.scene.Stores.All() {
		if values.Find(e) != nil && c.types.byType[typ] != nil {
			return true
		}
	}
	return false
}

// copyTable copies the memory of entities that have the same components. With whole set, they are a whole archetype.
func (c *copier) copyTable(entities []ecs.Entity, whole bool) {
	world, first := c.scene.World, entities[0]
	copied := table{replicated: c.scene.IsReplicated(first), entities: idsOf(entities)}
	for _, e := range entities {
		c.copied.Add(e.ID())
		if !copied.replicated && c.scene.Spawner.AwaitsAdoption(e) {
			c.fail(e, fmt.Errorf("%w: it has hides or listings, which are saved only once it is adopted", stored.ErrDropped))
		}
	}
	for _, id := range world.Ids(first) {
		info, _ := arche.ComponentInfo(world, id)
		t, err := c.types.find(info.Type, false)
		c.fail(first, err)
		if t == nil {
			continue
		}
		if info.IsRelation {
			c.fail(first, fmt.Errorf("%w: the target of the arche relation %v cannot be saved: keep the entity in a field", stored.ErrDropped, t.typ))
		}
		var memory []byte
		if whole {
			memory = bytes.Clone(t.Codec.Memory(world.GetUnchecked(first, id), len(entities)))
		}
		for i := 0; i < len(entities) && !whole; i++ {
			memory = append(memory, t.Codec.Memory(world.GetUnchecked(entities[i], id), 1)...)
		}
		copied.columns = append(copied.columns, column{t, memory})
	}
	c.tables = append(c.tables, copied)
}

// The first values of a store say about how much room the rest will take. Growing by steps costs more than encoding.
const sampleSize, mostGuessed = 1024, 64 << 20

// copyStore encodes at once, since the game may edit what the values point to. There are at most count of them.
func (c *copier) copyStore(typ reflect.Type, count int, values iter.Seq2[ecs.Entity, codec.Pointer]) {
	t, refusal := c.types.find(typ, true)
	if t == nil && refusal == nil {
		return
	}
	store := file.Store{Entities: make([]uint64, 0, count)}
	var encoded []byte
	for e, value := range values {
		switch {
		case !c.copied.Has(e.ID()): // the stores give only the living
		case refusal != nil:
			c.fail(e, refusal)
			return
		case t == c.types.ties:
			c.copyTies(e, *(*Ties)(value))
		default:
			var err error
			encoded, err = t.encode(encoded[:0], value, c.refs)
			c.fail(e, err)
			store.Entities, store.Column.Type = append(store.Entities, idOf(e)), t.index
			store.Column.Data = roomFor(store.Column.Data, binary.MaxVarintLen32+len(encoded))
			store.Column.Add(encoded)
			if len(store.Entities) == sampleSize {
				store.Column.Data = slices.Grow(store.Column.Data, min(len(store.Column.Data)*(count/sampleSize)*9/8, mostGuessed))
			}
		}
	}
	if len(store.Entities) > 0 {
		c.contents.Stores = append(c.contents.Stores, store)
	}
}

func (c *copier) noteIdentity(player ecs.PlayerID) {
	if player != 0 && c.playerNames.Find(uint32(player)) == nil {
		*c.playerNames.Put(uint32(player)) = c.driver.Players.Identity(player)
	}
}

func (c *copier) copyTies(e ecs.Entity, ties Ties) {
	if c.ownOwner(e) == ecs.AbsentPlayer {
		ties.Unclaimed = ties.Owner == ""
	} else {
		ties.Owner = ""
	}
	c.kept = append(c.kept, keptTies{e, ties})
}

func (c *copier) copyLiveTie(e ecs.Entity, player ecs.PlayerID, share tie) {
	c.noteIdentity(player)
	c.live = append(roomFor(c.live, 1), liveTie{e, player, share})
}

// roomFor doubles a slice that is full. append adds only a quarter to a large one, and so copies it five times over.
func roomFor[T any](slice []T, count int) []T {
	if cap(slice)-len(slice) >= count {
		return slice
	}
	return slices.Grow(slice, max(count, len(slice)))
}

func (c *copier) copyOwner(e ecs.Entity) {
	switch owner := c.ownOwner(e); {
	case !c.has(e):
	case owner == ecs.AbsentPlayer:
		if _, tied := c.ties.Get(e); !tied {
			c.copyTies(e, Ties{})
		}
	case c.engine.Snap.Roster.Known(owner):
		c.copyLiveTie(e, owner, tie{owner: true})
	}
}

func (c *copier) copyPawn(e ecs.Entity) {
	if player := c.presentPawn(e); player != 0 && c.has(e) {
		if current := c.engine.Audiences.Pawns.Entity(c.scene, player); current == e || current.IsZero() {
			c.copyLiveTie(e, player, tie{pawn: true})
		}
	}
}

func (c *copier) copyWish(root ecs.Entity, player ecs.PlayerID, wish policy.Wish) {
	if (wish.Hidden || wish.Listed) && c.has(root) {
		c.copyLiveTie(root, player, tie{hidden: wish.Hidden, listed: wish.Listed})
	}
}
