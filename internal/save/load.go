package save

import (
	"reflect"
	"slices"

	arche "github.com/mlange-42/arche/ecs"

	"github.com/sightline/sightline/ecs"
	"github.com/sightline/sightline/internal/codec"
	"github.com/sightline/sightline/internal/engine"
	"github.com/sightline/sightline/internal/save/file"
	"github.com/sightline/sightline/spatial"
	"github.com/sightline/sightline/systems/visibility"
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
	p, err := prepare(contents, k.types, k.schema.Storage.Discarded)
	if err != nil {
		return nil, err
	}
	if last := spatial.Layer(contents.LastLayer); last >= engine.FirstFreshLayer {
		if err := k.driver.Layers.Reserve(last); err != nil {
			return nil, err
		}
	}
	l := loader{Keeper: k, prepared: p, players: map[ecs.PlayerID]ecs.PlayerID{}}
	return l.load(), nil
}

// A loader puts a prepared save into the world, and translates the ids in its values.
type loader struct {
	*Keeper
	*prepared
	// entities are by their rows.
	entities []ecs.Entity
	// These are by the ids in the save.
	playerNames map[ecs.PlayerID]string
	players     map[ecs.PlayerID]ecs.PlayerID
	prefabs     map[ecs.PrefabID]ecs.PrefabID
	walls       map[spatial.WallID]spatial.WallID
	// loadedTies wait until all else is in the world.
	loadedTies []keptTies
	// unmet counts the references that were read and led out of the save.
	unmet int
}

func (l *loader) load() []ecs.Entity {
	l.resumeClock()
	l.translateIDs()
	l.spawn()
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
		chosen[i] = l.RefEntity(id)
	}
	return chosen
}

// resumeClock has a new server count on from the saved tick, which the game's timers may be set against.
func (l *loader) resumeClock() {
	if l.engine.Tick == 0 && l.node == nil && len(l.driver.Players.Players()) == 0 {
		l.engine.Tick = l.Tick
	}
}

func (l *loader) translateIDs() {
	l.playerNames = make(map[ecs.PlayerID]string, len(l.Players))
	for _, name := range l.Players {
		l.playerNames[ecs.PlayerID(name.ID)] = name.Text
	}
	l.prefabs = make(map[ecs.PrefabID]ecs.PrefabID, len(l.Prefabs))
	for _, name := range l.Prefabs {
		l.prefabs[ecs.PrefabID(name.ID)] = ecs.PrefabID(1 + slices.Index(l.schema.Prefabs, name.Text))
	}
	l.walls = make(map[spatial.WallID]spatial.WallID, len(l.Walls))
	for _, wall := range l.Walls {
		l.walls[spatial.WallID(wall.ID)], _ = l.engine.Walls.Add(wall.Wall()) // it has been checked
	}
}

func (l *loader) spawn() {
	l.entities = make([]ecs.Entity, 0, len(l.rows))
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
		e, unmet := l.entities[r.row(i)], l.unmet
		_ = r.decode(l.scene.Ensure(e, component), data, l) // it has been read once already
		if isLink && l.unmet > unmet {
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
			_ = r.decode(codec.Pointer(&l.loadedTies[len(l.loadedTies)-1].ties), data, l) // it has been read once already
		}
		return
	}
	store := l.scene.Stores.Of(r.typ)
	for i, data := range r.values.Values() {
		value := reflect.New(r.typ).UnsafePointer()
		_ = r.decode(value, data, l) // it has been read once already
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

func (l *loader) RefID(ecs.Entity) uint64 { return 0 }

func (l *loader) RefEntity(id uint64) ecs.Entity {
	if row, found := l.rows[id]; found {
		return l.entities[row]
	}
	if id != 0 {
		l.unmet++
	}
	return ecs.Entity{}
}

func (l *loader) Local(typ reflect.Type, value codec.Pointer) {
	switch typ {
	case playerType:
		*(*ecs.PlayerID)(value) = l.player(*(*ecs.PlayerID)(value))
	case prefabType:
		*(*ecs.PrefabID)(value) = l.prefabs[*(*ecs.PrefabID)(value)]
	case wallType:
		*(*spatial.WallID)(value) = l.walls[*(*spatial.WallID)(value)]
	case revealType:
		*(*visibility.Handle)(value) = visibility.Handle{}
	}
}

// player gives one who is not in the game an id that no player will have, since the old one may now be another's.
func (l *loader) player(saved ecs.PlayerID) ecs.PlayerID {
	id, known := l.players[saved]
	if known || saved == 0 {
		return id
	}
	if present := l.driver.Players.PlayersOf(l.playerNames[saved]); len(present) > 0 {
		id = present[0]
	} else {
		id = ecs.AbsentPlayer - 1 - l.strangers%(1<<30)
		l.strangers++
	}
	l.players[saved] = id
	return id
}
