package moment

import (
	"maps"
	"reflect"
	"slices"

	"github.com/sightline/sightline/ecs"
	"github.com/sightline/sightline/internal/codec"
	"github.com/sightline/sightline/internal/dense"
	"github.com/sightline/sightline/internal/snapshot"
	"github.com/sightline/sightline/spatial"
)

// kindKey tells kinds apart. stores has a byte for each of the moment's, which is 1 if the entity has a value there.
type kindKey struct {
	table  int
	prefab ecs.PrefabID
	stores string
}

// drawMarks lists the entities that this server simulates, and their kinds.
func (m *Moment) drawMarks() (marks []Mark, kinds []Kind) {
	stored := make([]dense.Bits, len(m.contents.stores))
	for i, store := range m.contents.stores {
		for _, e := range store.entities {
			stored[i].Add(m.snap.SlotOf(e))
		}
	}
	known, has := map[kindKey]uint32{}, make([]byte, len(stored))
	marks = make([]Mark, 0, len(m.snap.Nodes))
	for number, t := range m.contents.tables {
		prefabs := t.prefabs()
		for row, e := range t.entities {
			slot := m.snap.SlotOf(e)
			if slot == 0 || m.ghosts.Has(slot) {
				continue
			}
			clear(has)
			for i := range stored {
				if stored[i].Has(slot) {
					has[i] = 1
				}
			}
			key := kindKey{number, dense.At(prefabs, uint32(row)).ID, string(has)}
			kind, found := known[key]
			if !found {
				kind = uint32(len(kinds))
				known[key], kinds = kind, append(kinds, m.kindOf(key))
			}
			marks = append(marks, m.markOf(slot, kind))
		}
	}
	return marks, kinds
}

func (m *Moment) markOf(slot snapshot.Slot, kind uint32) Mark {
	node := &m.snap.Nodes[slot]
	place := &m.snap.Places[node.Top]
	mark := Mark{Name: m.nameAt(slot), Owner: node.Owner, Layer: place.Layer, Kind: kind}
	if place.Valid {
		mark.X, mark.Y, mark.Flags = Drawable(place.X), Drawable(place.Y), Placed
	}
	if node.Top != slot {
		mark.Flags |= Beneath
	}
	if m.leaving.Has(slot) {
		mark.Flags |= Leaving
	}
	return mark
}

func (m *Moment) kindOf(key kindKey) Kind {
	kind := Kind{Prefab: dense.At(m.snap.Schema.Prefabs, uint32(key.prefab-1))}
	columns := slices.Clone(m.contents.tables[key.table].columns)
	for i, store := range m.contents.stores {
		if key.stores[i] == 1 {
			columns = append(columns, store.columns...)
		}
	}
	for _, c := range columns {
		kind.Components = append(kind.Components, codec.NameOf(c.typ))
		if !isBuiltIn(c.typ) && c.typ != m.snap.Schema.Position.Type {
			kind.Own = append(kind.Own, codec.NameOf(c.typ))
		}
	}
	slices.Sort(kind.Components)
	slices.Sort(kind.Own)
	return kind
}

func isBuiltIn(typ reflect.Type) bool { return typ.PkgPath() == reflect.TypeFor[ecs.Owner]().PkgPath() }

func layersOf(snap *snapshot.Snapshot) []spatial.Layer {
	layers, last := map[spatial.Layer]bool{}, spatial.Layer(0)
	for slot := range snap.Places {
		place := &snap.Places[slot]
		if place.Valid && (place.Layer != last || len(layers) == 0) && snap.Nodes[slot].Alive && snap.Nodes[slot].Top == uint32(slot) {
			layers[place.Layer], last = true, place.Layer
		}
	}
	return slices.Sorted(maps.Keys(layers))
}
