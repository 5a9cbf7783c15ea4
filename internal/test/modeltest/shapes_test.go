package modeltest

import (
	"fmt"
	"reflect"
	"unsafe"

	arche "github.com/mlange-42/arche/ecs"

	"github.com/sightline/sightline"
	"github.com/sightline/sightline/internal/schema"
	"github.com/sightline/sightline/systems/audience"
)

// shape is a component type that is made at random for one game.
type shape struct {
	typ     reflect.Type
	fields  []field
	scratch reflect.Value
	ids     map[*sightline.World]sightline.ID
}

type namedField struct {
	name string
	field
}

func newShape(typ reflect.Type, fields []field) *shape {
	return &shape{typ, fields, reflect.New(typ).Elem(), map[*sightline.World]sightline.ID{}}
}

// shuffled makes a struct of the fields, in any order.
func (d designer) shuffled(named []namedField) *shape {
	var members []reflect.StructField
	var fields []field
	for _, i := range d.Perm(len(named)) {
		member := reflect.StructField{Name: named[i].name, Type: named[i].typ}
		if named[i].tag != "" {
			member.Tag = reflect.StructTag(fmt.Sprintf("sightline:%q", named[i].tag))
		}
		members, fields = append(members, member), append(fields, named[i].field)
	}
	return newShape(reflect.StructOf(members), fields)
}

func (d designer) fields(prefix string, most int) (named []namedField) {
	for i := range 1 + d.IntN(most) {
		named = append(named, namedField{fmt.Sprint(prefix, i), d.field()})
	}
	return named
}

// id must first be called for a world outside any query.
func (s *shape) id(world *sightline.World) sightline.ID {
	id, known := s.ids[world]
	if !known {
		id = arche.TypeID(world, s.typ)
		s.ids[world] = id
	}
	return id
}

func (s *shape) build(to reflect.Value, n int64) {
	for i, f := range s.fields {
		f.set(to.Field(i), n)
	}
}

// bytes is nil if the entity does not have the component.
func (s *shape) bytes(world *sightline.World, e entity) []byte {
	if at := world.Get(e, s.id(world)); at != nil {
		return unsafe.Slice((*byte)(at), s.typ.Size())
	}
	return nil
}

func (s *shape) valueOf(bytes []byte) reflect.Value {
	return reflect.NewAt(s.typ, unsafe.Pointer(&bytes[0])).Elem()
}

// agrees reports whether a client may hold these bytes where the server has what n builds.
func (s *shape) agrees(bytes []byte, n int64) bool {
	s.build(s.scratch, n)
	got := s.valueOf(bytes)
	for i, f := range s.fields {
		if !f.agrees(s.scratch.Field(i), got.Field(i)) {
			return false
		}
	}
	return true
}

func (s *shape) describe(bytes []byte, n int64) string {
	s.build(s.scratch, n)
	return fmt.Sprintf("%+v, where the server has %+v, of %v", s.valueOf(bytes), s.scratch, s.typ)
}

// draftOf reaches behind a schema, whose generic functions cannot take a type that is made at run time.
func draftOf(s *sightline.Schema) *schema.Draft {
	draft := reflect.ValueOf(s).Elem().FieldByName("draft")
	return reflect.NewAt(draft.Type(), draft.Addr().UnsafePointer()).Interface().(*schema.Draft)
}

func (s *shape) kind(name string, to audience.Audience) kind {
	return kind{
		name: name, audience: to, shape: s,
		register: func(schema *sightline.Schema) { draftOf(schema).AddColumn(s.typ, false, to) },
		write: func(server *sightline.Server, e entity, value int64, _ entity) {
			if s.bytes(server.World, e) == nil {
				server.World.Add(e, s.id(server.World))
			}
			s.build(s.valueOf(s.bytes(server.World, e)), value)
		},
		remove: func(server *sightline.Server, e entity) {
			if s.bytes(server.World, e) != nil {
				server.World.Remove(e, s.id(server.World))
			}
		},
	}
}
