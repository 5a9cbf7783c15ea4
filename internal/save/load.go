package save

import (
	"reflect"
	"slices"

	arche "github.com/mlange-42/arche/ecs"

	"github.com/sightline/sightline/ecs"
	"github.com/sightline/sightline/internal/codec"
	"github.com/sightline/sightline/internal/save/file"
	"github.com/sightline/sightline/spatial"
)

// Load adds a save's entities and walls to the world. It returns those that were chosen, or all of a whole world's.
// All that can fail comes before the first change.
func (k *Keeper) Load(data []byte) ([]ecs.Entity, error) {
	if err := k.begin(false); err != nil {
		return nil, err
	}
	contents, err := file.Unmarshal(data)
	if err != nil {
		return nil, err
	}
	ids := k.newTranslator(contents)
	p, err := prepare(contents, ids, k.types, k.schema.Storage.Discarded)
	if err != nil {
		return nil, err
	}
	ids.layers, err = k.instances.admit(contents)
	if err != nil {
		return nil, err
	}
	l := loader{Keeper: k, prepared: p, ids: ids}
	loaded := l.load()
	k.strangers = ids.strangers
	return loaded, nil
}

// A loader puts a prepared save into the world.
type loader struct {
	*Keeper
	*prepared
	ids *translator
	// entities are by their rows.
	entities []ecs.Entity
	// loadedTies wait until all else is in the world.
	loadedTies []keptTies
}

func (l *loader) load() []ecs.Entity {
	l.resumeClock()
	l.addWalls()
	l.spawn()
	l.ids.entities = l.entities
	var orphans []ecs.Entity
	for _, run := range l.runs {
		orphans = append(orphans, l.fill(run)...)
	}
	for _, e := range l.entities {
		if above, _ := l.scene.Hierarchy.Link(e); !above.IsZero() {
			l.scene.Hierarchy.NoteLink(e, above)
		}
	}
	l.dropOrphans(orphans)
	l.indexed += len(l.loadedTies) // so that the index is not built anew on the way
	for _, kept := range l.loadedTies {
		if l.scene.Alive(kept.entity) {
			l.admit(kept.entity, kept.ties)
		}
	}
	if len(l.Chosen) == 0 {
		return slices.DeleteFunc(l.entities, func(e ecs.Entity) bool { return !l.scene.Alive(e) })
	}
	chosen := make([]ecs.Entity, len(l.Chosen))
	for i, id := range l.Chosen {
		chosen[i] = l.ids.RefEntity(id)
	}
	return chosen
}

// resumeClock has a new server count on from the saved tick, which the game's timers may be set against.
func (l *loader) resumeClock() {
	if l.engine.Tick == 0 && l.node == nil && len(l.driver.Players.Players()) == 0 {
		l.engine.Tick = l.Tick
	}
}

func (l *loader) addWalls() {
	for _, saved := range l.Walls {
		wall := saved.Wall()
		wall.Layer = l.ids.layer(wall.Layer)
		l.ids.walls[spatial.WallID(saved.ID)], _ = l.engine.Walls.Add(wall) // it has been checked
	}
}

func (l *loader) spawn() {
	l.entities = make([]ecs.Entity, 0, len(l.ids.rows))
	for i, table := range l.Tables {
		var components []ecs.ID
		for _, t := range l.components[i] {
			components = append(components, arche.TypeID(l.scene.World, t.typ))
		}
		for range table.Entities {
			if table.Replicated {
				l.entities = append(l.entities, l.scene.Spawner.Spawn(nil, components...))
			} else {
				l.entities = append(l.entities, l.scene.World.NewEntity(components...))
			}
		}
	}
}

// fill gives entities their values, but for ties. It returns those that hung from something that is not in the save.
func (l *loader) fill(r run) (orphans []ecs.Entity) {
	if r.inStore {
		l.fillStore(r)
		return nil
	}
	component := arche.TypeID(l.scene.World, r.typ)
	isLink := component == l.scene.IDs.Parent || component == l.scene.IDs.Piece
	for i, data := range r.values.Values() {
		e, unmet := l.entities[r.row(i)], l.ids.unmet
		_ = r.decode(l.scene.Ensure(e, component), data, l.ids) // it has been read once already
		if isLink && l.ids.unmet > unmet {
			orphans = append(orphans, e)
		}
	}
	return orphans
}

func (l *loader) fillStore(r run) {
	if r.savedType == l.types.ties {
		l.loadedTies = slices.Grow(l.loadedTies, len(r.listed))
		for i, data := range r.values.Values() {
			l.loadedTies = append(l.loadedTies, keptTies{entity: l.entities[r.row(i)]})
			_ = r.decode(codec.Pointer(&l.loadedTies[len(l.loadedTies)-1].ties), data, l.ids) // it has been read once already
		}
		return
	}
	store := l.scene.Stores.Of(r.typ)
	for i, data := range r.values.Values() {
		value := reflect.New(r.typ).UnsafePointer()
		_ = r.decode(value, data, l.ids) // it has been read once already
		store.Put(l.entities[r.row(i)], value)
	}
}

// dropOrphans detaches a chosen object from what was not chosen. In a whole world, what an orphan hung from had been
// removed, so it goes as it would have at the next commit.
func (l *loader) dropOrphans(orphans []ecs.Entity) {
	for _, e := range orphans {
		if !l.scene.Alive(e) {
			continue
		}
		switch above, _ := l.scene.Hierarchy.Link(e); {
		case !above.IsZero():
		case len(l.Chosen) == 0 || l.scene.World.Has(e, l.scene.IDs.Piece):
			l.scene.Spawner.Despawn(e)
		default:
			l.scene.Hierarchy.SetLink(e, ecs.Entity{}, false)
		}
	}
}
