package scenes

import (
	"bytes"
	"errors"
	"fmt"
	"reflect"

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
func (s *Scene) UnscopedRoot(component ecs.ID) ecs.Entity {
	s.query = s.Query(arche.All(s.IDs.Replicated, component), arche.Mask{})
	for entities := range layout.Tables(&s.query) {
		scopes, pieces := layout.ColumnOf[byte](&s.query, s.IDs.Scope), layout.ColumnOf[ecs.Piece](&s.query, s.IDs.Piece)
		if scopes != nil && bytes.IndexByte(scopes, 0) < 0 {
			continue
		}
		for row, e := range entities {
			if (scopes == nil || scopes[row] == 0) && (pieces == nil || pieces[row].Root.IsZero()) {
				return e
			}
		}
	}
	return ecs.Entity{}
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
