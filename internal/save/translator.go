package save

import (
	"cmp"
	"math"
	"reflect"
	"slices"

	"github.com/sightline/sightline/ecs"
	"github.com/sightline/sightline/internal/codec"
	"github.com/sightline/sightline/internal/layout"
	"github.com/sightline/sightline/internal/policy"
	"github.com/sightline/sightline/internal/save/file"
	"github.com/sightline/sightline/spatial"
	"github.com/sightline/sightline/systems/visibility"
)

// A translator turns the ids in a save's values into this server's. Until the load gives it entities, walls and layers, it
// makes do with others that are just as distinct, so that a first reading finds every map that would lose an entry.
type translator struct {
	// rows number the entities, by their ids in the save, in the order of the tables. entities are by their rows.
	rows     map[uint64]int32
	entities []ecs.Entity
	// These are by the ids in the save.
	players map[ecs.PlayerID]ecs.PlayerID
	prefabs map[ecs.PrefabID]ecs.PrefabID
	walls   map[spatial.WallID]spatial.WallID
	layers  map[spatial.Layer]spatial.Layer
	// sessions counts the saved players whom one player here stands for.
	sessions map[ecs.PlayerID]int
	// gonePrefabs are those that values name, and the schema lacks.
	gonePrefabs []string

	strangers ecs.PlayerID
	spares    uint64
	// unmet counts the references that were read and led out of the save.
	unmet int
}

func (k *Keeper) newTranslator(save *file.Contents) *translator {
	t := &translator{
		players: map[ecs.PlayerID]ecs.PlayerID{0: 0, ecs.AbsentPlayer: ecs.AbsentPlayer}, sessions: map[ecs.PlayerID]int{},
		prefabs: map[ecs.PrefabID]ecs.PrefabID{}, walls: make(map[spatial.WallID]spatial.WallID, len(save.Walls)),
		strangers: k.strangers,
	}
	for _, name := range save.Players {
		if present := k.driver.Players.PlayersOf(name.Text); len(present) > 0 {
			t.players[ecs.PlayerID(name.ID)] = present[0]
			t.sessions[present[0]]++
		}
	}
	for _, name := range save.Prefabs {
		id := ecs.PrefabID(1 + slices.Index(k.schema.Prefabs, name.Text))
		t.prefabs[ecs.PrefabID(name.ID)] = id
		if id == 0 {
			t.gonePrefabs = append(t.gonePrefabs, name.Text)
		}
	}
	for _, wall := range save.Walls {
		t.walls[spatial.WallID(wall.ID)] = spatial.WallID(wall.ID)
	}
	return t
}

func (t *translator) RefID(ecs.Entity) uint64 { return 0 }

func (t *translator) RefEntity(id uint64) ecs.Entity {
	switch row, found := t.rows[id]; {
	case found && t.entities == nil:
		return layout.EntityOf(uint32(row)+1, 0)
	case found:
		return t.entities[row]
	case id != 0:
		t.unmet++
	}
	return ecs.Entity{}
}

func (t *translator) Local(typ reflect.Type, value codec.Pointer) {
	switch typ {
	case playerType:
		*(*ecs.PlayerID)(value) = t.player(*(*ecs.PlayerID)(value))
	case prefabType:
		*(*ecs.PrefabID)(value) = t.prefabs[*(*ecs.PrefabID)(value)]
	case wallType:
		*(*spatial.WallID)(value) = t.walls[*(*spatial.WallID)(value)]
	case layerType:
		*(*spatial.Layer)(value) = t.layer(*(*spatial.Layer)(value))
	case revealType:
		*(*visibility.Handle)(value) = visibility.Handle{}
	}
}

// Spare has none for a prefab. That one is gone is a change of the schema, which the game can take back.
func (t *translator) Spare(typ reflect.Type, value codec.Pointer) {
	t.Local(typ, value)
	t.spares++
	unused := math.MaxUint64 - t.spares // walls and handles count up
	switch {
	case typ == playerType && t.sessions[*(*ecs.PlayerID)(value)] > 1:
		*(*ecs.PlayerID)(value) = t.stranger()
	case typ == wallType && *(*spatial.WallID)(value) == 0:
		*(*spatial.WallID)(value) = spatial.WallID(unused)
	case typ == revealType:
		*(*visibility.Handle)(value) = policy.HandleOf(unused)
	}
}

func (t *translator) layer(saved spatial.Layer) spatial.Layer { return cmp.Or(t.layers[saved], saved) }

// player does not leave one who is not in the game their old id, since that may now be another's.
func (t *translator) player(saved ecs.PlayerID) ecs.PlayerID {
	id, known := t.players[saved]
	if !known {
		id = t.stranger()
		t.players[saved] = id
	}
	return id
}

// stranger returns an id that no player will have.
func (t *translator) stranger() ecs.PlayerID {
	t.strangers++
	return ecs.AbsentPlayer - 1 - (t.strangers-1)%(1<<30)
}
