package save

import (
	"cmp"
	"encoding/binary"
	"maps"
	"reflect"
	"slices"

	"github.com/sightline/sightline/ecs"
	"github.com/sightline/sightline/internal/codec"
	"github.com/sightline/sightline/internal/dense"
	"github.com/sightline/sightline/internal/engine"
	"github.com/sightline/sightline/internal/save/file"
	"github.com/sightline/sightline/spatial"
)

// A Snapshot is a copy that shares nothing with its world that could change, so any goroutine may encode it.
type Snapshot struct {
	contents    file.Contents
	savedTypes  *types
	refs        *writeRefs
	playerNames dense.Table[string] // identities, by player id
	prefabNames []string
	// origins are those of the fresh layers that were loaded. The others are the issuer's.
	origins map[spatial.Layer]file.Origin
	issuer  uint64

	// These are still to be encoded.
	tables []table
	kept   []keptTies
	live   []liveTie
}

type table struct {
	replicated bool
	entities   []uint64
	columns    []column
}

// A column is the memory of components, which hold no pointers.
type column struct {
	*savedType
	memory []byte
}

// keptTies are those of absent players, and a liveTie is one of a player who is in the game.
type (
	keptTies struct {
		entity ecs.Entity
		ties   Ties
	}
	liveTie struct {
		entity ecs.Entity
		player ecs.PlayerID
		tie
	}
)

// Encode returns the save. It may be called only once.
func (s *Snapshot) Encode() ([]byte, error) {
	if err := cmp.Or(s.encodeTables(), s.encodeTies()); err != nil {
		return nil, err
	}
	for _, player := range slices.Sorted(maps.Keys(s.refs.players)) {
		if identity := s.playerNames.Get(uint32(player)); identity != "" {
			s.contents.Players = append(s.contents.Players, file.Name{ID: uint32(player), Text: identity})
		}
	}
	for i, name := range s.prefabNames {
		if id := ecs.PrefabID(i + 1); s.refs.prefabs[id] {
			s.contents.Prefabs = append(s.contents.Prefabs, file.Name{ID: uint32(id), Text: name})
		}
	}
	s.listInstances()
	s.describe()
	if err := s.contents.CheckLimits(); err != nil {
		return nil, err
	}
	return file.Marshal(&s.contents), nil
}

func (s *Snapshot) listInstances() {
	for _, layer := range slices.Sorted(maps.Keys(s.refs.layers)) {
		origin := cmp.Or(s.origins[layer], file.Origin{Issuer: s.issuer, Layer: uint32(layer)})
		s.contents.Instances = append(s.contents.Instances, file.Instance{Layer: uint32(layer), Origin: origin})
		s.contents.Issuer, s.contents.LastLayer = s.issuer, max(s.contents.LastLayer, uint32(layer))
	}
}

func (s *Snapshot) encodeTables() error {
	for _, t := range s.tables {
		encoded := file.Table{Replicated: t.replicated, Entities: t.entities}
		for _, c := range t.columns {
			values, err := c.encodeAll(len(t.entities), s.refs)
			if err != nil {
				return err
			}
			encoded.Columns = append(encoded.Columns, values)
		}
		s.contents.Tables = append(s.contents.Tables, encoded)
	}
	s.tables = nil
	return nil
}

func (c column) encodeAll(count int, refs *writeRefs) (values file.Column, err error) {
	size := int(c.typ.Size())
	if c.raw() {
		return file.Column{Type: c.index, Width: uint32(size), Data: c.memory}, nil
	}
	values = file.Column{Type: c.index, Data: make([]byte, 0, count+len(c.memory))}
	aligned := reflect.New(c.typ).UnsafePointer()
	var encoded []byte
	for row := 0; row < count && err == nil; row++ {
		copy(c.Codec.Memory(aligned, 1), c.memory[row*size:])
		encoded, err = c.encode(encoded[:0], aligned, refs)
		values.Add(encoded)
	}
	return values, err
}

// encodeTies merges those of present and absent players.
func (s *Snapshot) encodeTies() (err error) {
	var places dense.Table[int32] // by entity id: 1 + its place in kept
	for i := range s.kept {
		*places.Put(s.kept[i].entity.ID()) = int32(i + 1)
		s.kept[i].ties.unshare()
	}
	s.kept = slices.Grow(s.kept, min(len(s.live), s.contents.Count()))
	for _, live := range s.live {
		identity, place := s.playerNames.Get(uint32(live.player)), places.Put(live.entity.ID())
		if identity == "" && !live.owner && !live.pawn { // those two displace an absent player's
			continue
		}
		if *place == 0 {
			s.kept = append(s.kept, keptTies{entity: live.entity})
			*place = int32(len(s.kept))
		}
		s.kept[*place-1].ties.add(identity, live.tie)
	}
	store := file.Store{Column: file.Column{Type: s.savedTypes.ties.index}}
	var encoded []byte
	for i := 0; i < len(s.kept) && err == nil; i++ {
		if kept := &s.kept[i]; !kept.ties.isEmpty() {
			kept.ties.sort()
			encoded, err = s.savedTypes.ties.encode(encoded[:0], codec.Pointer(&kept.ties), s.refs)
			store.Entities = append(roomFor(store.Entities, 1), idOf(kept.entity))
			store.Column.Data = roomFor(store.Column.Data, binary.MaxVarintLen32+len(encoded))
			store.Column.Add(encoded)
		}
	}
	if len(store.Entities) > 0 {
		s.contents.Stores = append(s.contents.Stores, store)
	}
	return err
}

// describe keeps a character's save small: it only names the types that have no values.
func (s *Snapshot) describe() {
	full, catalog := s.savedTypes.catalog, slices.Clone(s.savedTypes.catalog)
	for i := range catalog {
		catalog[i].Description = nil
	}
	for _, t := range s.contents.Tables {
		for _, c := range t.Columns {
			catalog[c.Type] = full[c.Type]
		}
	}
	for _, store := range s.contents.Stores {
		catalog[store.Column.Type] = full[store.Column.Type]
	}
	s.contents.Catalog = catalog
}

// writeRefs gives an entity its own bits as its id, and notes the players, prefabs and fresh layers that values name.
type writeRefs struct {
	players map[ecs.PlayerID]bool
	prefabs map[ecs.PrefabID]bool
	layers  map[spatial.Layer]bool
}

func newWriteRefs() *writeRefs {
	return &writeRefs{map[ecs.PlayerID]bool{}, map[ecs.PrefabID]bool{}, map[spatial.Layer]bool{}}
}

func idsOf(entities []ecs.Entity) []uint64 {
	ids := make([]uint64, len(entities))
	for i, e := range entities {
		ids[i] = idOf(e)
	}
	return ids
}

func idOf(e ecs.Entity) uint64 { return uint64(e.Generation())<<32 | uint64(e.ID()) }

func (*writeRefs) RefID(e ecs.Entity) uint64   { return idOf(e) }
func (*writeRefs) RefEntity(uint64) ecs.Entity { return ecs.Entity{} }

func (r *writeRefs) Local(typ reflect.Type, value codec.Pointer) {
	switch typ {
	case playerType:
		r.players[*(*ecs.PlayerID)(value)] = true
	case prefabType:
		r.prefabs[*(*ecs.PrefabID)(value)] = true
	case layerType:
		r.noteLayer(*(*spatial.Layer)(value))
	}
}

func (r *writeRefs) noteLayer(layer spatial.Layer) {
	if layer >= engine.FirstFreshLayer {
		r.layers[layer] = true
	}
}
