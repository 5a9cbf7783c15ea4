package scenes

import (
	"reflect"

	"github.com/sightline/sightline/ecs"
)

// Deferred keeps the changes that arche forbids inside an open query.
type Deferred struct {
	world   *ecs.World
	waiting []func()
	// These are what waits, so that the scene can answer meanwhile as if it had happened.
	doomed      map[ecs.Entity]bool
	adopting    map[ecs.Entity]bool
	wantsParent map[ecs.Entity]ecs.Entity
	wantsScope  map[ecs.Entity]ecs.Scope
	removals    map[componentOf]*bool // set to call the removal off
}

func newDeferred(world *ecs.World) Deferred {
	return Deferred{
		world: world, doomed: map[ecs.Entity]bool{}, adopting: map[ecs.Entity]bool{},
		wantsParent: map[ecs.Entity]ecs.Entity{}, wantsScope: map[ecs.Entity]ecs.Scope{}, removals: map[componentOf]*bool{},
	}
}

// Do runs change at once if the world is unlocked, and else at the next Flush.
func (d *Deferred) Do(change func()) {
	if d.world.IsLocked() {
		d.waiting = append(d.waiting, change)
	} else {
		d.Flush()
		change()
	}
}

// Flush makes the changes that waited, in order. It does nothing while the world is locked.
func (d *Deferred) Flush() {
	if len(d.waiting) > 0 {
		d.flush()
	}
}

// flush is apart so that Flush, which nearly every call makes, is inlined.
func (d *Deferred) flush() {
	if d.world.IsLocked() {
		return
	}
	waiting := d.waiting
	d.waiting = nil
	clear(d.doomed)
	clear(d.wantsParent)
	clear(d.wantsScope)
	clear(d.adopting)
	clear(d.removals)
	defer func() { // after a panic the rest still wait: one may be a hide
		if len(waiting) > 0 {
			d.waiting = append(waiting, d.waiting...)
		}
	}()
	for len(waiting) > 0 {
		change := waiting[0]
		waiting = waiting[1:]
		change()
	}
}

type componentOf struct {
	entity ecs.Entity
	typ    reflect.Type
}

// keep calls off the removals of a component that wait for Flush.
func (d *Deferred) keep(component componentOf) {
	if calledOff := d.removals[component]; calledOff != nil {
		*calledOff = true
		delete(d.removals, component)
	}
}
