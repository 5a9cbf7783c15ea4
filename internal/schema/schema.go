// Package schema is the registry of a game's types: it numbers them, and describes them for the other side.
package schema

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"

	"github.com/sightline/sightline/internal/codec"
)

// The limits of a schema.
const (
	// MaxPublic is the most plain components for Everyone.
	MaxPublic = 128
	// MaxPersonal is the most other replicated types: private ones, stored ones, and those with their own functions.
	MaxPersonal = 64
	// MaxTotalFields keeps an entity that has every plain component inside one frame.
	MaxTotalFields = 6000
	// MaxPrefabs is the most named prefabs.
	MaxPrefabs = 4096
)

// Message is a type of event, command or input.
type Message struct {
	Identity
	Index int
	Codec *codec.Codec
	// Unreliable is for events, and Relayed for inputs.
	Unreliable, Relayed bool
}

// Messages are the types of one kind, by Index.
type Messages []*Message

// Find returns nil for a type that is not registered.
func (list Messages) Find(typ reflect.Type) *Message {
	for _, m := range list {
		if m.Codec.Type == typ {
			return m
		}
	}
	return nil
}

// Draft collects what a game registers.
type Draft struct {
	Transform                Transform
	Events, Commands, Inputs Messages
	Prefabs                  []string
	Storage                  Storage
	columns                  []Column
	errs                     []error
}

// Fail keeps an error for Compile to return.
func (d *Draft) Fail(err error) { d.errs = append(d.errs, err) }

// AddColumn registers a component or a stored value.
func (d *Draft) AddColumn(typ reflect.Type, stored bool, options ...Option) {
	c := Column{Identity: newIdentity(typ, len(d.columns)), Stored: stored, Predicted: true}
	if d.Has(typ) {
		d.Fail(fmt.Errorf("%s is registered twice", c.Name))
		return
	}
	for _, option := range options {
		if option == nil {
			d.Fail(fmt.Errorf("%s was given a nil option", c.Name))
		} else {
			d.Fail(option.apply(&c))
		}
	}
	d.columns = append(d.columns, c)
}

// Has reports whether typ is a column already.
func (d *Draft) Has(typ reflect.Type) bool {
	return slices.ContainsFunc(d.columns, func(c Column) bool { return c.Type == typ })
}

// AddMessage registers typ in one of the draft's lists.
func (d *Draft) AddMessage(list *Messages, typ reflect.Type, m Message) {
	var err error
	m.Identity = newIdentity(typ, len(*list))
	m.Codec, err = codec.New(typ, nil)
	if err == nil && list.Find(typ) != nil {
		err = fmt.Errorf("%s is registered twice", m.Name)
	}
	d.Fail(err)
	*list = append(*list, &m)
}

// Schema is what server and client agree on. Its types are sorted by name, so the order of registration is free.
type Schema struct {
	// Columns is Public, then Personal. Types for the Server audience are in none of the three.
	Columns, Public, Personal []*Column
	// Referring are the plain columns that hold entity references.
	Referring []*Column
	// Position is Public[0]. Its first Axes fields are the two along the ground, and the height if there is one.
	Position *Column
	Axes     int
	Owner    *Column
	// Prefab is nil unless that component is sent.
	Prefab *Column

	Events, Commands, Inputs Messages
	Prefabs                  []string
	Storage                  Storage
	// HasFunctions is set if encoding may call the game's code.
	HasFunctions bool
	byType       map[reflect.Type]*Column
}

// Column returns nil for a type that is not registered.
func (s *Schema) Column(typ reflect.Type) *Column { return s.byType[typ] }

// Registered lists every column by name, those for the Server audience too.
func (s *Schema) Registered() []*Column {
	return slices.SortedFunc(maps.Values(s.byType), func(a, b *Column) int {
		return cmp.Or(cmp.Compare(a.Name, b.Name), cmp.Compare(a.Type.PkgPath(), b.Type.PkgPath()))
	})
}

// GuardFunctions hands each panic in a game's own write or read function to onPanic.
func (s *Schema) GuardFunctions(onPanic func(value any)) {
	for _, column := range s.Columns {
		if column.Codec != nil {
			column.Codec.OnPanic = onPanic
		}
	}
}

