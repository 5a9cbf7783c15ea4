package save

import (
	"errors"
	"fmt"
	"reflect"
	"slices"

	"github.com/sightline/sightline/ecs"
	"github.com/sightline/sightline/internal/codec"
	"github.com/sightline/sightline/internal/codec/stored"
	"github.com/sightline/sightline/internal/schema"
	"github.com/sightline/sightline/spatial"
	"github.com/sightline/sightline/systems/visibility"
)

// The ids that mean something only to the server that gave them out.
var (
	playerType = reflect.TypeFor[ecs.PlayerID]()
	prefabType = reflect.TypeFor[ecs.PrefabID]()
	wallType   = reflect.TypeFor[spatial.WallID]()
	layerType  = reflect.TypeFor[spatial.Layer]()
	revealType = reflect.TypeFor[visibility.Handle]()
)

// ownTypes are the library's that a save holds. Their names are stored, and stay the same wherever the types move.
var ownTypes = []struct {
	name string
	typ  reflect.Type
}{
	{"Ties", reflect.TypeFor[Ties]()}, {"Position", reflect.TypeFor[ecs.Position]()}, {"Parent", reflect.TypeFor[ecs.Parent]()},
	{"Piece", reflect.TypeFor[ecs.Piece]()}, {"Sight", reflect.TypeFor[ecs.Sight]()}, {"Scope", reflect.TypeFor[ecs.Scope]()},
	{"Size", reflect.TypeFor[ecs.Size]()}, {"Layer", reflect.TypeFor[ecs.Layer]()}, {"Remembered", reflect.TypeFor[ecs.Remembered]()},
	{"Priority", reflect.TypeFor[ecs.Priority]()}, {"Prefab", reflect.TypeFor[ecs.Prefab]()},
}

// sessionTypes end with a player's session, or are saved in another form.
var sessionTypes = []reflect.Type{
	reflect.TypeFor[ecs.Owner](), reflect.TypeFor[ecs.Pawn](), reflect.TypeFor[ecs.SpawnKey](),
	reflect.TypeFor[ecs.Acquisition](), reflect.TypeFor[ecs.Replicated](),
}

// A savedType is one whose values a save holds.
type savedType struct {
	*stored.Type
	index uint32
	typ   reflect.Type
	// A type that is not registered may be both a component and a stored value.
	component, value bool
	// functions are the game's own, for a type that holds what only they can write.
	functions *codec.Codec
}

// types are those of one game. They never change, so any goroutine may read them.
type types struct {
	list    []*savedType
	stored  []*stored.Type
	catalog stored.Catalog
	// byType has nil for a type that is left out on purpose.
	byType map[reflect.Type]*savedType
	ties   *savedType
}

func newTypes(s *schema.Schema) (ts *types, err error) {
	ts = &types{byType: map[reflect.Type]*savedType{}}
	for _, own := range ownTypes {
		// A visibility setting that went missing would show what it hid.
		if slices.Contains(s.Storage.Transient, own.typ) {
			return nil, fmt.Errorf("%s is the library's own component, which a save cannot leave out", own.name)
		}
		t := ts.add(s, own.typ)
		t.Name, t.Package = "sightline."+own.name, ""
	}
	ts.ties = ts.list[0]
	ts.ties.component, ts.ties.value = false, true
	for _, typ := range slices.Concat(sessionTypes, s.Storage.Transient) {
		ts.byType[typ] = nil
	}
	for _, input := range s.Inputs {
		if input.Relayed {
			ts.byType[input.Type] = nil
		}
	}
	for _, column := range s.Registered() {
		ts.addUnlessKnown(s, column.Type)
	}
	for _, persistent := range s.Storage.Persistent {
		if t := ts.addUnlessKnown(s, persistent.Type); t != nil {
			t.component, t.value = codec.CheckPlain(t.typ) == nil, true
		}
	}
	ts.catalog, err = stored.NewCatalog(ts.stored)
	return ts, err
}

func (ts *types) addUnlessKnown(s *schema.Schema, typ reflect.Type) *savedType {
	if _, known := ts.byType[typ]; known {
		return nil
	}
	return ts.add(s, typ)
}

func (ts *types) add(s *schema.Schema, typ reflect.Type) *savedType {
	t := &savedType{
		Type:  stored.NewType(typ, s.History(typ), playerType, prefabType, wallType, layerType, revealType),
		index: uint32(len(ts.list)), typ: typ, component: true,
	}
	if column := s.Column(typ); column != nil && column.Stored {
		t.component, t.value = false, true
		if column.HasFunctions() && t.Codec.Opaque() {
			t.Codec, t.functions = nil, column.Codec
		}
	}
	ts.list, ts.stored, ts.byType[typ] = append(ts.list, t), append(ts.stored, t.Type), t
	return t
}

// find returns nil for a type that is left out on purpose, and fails for one that would be left out by mistake.
func (ts *types) find(typ reflect.Type, asValue bool) (*savedType, error) {
	t, known := ts.byType[typ]
	switch {
	case !known:
		return nil, fmt.Errorf("%w: the schema does not have %v, so give it to Persist, or to Transient to leave it out", stored.ErrDropped, typ)
	case t != nil && asValue && !t.value:
		return nil, fmt.Errorf("%w: %v is saved as a component, and is in a store", stored.ErrDropped, typ)
	case t != nil && !asValue && !t.component:
		return nil, fmt.Errorf("%w: %v is saved as a stored value, and is a component", stored.ErrDropped, typ)
	}
	return t, nil
}

func (t *savedType) encode(to []byte, value codec.Pointer, refs codec.Refs) ([]byte, error) {
	if t.functions == nil {
		encoded, err := t.Codec.Append(to, value, refs)
		if errors.Is(err, codec.ErrSameKeys) {
			err = fmt.Errorf("%w: %w", stored.ErrDropped, err)
		}
		return encoded, err
	}
	var encoded codec.Encoded
	_, err := t.functions.Encode(&encoded, value, codec.MaxValueSize)
	return append(to, encoded.Bytes...), err
}

func (t *savedType) decode(value codec.Pointer, data []byte, refs codec.Refs) error {
	if t.functions == nil {
		return t.Codec.Read(value, data, refs)
	}
	return t.functions.Decode(value, data, nil)
}

func (t *savedType) raw() bool { return t.functions == nil && t.Codec.Raw() }
