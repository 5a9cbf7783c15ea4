package scenes

import (
	"reflect"

	arche "github.com/mlange-42/arche/ecs"

	"github.com/sightline/sightline/ecs"
	"github.com/sightline/sightline/internal/codec"
	"github.com/sightline/sightline/internal/dense"
	"github.com/sightline/sightline/internal/layout"
)

// Types is what a scene knows of the game's types.
type Types struct {
	world *ecs.World
	// Every Get comes this way, so the key is the low half of the type's address: a Go map took half of its time.
	byAddress dense.Table[*typeInfo]
	// components counts those of the world's component types that have been looked at.
	components int
	referring  []*typeInfo // those of them that hold entities
}

type typeInfo struct {
	address     uintptr
	next        *typeInfo // with the same key
	id          ecs.ID
	isComponent bool
	notPlain    error
	references  *codec.References // nil if it can hold no entity
	values      *Values           // nil until it has a store
}

func (ts *Types) typeOf(typ reflect.Type) *typeInfo {
	address := uintptr(reflect.ValueOf(typ).UnsafePointer())
	key := uint32(address) | 1 // no key is 0
	for info := ts.byAddress.Get(key); info != nil; info = info.next {
		if info.address == address {
			return info
		}
	}
	first := ts.byAddress.Put(key)
	*first = &typeInfo{address: address, next: *first, notPlain: codec.CheckPlain(typ), references: codec.NewReferences(typ)}
	return *first
}

// LookUp finds a component's id without registering it, which arche forbids in a locked world.
func (ts *Types) LookUp(typ reflect.Type) (ecs.ID, bool) {
	info := ts.typeOf(typ)
	if !info.isComponent {
		ts.learnComponents()
	}
	return info.id, info.isComponent
}

// learnComponents looks at the component types that the world has gained.
func (ts *Types) learnComponents() {
	for ; ts.components < arche.MaskTotalBits; ts.components++ {
		next, registered := arche.ComponentInfo(ts.world, layout.NthComponent(ts.components))
		if !registered {
			break
		}
		found := ts.typeOf(next.Type)
		found.id, found.isComponent = next.ID, true
		if found.references != nil {
			ts.referring = append(ts.referring, found)
		}
	}
}
