package scenes

import (
	"errors"
	"fmt"
	"reflect"
	"unsafe"

	arche "github.com/mlange-42/arche/ecs"

	"github.com/sightline/sightline/ecs"
	"github.com/sightline/sightline/internal/codec"
	"github.com/sightline/sightline/internal/dense"
	"github.com/sightline/sightline/internal/layout"
)

// types is what a scene knows of the game's types.
type types struct {
	// Every Get comes this way, so the key is the low half of the type's address: a Go map took half of its time.
	byAddress dense.Table[*typeInfo]
	// components counts those of the world's component types that have been looked at.
	components int
	referring  []*typeInfo // those of them that hold entities
	verdicts   map[layout.Archetype]error
	query      arche.Query // here, since it would otherwise be allocated in each tick
}

type typeInfo struct {
	address     unsafe.Pointer
	next        *typeInfo // with the same key
	id          ecs.ID
	isComponent bool
	notPlain    error
	size        uintptr
	// references are the offsets of the entities in its own memory. mayRefer counts what it points to as well.
	references []uintptr
	mayRefer   bool
	values     *Values // nil until it has a store
}

func (t *types) typeOf(typ reflect.Type) *typeInfo {
	address := reflect.ValueOf(typ).UnsafePointer()
	key := uint32(uintptr(address)) | 1 // no key is 0
	for info := t.byAddress.Get(key); info != nil; info = info.next {
		if info.address == address {
			return info
		}
	}
	first := t.byAddress.Put(key)
	*first = &typeInfo{
		address: address, next: *first, notPlain: codec.CheckPlain(typ),
		size: typ.Size(), references: referenceOffsets(typ), mayRefer: mayRefer(typ, map[reflect.Type]bool{}),
	}
	return *first
}

// LookUp finds a component's id without registering it, which arche forbids in a locked world.
func (s *Scene) LookUp(typ reflect.Type) (ecs.ID, bool) {
	info := s.typeOf(typ)
	if !info.isComponent {
		s.learnComponents()
	}
	return info.id, info.isComponent
}

// learnComponents looks at the component types that the world has gained.
func (s *Scene) learnComponents() {
	for ; s.components < arche.MaskTotalBits; s.components++ {
		next, registered := arche.ComponentInfo(s.World, layout.NthComponent(s.components))
		if !registered {
			break
		}
		found := s.typeOf(next.Type)
		found.id, found.isComponent = next.ID, true
		if len(found.references) > 0 {
			s.referring = append(s.referring, found)
		}
	}
}

// CheckComponents fails while a replicated entity has a component that holds a pointer, registered or not, or
// one that is sent only from its store.
func (s *Scene) CheckComponents() (err error) {
	s.query = s.World.Query(&s.replicated)
	for more := s.query.Next(); more; {
		archetype, entities := layout.Table(&s.query)
		verdict, known := s.verdicts[archetype]
		if !known {
			for _, id := range s.query.Ids() {
				info, _ := arche.ComponentInfo(s.World, id)
				verdict = errors.Join(verdict, s.checkComponent(info.Type))
			}
			s.verdicts[archetype] = verdict
		}
		if verdict != nil {
			err = &ecs.EntityError{Entity: entities[0], Err: verdict}
		}
		more = s.query.Step(len(entities))
	}
	return err
}

func (s *Scene) checkComponent(typ reflect.Type) error {
	info := s.typeOf(typ)
	if info.notPlain == nil && info.values != nil && info.values.fits != nil {
		return fmt.Errorf("%v was given to ReplicateStored, so as a component it is not sent: set it through StoreOf", typ)
	}
	return info.notPlain
}
