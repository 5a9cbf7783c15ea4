// Package erased is the root package's generic functions for a caller that has its types only at run time, as the
// bindings for other languages do. The root package fills it in, since it cannot be imported here.
package erased

import (
	"reflect"

	arche "github.com/mlange-42/arche/ecs"

	"github.com/sightline/sightline/internal/codec"
	"github.com/sightline/sightline/internal/schema"
)

// Client takes and gives pointers to values of the type that is named, which must be registered for that use.
type Client interface {
	// Listed reports whether All would visit an entity.
	Listed(e arche.Entity) bool
	Drawn(typ reflect.Type, e arche.Entity, value codec.Pointer) bool
	// AllDrawn returns the first of values that lie one after another.
	AllDrawn(typ reflect.Type) (entities []arche.Entity, first codec.Pointer)
	Stored(typ reflect.Type, e arche.Entity) codec.Pointer
	Store(typ reflect.Type, e arche.Entity, value codec.Pointer)
	OnChanged(typ reflect.Type, callback func(arche.Entity))
	OnCleared(typ reflect.Type, callback func(arche.Entity))
	OnEvent(typ reflect.Type, handle func(event codec.Pointer))
	Send(typ reflect.Type, command codec.Pointer) error
	ProvideInput(typ reflect.Type, provide func(e arche.Entity, input codec.Pointer) bool)
}

var (
	// ClientOf is given a *sightline.Client.
	ClientOf func(client any) Client
	// Compile is given a *sightline.Schema.
	Compile func(draft any) (*schema.Schema, error)
)
