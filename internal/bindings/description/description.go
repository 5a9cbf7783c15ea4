// Package description is what a schema says of itself to the generators of bindings. It leaves out all that only the
// server may know.
package description

import (
	"reflect"
	"slices"
	"strings"

	"github.com/sightline/sightline/internal/codec"
	"github.com/sightline/sightline/internal/schema"
)

// Game is a schema as a client in another language sees it.
type Game struct {
	// Types are the registered ones. The flat interface names each by its index here.
	Types []Type
	// Shapes are those of the types, and of all inside them.
	Shapes  []Shape
	Prefabs []string
}

// Type is a registered type, with its uses.
type Type struct {
	Shape int
	Roles []Role
	// Codec is the form in which values cross the flat interface. Only the library has it.
	Codec *codec.Exact `json:"-"`
}

// Role is a use for which a type is registered.
type Role string

// The roles.
const (
	Component Role = "component"
	Stored    Role = "stored value"
	Event     Role = "event"
	Command   Role = "command"
	Input     Role = "input"
)

// Is reports whether the type has a role.
func (t *Type) Is(role Role) bool { return slices.Contains(t.Roles, role) }

// Name returns a registered type's.
func (g *Game) Name(t Type) string { return g.Shapes[t.Shape].Name }

// Of describes a schema.
func Of(compiled *schema.Schema) *Game {
	b := builder{Game: &Game{Prefabs: compiled.Prefabs}, indexes: map[reflect.Type]int{}}
	for _, column := range compiled.Columns {
		if column.Stored {
			b.addType(column.Type, Stored)
		} else {
			b.addType(column.Type, Component)
		}
	}
	b.addMessages(compiled.Events, Event)
	b.addMessages(compiled.Commands, Command)
	b.addMessages(compiled.Inputs, Input)
	b.nameShapes()
	slices.SortFunc(b.Types, func(x, y Type) int { return strings.Compare(b.Name(x), b.Name(y)) })
	return b.Game
}

type builder struct {
	*Game
	indexes map[reflect.Type]int // in Shapes
	goTypes []reflect.Type       // of Shapes
}

func (b *builder) addMessages(list schema.Messages, role Role) {
	for _, message := range list {
		b.addType(message.Type, role)
	}
}

func (b *builder) addType(typ reflect.Type, role Role) {
	if at := slices.IndexFunc(b.Types, func(t Type) bool { return t.Codec.Type() == typ }); at >= 0 {
		b.Types[at].Roles = append(b.Types[at].Roles, role)
		return
	}
	exact := codec.NewExact(typ, true)
	shape := b.addShape(typ, exact.Describe(), 0, typ.String())
	if b.Shapes[shape].Name == "" {
		b.Shapes[shape].Name = identifier(typ.String())
	}
	b.Types = append(b.Types, Type{Shape: shape, Roles: []Role{role}, Codec: exact})
}

// Marker starts the line on which a game's main prints its description, as JSON.
const Marker = "sightline schema: "
