package scenes

import (
	"reflect"

	"github.com/sightline/sightline/ecs"
)

// held is what an open query holds up, and what the scene must answer meanwhile as if it had happened.
type held struct {
	waiting     []func()
	doomed      map[ecs.Entity]bool
	adopting    map[ecs.Entity]bool
	wantsParent map[ecs.Entity]ecs.Entity
	wantsScope  map[ecs.Entity]ecs.Scope
	removals    map[componentOf]*bool // set to call the removal off
}

func newHeld() held {
	return held{nil, map[ecs.Entity]bool{}, map[ecs.Entity]bool{}, map[ecs.Entity]ecs.Entity{}, map[ecs.Entity]ecs.Scope{}, map[componentOf]*bool{}}
}

// Do runs change at once if the world is unlocked, and else at the next Flush.
func (s *Scene) Do(change func()) {
	if s.World.IsLocked() {
		s.waiting = append(s.waiting, change)
	} else {
		s.Flush()
		change()
	}
}

// Flush makes the changes that waited, in order. It does nothing while the world is locked.
func (s *Scene) Flush() {
	if len(s.waiting) > 0 {
		s.flush()
	}
}

// flush is apart so that Flush, which nearly every call makes, is inlined.
func (s *Scene) flush() {
	if s.World.IsLocked() {
		return
	}
	waiting := s.waiting
	s.waiting = nil
	clear(s.doomed)
	clear(s.wantsParent)
	clear(s.wantsScope)
	clear(s.adopting)
	clear(s.removals)
	defer func() { // after a panic the rest still wait: one may be a hide
		if len(waiting) > 0 {
			s.waiting = append(waiting, s.waiting...)
		}
	}()
	for len(waiting) > 0 {
		change := waiting[0]
		waiting = waiting[1:]
		change()
	}
}

func (s *Scene) isDoomed(e ecs.Entity) (doomed bool) {
	s.climb(e, func(e ecs.Entity, _ bool) bool {
		doomed = s.doomed[e]
		return !doomed
	})
	return doomed
}

type componentOf struct {
	entity ecs.Entity
	typ    reflect.Type
}

// keep calls off the removals of a component that wait for Flush.
func (s *Scene) keep(component componentOf) {
	if calledOff := s.removals[component]; calledOff != nil {
		*calledOff = true
		delete(s.removals, component)
	}
}