// Place reads the axes of a position.
func (s *Schema) Place(position codec.Pointer) (x, y, height float64) {
	axes := s.Position.Plan.Fields[:s.Axes]
	if len(axes) > 2 {
		height = axes[2].Float(position)
	}
	return axes[0].Float(position), axes[1].Float(position), height
}

// Compile leaves the draft as it is. It adds the built-in components that the draft does not have.
func (d Draft) Compile(owner, prefab reflect.Type) (*Schema, error) {
	d.columns, d.errs = slices.Clone(d.columns), slices.Clone(d.errs)
	for _, typ := range []reflect.Type{d.Transform.Type, owner, prefab} {
		if !d.Has(typ) && (typ != prefab || len(d.Prefabs) > 0) {
			d.AddColumn(typ, false)
		}
	}
	s := &Schema{byType: map[reflect.Type]*Column{}, Axes: len(d.Transform.Axes)}
	for i := range d.columns {
		c := &d.columns[i]
		d.Fail(c.compile())
		d.Fail(c.checkBuiltIn(owner, prefab))
		s.byType[c.Type], c.Predicted = c, c.Predicted && c.Type != owner && d.Inputs.Find(c.Type) == nil
	}
	if err := errors.Join(d.errs...); err != nil {
		return nil, err
	}
	s.Position, s.Owner = s.byType[d.Transform.Type], s.byType[owner]
	if c := s.byType[prefab]; c != nil && c.Audience != Server {
		s.Prefab = c
	}
	s.Events, s.Commands, s.Inputs = d.Events.clone(), d.Commands.clone(), d.Inputs.clone()
	s.Prefabs, s.Storage = slices.Clone(d.Prefabs), d.Storage.clone()
	err := errors.Join(s.checkStorage(), s.Position.leadWith(d.Transform), s.number(d.columns), s.Events.number(), s.Commands.number(), s.Inputs.number())
	if err != nil {
		return nil, err
	}
	return s, nil
}

func (list Messages) clone() (copies Messages) {
	for _, m := range list {
		copies = append(copies, new(*m))
	}
	return copies
}

// number sorts the list, and gives out its indexes.
func (list Messages) number() error {
	var ids []*Identity
	for _, m := range list {
		ids = append(ids, &m.Identity)
	}
	err := qualify(ids)
	slices.SortFunc(list, func(a, b *Message) int { return a.compare(&b.Identity) })
	for i, m := range list {
		m.Index = i
	}
	return err
}

func (s *Schema) number(columns []Column) error {
	var sent []*Identity
	for i := range columns {
		c := &columns[i]
		if c.Audience == Server {
			continue
		}
		sent = append(sent, &c.Identity)
		switch {
		case c == s.Position:
		case c.public():
			s.Public = append(s.Public, c)
		default:
			s.Personal = append(s.Personal, c)
		}
	}
	if err := qualify(sent); err != nil {
		return err
	}
	byName := func(a, b *Column) int { return a.compare(&b.Identity) }
	slices.SortStableFunc(s.Public, byName)
	slices.SortStableFunc(s.Personal, byName)
	s.Public = slices.Insert(s.Public, 0, s.Position)
	s.Columns = slices.Concat(s.Public, s.Personal)
	fields := 0
	for i, c := range s.Columns {
		c.Index = i
		if i >= len(s.Public) {
			c.Bit = 1 << (i - len(s.Public))
		}
		s.HasFunctions = s.HasFunctions || c.functions != nil
		if c.Plan != nil {
			fields += len(c.Plan.Fields) + len(c.Plan.Refs)
			if len(c.Plan.Refs) > 0 {
				s.Referring = append(s.Referring, c)
			}
		}
	}
	return errors.Join(
		atMost(len(s.Public), MaxPublic, "plain components for Everyone"),
		atMost(len(s.Personal), MaxPersonal, "private, stored and custom-written types"),
		atMost(fields, MaxTotalFields, "fields in its plain components"),
		atMost(len(s.Prefabs), MaxPrefabs, "prefabs"))
}

func atMost(count, limit int, what string) error {
	if count > limit {
		return fmt.Errorf("the schema has %d %s, past the limit of %d", count, what, limit)
	}
	return nil
}

// CheckPrefab refuses an id that the schema did not give out.
func (s *Schema) CheckPrefab(id int) error {
	if id == 0 || id > len(s.Prefabs) {
		return fmt.Errorf("there is no prefab %d: get one from Schema.Prefab, before making the server or client", id)
	}
	return nil
}
