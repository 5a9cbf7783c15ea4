package scenes

import (
	"github.com/sightline/sightline/ecs"
	"github.com/sightline/sightline/internal/codec"
	"github.com/sightline/sightline/internal/layout"
)

// Placeholders stand for the entities whose spawns wait for a query to end. They last until the next Spawner.TakeBorn.
type Placeholders struct {
	scene    *Scene
	promised map[ecs.Entity]*promise
	// serial is that of the last one given out, and resolvedTo what it was when the components were last searched.
	serial, resolvedTo uint32
}

type promise struct {
	entity ecs.Entity // zero until it is made
	then   []func(ecs.Entity)
}

// promise returns a placeholder, and the init to spawn its entity with.
func (ps *Placeholders) promise(init func(ecs.Entity)) (ecs.Entity, func(ecs.Entity)) {
	ps.scene.Epoch()
	ps.serial = ps.serial%codec.LastPlaceholder + 1
	placeholder, p := layout.EntityOf(0, ps.serial), &promise{}
	ps.promised[placeholder] = p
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

// Await is Deferred.Do for a change to the entity that a placeholder stands for. Any other entity is passed on as it is.
func (ps *Placeholders) Await(e ecs.Entity, change func(ecs.Entity)) error {
	if err := ps.check(e); err != nil {
		return err
	}
	p := ps.promised[e]
	ps.scene.Deferred.Do(func() {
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

func (ps *Placeholders) check(e ecs.Entity) error {
	ps.scene.Epoch()
	if ecs.IsPlaceholder(e) && ps.promised[e] == nil {
		return ecs.ErrPlaceholder
	}
	return nil
}

// awaitBoth is Await for a change that names two entities.
func (ps *Placeholders) awaitBoth(a, b ecs.Entity, change func(a, b ecs.Entity)) error {
	if err := ps.check(b); err != nil {
		return err
	}
	return ps.Await(a, func(a ecs.Entity) { _ = ps.Await(b, func(b ecs.Entity) { change(a, b) }) })
}
