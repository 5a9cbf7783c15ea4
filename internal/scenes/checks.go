package scenes

import (
	"bytes"
	"errors"
	"fmt"
	"reflect"
	"unsafe"

	arche "github.com/mlange-42/arche/ecs"

	"github.com/sightline/sightline/ecs"
	"github.com/sightline/sightline/internal/layout"
)

// HasReplicated reports whether some replicated entity has a component.
func (s *Scene) HasReplicated(component ecs.ID) bool {
	s.query = s.Query(arche.All(s.IDs.Replicated, component), arche.Mask{})
	found := s.query.Next()
	if found {
		s.query.Close()
	}
	return found
}

// UnscopedRoot returns a replicated root that has a component and no scope of its own, or the zero entity.
// It may run in every tick, so it searches whole columns.
func (s *Scene) UnscopedRoot(component ecs.ID) (root ecs.Entity) {
	s.query = s.Query(arche.All(s.IDs.Replicated, component), arche.Mask{})
	for more := s.query.Next(); more; {
		_, entities := layout.Table(&s.query)
		scopes, pieces := (*byte)(s.query.Get(s.IDs.Scope)), (*ecs.Piece)(s.query.Get(s.IDs.Piece))
		if scopes == nil || bytes.IndexByte(unsafe.Slice(scopes, len(entities)), 0) >= 0 {
			for row := 0; row < len(entities) && root.IsZero(); row++ {
				unscoped := scopes == nil || unsafe.Slice(scopes, len(entities))[row] == 0
				if unscoped && (pieces == nil || unsafe.Slice(pieces, len(entities))[row].Root.IsZero()) {
					root = entities[row]
				}
			}
		}
		more = s.query.Step(len(entities))
	}
	return root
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
	info := s.Types.typeOf(typ)
	if info.notPlain == nil && info.values != nil && info.values.fits != nil {
		return fmt.Errorf("%v was given to ReplicateStored, so as a component it is not sent: set it through StoreOf", typ)
	}
	return info.notPlain
}
