// Package schema is the registry of a game's types: it numbers them, and describes them for the other side.
package schema

import (
	"cmp"
	"errors"
	"fmt"
	"hash/crc32"
	"reflect"
	"slices"
	"unsafe"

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
	Name  string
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
	columns                  []Column
	errs                     []error
}

// Fail keeps an error for Compile to return.
func (d *Draft) Fail(err error) { d.errs = append(d.errs, err) }

// AddColumn registers a component or a stored value.
func (d *Draft) AddColumn(typ reflect.Type, stored bool, options ...Option) {
	c := Column{Name: codec.NameOf(typ), Type: typ, Stored: stored, Predicted: true}
	if d.Has(typ) {
		d.Fail(fmt.Errorf("%s is registered twice", c.Name))
		return
	}
	for _, option := range options {
		d.Fail(option.apply(&c))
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
	m.Name = codec.NameOf(typ)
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
	// PlainAxes is nil unless the position is only its axes, all with one step.
	PlainAxes *Axes
	Owner     *Column

	Events, Commands, Inputs Messages
	Prefabs                  []string
	// HasFunctions is set if encoding may call the game's code.
	HasFunctions bool
	byType       map[reflect.Type]*Column
}

// Column returns nil for a type that is not registered.
func (s *Schema) Column(typ reflect.Type) *Column { return s.byType[typ] }

// GuardFunctions has guard make each call of a game's own write or read function, and report whether it returned.
func (s *Schema) GuardFunctions(guard func(code func()) (returned bool)) {
	for _, column := range s.Columns {
		if column.Codec != nil {
			column.Codec.Guard = guard
		}
	}
}

// Place reads the axes of a position.
func (s *Schema) Place(position unsafe.Pointer) (x, y, height float64) {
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
		s.byType[c.Type], c.Predicted = c, c.Predicted && c.Type != owner && d.Inputs.Find(c.Type) == nil
	}
	if err := errors.Join(d.errs...); err != nil {
		return nil, err
	}
	s.Position, s.Owner = s.byType[d.Transform.Type], s.byType[owner]
	s.Events, s.Commands, s.Inputs = d.Events.sorted(), d.Commands.sorted(), d.Inputs.sorted()
	s.Prefabs = slices.Clone(d.Prefabs)
	if err := errors.Join(s.Position.leadWith(d.Transform), s.number(d.columns)); err != nil {
		return nil, err
	}
	s.PlainAxes = newAxes(s.Position.Plan, s.Axes)
	return s, nil
}

func (list Messages) sorted() (sorted Messages) {
	for _, m := range list {
		sorted = append(sorted, new(*m))
	}
	slices.SortStableFunc(sorted, func(a, b *Message) int { return cmp.Compare(a.Name, b.Name) })
	for i, m := range sorted {
		m.Index = i
	}
	return sorted
}

func (s *Schema) number(columns []Column) error {
	for i := range columns {
		switch c := &columns[i]; {
		case c == s.Position || c.Audience == Server:
		case c.public():
			s.Public = append(s.Public, c)
		default:
			s.Personal = append(s.Personal, c)
		}
	}
	byName := func(a, b *Column) int { return cmp.Compare(a.Name, b.Name) }
	slices.SortStableFunc(s.Public, byName)
	slices.SortStableFunc(s.Personal, byName)
	s.Public = slices.Insert(s.Public, 0, s.Position)
	s.Columns = slices.Concat(s.Public, s.Personal)
	fields := 0
	for i, c := range s.Columns {
		if c.Index = i; i >= len(s.Public) {
			c.Bit = 1 << (i - len(s.Public))
		}
		s.HasFunctions = s.HasFunctions || c.functions != nil
		if c.Plan != nil {
			if fields += len(c.Plan.Fields) + len(c.Plan.Refs); len(c.Plan.Refs) > 0 {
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

// Entry is one line of a schema's description: enough for the other side to say what differs.
type Entry struct {
	Name     string
	Checksum uint32
}

// Describe lists all that the two sides must agree on, in the order that gives the wire's indexes.
func (s *Schema) Describe() (entries []Entry) {
	add := func(kind, name, layout string) {
		entries = append(entries, Entry{kind + " " + name, crc32.ChecksumIEEE([]byte(layout))})
	}
	for _, c := range s.Columns {
		add("component", c.Name, c.layout())
	}
	for i, list := range []Messages{s.Events, s.Commands, s.Inputs} {
		for _, m := range list {
			add([]string{"event", "command", "input"}[i], m.Name, fmt.Sprint(m.Unreliable, m.Relayed, m.Codec.Layout()))
		}
	}
	for _, name := range s.Prefabs {
		add("prefab", name, "")
	}
	return entries
}
