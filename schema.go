package sightline

import (
	"errors"
	"fmt"
	"reflect"
	"slices"

	"github.com/sightline/sightline/internal/codec"
	"github.com/sightline/sightline/internal/schema"
)

// Schema lists the types that a server and its clients exchange. Both sides must build the same one. Mistakes in it are
// returned by [NewServer] and [NewClient]. Those take a copy, so register every type first. Any number of them may share
// one schema.
type Schema struct{ draft schema.Draft }

// SchemaOption is given to [NewSchema].
type SchemaOption func(*Schema)

// NewSchema makes a schema that replicates positions and owners.
func NewSchema(options ...SchemaOption) *Schema {
	s := &Schema{}
	for _, option := range append([]SchemaOption{Transform[Position]("X", "Y", "Z")}, options...) {
		if option == nil {
			s.draft.Fail(errors.New("NewSchema was given a nil option"))
		} else {
			option(s)
		}
	}
	return s
}

// Precision quantizes the position that is sent to steps of this size. Without it, positions are exact and take more
// bytes. Sight always uses the exact position. An axis that has its own step tag keeps that step, and if every axis has
// one, this option is refused.
func Precision(step float64) SchemaOption {
	return func(s *Schema) { s.draft.Transform.Precision = step }
}

// Transform makes the game's own component the position. It takes the paths of its float fields: the two along the
// ground, then the one that points up, or "" if there is none. With Y up, that is Transform[T]("Pos.X", "Pos.Z", "Pos.Y").
func Transform[T any](ground1, ground2, up string) SchemaOption {
	return func(s *Schema) {
		s.draft.Transform.Type, s.draft.Transform.Axes = reflect.TypeFor[T](), []string{ground1, ground2}
		if up != "" {
			s.draft.Transform.Axes = append(s.draft.Transform.Axes, up)
		}
	}
}

// ReplicateOption is an audience from package audience, [Manual], [Unpredicted], [Compensated], or the result of [Functions].
type ReplicateOption = schema.Option

var (
	// Manual is the option with which a type is not compared for changes. It is sent when it is added, and after
	// [MarkChanged]. Setting or editing a stored value marks it.
	Manual ReplicateOption = schema.Manual
	// Unpredicted is the option for a type that only the server's systems change, such as health. On an entity that a
	// client predicts, it takes the server's value as soon as that comes, and causes no rollback.
	Unpredicted ReplicateOption = schema.Unpredicted
	// Compensated is the option for a component that [Seen] is asked about. The position needs none. The component
	// must go to everyone, hold no entity, and have no [Functions].
	Compensated ReplicateOption = schema.Compensated
)

// Functions is the option with which the game serializes a type itself. write appends value to a buffer: all of it if base
// is nil, and otherwise a delta from base. read starts from the zero value if full is true, and otherwise from that same
// base. The functions alone decide what is sent, so a type with tags is refused.
func Functions[T any](write func(to []byte, value, base *T) []byte, read func(from []byte, value *T, full bool) error) ReplicateOption {
	return schema.Functions{Functions: codec.NewFunctions(write, read)}
}

// Replicate registers an arche component to be sent. It may hold numbers, bools, entities, arrays and nested structs. By
// default it goes to everyone who receives the entity, and an audience among the options narrows that.
//
// A tag such as `sightline:"min=0,max=100,step=0.5"` quantizes a field, and `sightline:"-"` leaves it out. Rotations take
// `sightline:"quaternion,precision=0.3"` or `sightline:"angle=degrees,precision=1"`. A tag that cannot apply is refused.
//
// [Owner] is sent to everyone unless you register it: Replicate[Owner](schema, audience.Owner) keeps it secret.
func Replicate[T any](s *Schema, options ...ReplicateOption) {
	s.draft.AddColumn(reflect.TypeFor[T](), false, options...)
}

// ReplicateStored registers a type kept in [StoreOf], which may also hold slices, strings, maps and pointers.
// A tag such as `sightline:"maxlen=32"` limits a length.
func ReplicateStored[T any](s *Schema, options ...ReplicateOption) {
	s.draft.AddColumn(reflect.TypeFor[T](), true, options...)
}

// Prefab names a kind of object that clients can predict. Both sides must name theirs in the same order.
func (s *Schema) Prefab(name string) PrefabID {
	if !slices.Contains(s.draft.Prefabs, name) {
		s.draft.Prefabs = append(s.draft.Prefabs, name)
	}
	return PrefabID(1 + slices.Index(s.draft.Prefabs, name))
}

func (s *Schema) compile() (*schema.Schema, error) {
	if s == nil || s.draft.Transform.Type == nil {
		return nil, errors.New("sightline: the schema must come from NewSchema")
	}
	compiled, err := s.draft.Compile(reflect.TypeFor[Owner](), reflect.TypeFor[Prefab]())
	if err != nil {
		return nil, fmt.Errorf("sightline: schema: %w", err)
	}
	return compiled, nil
}

func unregistered[T any](function string) error {
	if typ := reflect.TypeFor[T](); typ.Kind() == reflect.Pointer {
		return codec.CheckPlain(typ)
	}
	return fmt.Errorf("%v is not in the schema: register it with %s, before making the server or client", reflect.TypeFor[T](), function)
}
