// Package replica is a node's share of a cluster's entities: each as a record of bytes, and as an entity in the world
// of the node's server. A worker reads records from the entities that it simulates, and both workers and gateways
// write the records that others send into theirs.
package replica

import (
	"fmt"
	"reflect"
	"slices"

	arche "github.com/mlange-42/arche/ecs"

	"github.com/sightline/sightline/ecs"
	"github.com/sightline/sightline/internal/codec"
	"github.com/sightline/sightline/internal/scenes"
	"github.com/sightline/sightline/internal/schema"
)

// A Kind is one sort of part that a record can have. All nodes number them alike.
type Kind struct {
	Index uint16
	Name  string
	home  home
	goes  reach
	// bit is that of a private column, which a gateway gets only if one of its players could.
	bit    uint64
	column *schema.Column

	typ       reflect.Type
	codec     *codec.Exact
	component ecs.ID
	values    *scenes.Values
	// twin is what gateways get in its place: the value without the fields that are tagged to stay on the servers, and if it is
	// Manual, as it was last marked.
	twin   *Kind
	isTwin bool
	// volatile is set for state that only checkpoints need store.
	volatile bool
}

// home is where a part's value lives on a node.
type home uint8

const (
	inArche home = iota
	inStore
	inRecord
)

// reach is where a part goes.
type reach uint8

const (
	toGateways reach = 1 << iota
	toGhosts
	withAuthority // in handovers and checkpoints

	toWorkers  = toGhosts | withAuthority
	everywhere = toWorkers | toGateways
)

// The first kinds. The library's other components follow, then the schema's by name, then those that are only carried.
const (
	policyKind = iota
	teleportKind
	parentKind
	pieceKind
	ownerKind
	pawnKind
	sightKind
	scopeKind
	keyKind
	sizeKind
	// addressingKinds counts those on which it depends who needs an object.
	addressingKinds
)

var builtIn = []reflect.Type{
	reflect.TypeFor[ecs.Parent](), reflect.TypeFor[ecs.Piece](), reflect.TypeFor[ecs.Owner](), reflect.TypeFor[ecs.Pawn](),
	reflect.TypeFor[ecs.Sight](), reflect.TypeFor[ecs.Scope](), reflect.TypeFor[ecs.SpawnKey](), reflect.TypeFor[ecs.Size](),
	reflect.TypeFor[ecs.Layer](), reflect.TypeFor[ecs.Remembered](), reflect.TypeFor[ecs.Priority](), reflect.TypeFor[ecs.Prefab](),
}

// kinds are all those of one game.
type kinds struct {
	// Description is what two nodes must agree on to read each other's records.
	Description []schema.Entry

	schema      *schema.Schema
	all         []*Kind
	byComponent map[ecs.ID]*Kind
	members     map[*schema.Column]*Kind
	// private are those with a bit, apart from member lists and twins. carried go nowhere but with the authority.
	private, carried, stored, twinned []*Kind
	position                          *Kind
	// local are the types that may be left behind.
	local map[reflect.Type]bool
}

func (ks *kinds) initKinds(scene *scenes.Scene, compiled *schema.Schema, carried, local []reflect.Type) error {
	ks.schema = compiled
	ks.byComponent, ks.members = map[ecs.ID]*Kind{}, map[*schema.Column]*Kind{}
	ks.local = map[reflect.Type]bool{reflect.TypeFor[ecs.Replicated](): true, reflect.TypeFor[ecs.Ghost](): true}
	ks.add(Kind{Name: "policy", home: inRecord, goes: everywhere})
	ks.add(Kind{Name: "teleport", home: inRecord, goes: everywhere})
	for _, typ := range builtIn {
		ks.add(Kind{Name: typ.Name(), typ: typ, goes: everywhere})
	}
	for _, column := range ks.schema.Registered() {
		if !slices.Contains(builtIn, column.Type) {
			ks.addColumn(column)
		}
	}
	for _, typ := range slices.Concat(carried, local) {
		if ks.schema.Column(typ) != nil || slices.Contains(builtIn, typ) {
			return fmt.Errorf("%v goes with its entity already, so it cannot be in Carry or Leave", typ)
		}
	}
	for _, typ := range carried {
		if codec.CheckPlain(typ) == nil {
			ks.carried = append(ks.carried, ks.add(Kind{Name: "carried " + typ.Name(), typ: typ, goes: withAuthority}))
		}
		ks.carried = append(ks.carried, ks.add(Kind{Name: "carried and stored " + typ.Name(), typ: typ, home: inStore, goes: withAuthority}))
	}
	for _, typ := range local {
		ks.local[typ] = true
	}
	ks.locate(scene)
	return nil
}

