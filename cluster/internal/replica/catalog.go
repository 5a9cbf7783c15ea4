package replica

import (
	"cmp"
	"iter"
	"reflect"
	"slices"

	"github.com/sightline/sightline/cluster/internal/letter"
	"github.com/sightline/sightline/internal/codec"
	"github.com/sightline/sightline/internal/codec/stored"
)

// Format reads records, whether this build wrote them or another. Once it has its catalog, any goroutine may use it.
type Format struct {
	*kinds
	// Catalog is the bytes of the catalog in described.
	Catalog []byte
	// Mirrored describes the catalog's types as gateways are sent them.
	Mirrored  stored.Catalog
	described described
	founding  *founding
}

// A catalog says what the bytes and numbers in a checkpoint and its log mean, so that they outlive the schema that wrote
// them. It is stored, field by field.
type catalog struct {
	Types stored.Catalog
	// Kinds are by their numbers in records, Prefabs by their ids from 1, and Events by their indexes.
	Kinds   []storedKind
	Prefabs []string
	Events  stored.Catalog
	// Tells are the types of the messages between entities, and TellNames what letters call them.
	Tells     stored.Catalog
	TellNames []string
}

type storedKind struct {
	Role role
	// Type is a place among the catalog's, unless the role is ownRole.
	Type uint32
}

// A role is what a kind of part holds. The numbers are stored.
type role uint8

const (
	// ownRole is that of the policy and the teleport, which have the same number and the same bytes in every schema.
	ownRole role = iota
	componentRole
	valueRole
	// inputRole is a relayed input, which is only good for its tick.
	inputRole
	membersRole
	twinRole
)

// described is a node's own catalog, with the types that it stands for.
type described struct {
	catalog
	types, events, tells []*stored.Type
	// mirrored are beside types, and have only the fields that gateways are sent.
	mirrored []*stored.Type
	// goTypes are beside types, and goTells beside tells.
	goTypes, goTells []reflect.Type
}

// WriteCatalog follows the game's Setup, which gives the types of its messages.
func (f *Format) WriteCatalog(tells iter.Seq[reflect.Type]) error {
	d := &f.described
	for _, k := range f.all {
		d.Kinds = append(d.Kinds, f.describeKind(k))
	}
	d.Prefabs = f.schema.Prefabs
	for _, event := range f.schema.Events {
		d.events = append(d.events, f.storedType(event.Type))
	}
	d.goTells = slices.SortedFunc(tells, func(a, b reflect.Type) int {
		return cmp.Compare(letter.TypeName(a), letter.TypeName(b))
	})
	for _, typ := range d.goTells {
		d.tells, d.TellNames = append(d.tells, f.storedType(typ)), append(d.TellNames, letter.TypeName(typ))
	}
	var errs [4]error
	d.Types, errs[0] = stored.NewCatalog(d.types)
	d.Events, errs[1] = stored.NewCatalog(d.events)
	d.Tells, errs[2] = stored.NewCatalog(d.tells)
	f.Mirrored, errs[3] = stored.NewCatalog(d.mirrored)
	f.Catalog = codec.Marshal(nil, &d.catalog, nil)
	return cmp.Or(errs[:]...)
}

// describeKind adds the kind's type to the catalog, unless it is there.
func (f *Format) describeKind(k *Kind) storedKind {
	d := &f.described
	if k.Index <= teleportKind {
		return storedKind{Role: ownRole}
	}
	if k.home == inRecord { // the members of an audience follow their type
		return storedKind{membersRole, uint32(len(d.types) - 1)}
	}
	if !slices.Contains(d.goTypes, k.typ) {
		t := f.storedType(k.typ)
		if k.ownCodec() != nil {
			t.Codec = nil
		}
		mirrored := *t
		if k.twin != nil && t.Codec != nil {
			mirrored.Codec = k.twin.codec
		}
		d.types, d.goTypes, d.mirrored = append(d.types, t), append(d.goTypes, k.typ), append(d.mirrored, &mirrored)
	}
	kind := storedKind{componentRole, uint32(slices.Index(d.goTypes, k.typ))}
	switch input := f.schema.Inputs.Find(k.typ); {
	case k.isTwin:
		kind.Role = twinRole
	case k.home == inStore:
		kind.Role = valueRole
	case input != nil && input.Relayed:
		kind.Role = inputRole
	}
	return kind
}

func (f *Format) storedType(typ reflect.Type) *stored.Type {
	t := &stored.Type{Name: codec.NameOf(typ), Package: typ.PkgPath(), Codec: codec.ExactFor(typ), History: f.schema.History(typ)}
	if slices.Contains(builtIn, typ) { // no type of a game's may be taken for one of these
		t.Name, t.Package = builtInPrefix+t.Name, ""
	}
	return t
}

const builtInPrefix = "sightline."
