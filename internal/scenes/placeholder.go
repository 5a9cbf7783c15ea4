package scenes

import (
	"cmp"
	"math"
	"slices"

	"github.com/sightline/sightline/ecs"
	"github.com/sightline/sightline/internal/layout"
)

// placeholders are those given out since the last TakeBorn.
type placeholders struct {
	promised map[ecs.Entity]*promise
	// serial is that of the last one given out, and resolvedTo what it was when the components were last searched.
	serial, resolvedTo uint32
}

type promise struct {
	entity ecs.Entity // zero until it is made
	then   []func(ecs.Entity)
}

// promise returns a placeholder, and the init to spawn its entity with.
func (s *Scene) promise(init func(ecs.Entity)) (ecs.Entity, func(ecs.Entity)) {
	s.Epoch()
	s.serial = s.serial%(math.MaxUint32-1) + 1 // arche takes id 0 for alive at the last generation
	placeholder, p := layout.ZeroWithGeneration(s.serial), &promise{}
	s.promised[placeholder] = p
	return placeholder, func(e ecs.Entity) {
		p.entity = e
		if init != nil {
			init(e)
		}
		for _, change := range p.then {
			change(e)
		}
	}
}

// Await is Do for a change to the entity that a placeholder stands for. Any other entity is passed on as it is.
func (s *Scene) Await(e ecs.Entity, change func(ecs.Entity)) error {
	if err := s.checkPlaceholder(e); err != nil {
		return err
	}
	p := s.promised[e]
	s.Do(func() {
		switch {
		case p == nil:
			change(e)
		case p.entity.IsZero(): // the init of an earlier spawn names it
			p.then = append(p.then, change)
		default:
			change(p.entity)
		}
	})
	return nil
}

func (s *Scene) checkPlaceholder(e ecs.Entity) error {
	s.Epoch()
	if ecs.IsPlaceholder(e) && s.promised[e] == nil {
		return ecs.ErrPlaceholder
	}
	return nil
}

// awaitBoth is Await for a change that names two entities.
func (s *Scene) awaitBoth(a, b ecs.Entity, change func(a, b ecs.Entity)) error {
	if err := s.checkPlaceholder(b); err != nil {
		return err
	}
	return s.Await(a, func(a ecs.Entity) { _ = s.Await(b, func(b ecs.Entity) { change(a, b) }) })
}

// linkIn returns the entity that a Parent or a Piece names, and nil for any other component.
func linkIn[T any](value *T) *ecs.Entity {
	switch link := any(value).(type) {
	case *ecs.Parent:
		return &link.Entity
	case *ecs.Piece:
		return &link.Root
	}
	return nil
}

// setLater is apart from Set so that value moves to the heap only when it must.
func setLater[T any](s *Scene, e ecs.Entity, value T) error {
	link := cmp.Or(linkIn(&value), new(ecs.Entity))
	return cmp.Or(checkPlain[T](s, e), s.awaitBoth(e, *link, func(e, above ecs.Entity) {
		*link = above
		_ = Set(s, e, value) // it does nothing to an entity that has died meanwhile
	}))
}

func (s *Scene) spawnPieceLater(of ecs.Entity, init func(ecs.Entity), components []ecs.ID) (ecs.Entity, error) {
	placeholder, made := s.promise(init)
	kept := slices.Clone(components)
	err := s.Await(of, func(of ecs.Entity) { _, _ = s.SpawnPiece(of, made, kept...) }) // a piece ends with its root
	if err != nil {
		return ecs.Entity{}, err
	}
	return cmp.Or(s.promised[placeholder].entity, placeholder), nil
}

func (s *Scene) attachLater(e, parent ecs.Entity) error {
	return s.awaitBoth(e, parent, func(e, parent ecs.Entity) {
		if err := s.Attach(e, parent); err != nil && s.Alive(e) {
			s.Report(err)
		}
	})
}