func (ks *kinds) addColumn(column *schema.Column) {
	k := Kind{Name: column.Name, typ: column.Type, column: column, goes: everywhere}
	if column.Stored {
		k.home = inStore
	}
	if column.Audience == schema.Server {
		k.goes = toWorkers
	} else if column.Audience != schema.Everyone {
		k.bit = column.Bit
	}
	whole := ks.add(k)
	if sent := codec.NewExact(k.typ, !column.HasFunctions()); (sent.Trimmed || column.Manual) && k.goes == everywhere {
		k.Name, k.goes, k.codec, k.isTwin = k.Name+" for gateways", toGateways, sent, true
		if column.Manual { // but only while it differs
			k.goes |= withAuthority
		}
		whole.goes, whole.twin = toWorkers, ks.add(k)
		ks.twinned = append(ks.twinned, whole)
	}
	if k.bit != 0 {
		ks.private = append(ks.private, whole)
	}
	if column.Audience == schema.Custom {
		ks.members[column] = ks.add(Kind{Name: "members of " + column.Name, home: inRecord, goes: everywhere, bit: k.bit})
	}
	if column.Stored {
		ks.stored = append(ks.stored, whole)
	} else if column == ks.schema.Position {
		ks.position = whole
	}
}

func (ks *kinds) add(kind Kind) *Kind {
	k := &kind
	k.Index, ks.all = uint16(len(ks.all)), append(ks.all, k)
	if k.codec == nil && k.home != inRecord {
		k.codec = codec.NewExact(k.typ, false)
	}
	return k
}

// locate finds where a scene keeps the values of each kind.
func (ks *kinds) locate(scene *scenes.Scene) {
	for _, k := range ks.all {
		switch k.home {
		case inStore:
			k.values = scene.Stores.Of(k.typ)
		case inArche:
			k.component = arche.TypeID(scene.World, k.typ)
			if !k.isTwin {
				ks.byComponent[k.component] = k
			}
		case inRecord:
		}
	}
}

// markVolatile takes the types that the game lists, beside the transform.
func (ks *kinds) markVolatile(types []reflect.Type) error {
	for _, typ := range types {
		if slices.Contains(builtIn, typ) || !slices.ContainsFunc(ks.all, func(k *Kind) bool { return k.typ == typ }) {
			return fmt.Errorf("%v cannot be Volatile: only the game's own types can, if they are registered or in Carry", typ)
		}
	}
	for _, k := range ks.all {
		k.volatile = k.typ == ks.position.typ || slices.Contains(types, k.typ)
	}
	return nil
}

func (k *Kind) isManual() bool { return k.column != nil && k.column.Manual }

// isColumn reports a component that a worker compares in each tick.
func (k *Kind) isColumn() bool { return k.home == inArche && k.goes&toGhosts != 0 }

func (ks *kinds) describe() (entries []schema.Entry) {
	for _, k := range ks.all {
		layout := ""
		if k.codec != nil {
			layout = k.codec.Layout()
		}
		entries = append(entries, schema.Entry{Name: k.Name, Checksum: kindChecksum(k.home, k.goes, layout)})
	}
	return entries
}

// ownCodec is set for a stored type with the game's own functions, which may hold what only those can write.
func (k *Kind) ownCodec() *codec.Codec {
	if k.home == inStore && k.column != nil && k.column.HasFunctions() {
		return k.column.Codec
	}
	return nil
}

func (k *Kind) encode(to []byte, value codec.Pointer, refs codec.Refs) ([]byte, error) {
	if own := k.ownCodec(); own != nil {
		var encoded codec.Encoded
		_, err := own.Encode(&encoded, value, codec.MaxValueSize)
		return append(to, encoded.Bytes...), err
	}
	return k.codec.Append(to, value, refs)
}

func (k *Kind) decode(value codec.Pointer, data []byte, refs codec.Refs) error {
	if own := k.ownCodec(); own != nil {
		return own.Decode(value, data, nil)
	}
	return k.codec.Read(value, data, refs)
}
