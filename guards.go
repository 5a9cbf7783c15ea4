package sightline

import (
	"github.com/sightline/sightline/ecs"
	"github.com/sightline/sightline/systems/audience"
)

// PanicError is the fault that reports a panic in the game's code, with its stack.
//
//	type PanicError struct {
//		Value any
//		Stack []byte
//	}
type PanicError = ecs.PanicError

// The library calls the game in the middle of a commit or a frame. These wrappers hold a panic back until that is whole.

func guarded1[A any](s *Sim, callback func(A)) func(A) {
	return func(a A) { s.scene.Faults.Guard(func() { callback(a) }) }
}

func guarded2[A, B any](s *Sim, callback func(A, B)) func(A, B) {
	return func(a A, b B) { s.scene.Faults.Guard(func() { callback(a, b) }) }
}

// guardedSight hides what the game's test panics on.
func guardedSight(s *Sim, options SightOptions) SightOptions {
	if test := options.Test; test != nil {
		options.Test = func(sighting Sighting) (seen bool) {
			s.scene.Faults.Guard(func() { seen = test(sighting) })
			return seen
		}
	}
	return options
}

// guardedRule leaves out a player whom the game's rule panics on, and has it asked again at the next commit.
func guardedRule(s *Server, rule audience.Rule) audience.Rule {
	if rule == nil {
		return nil
	}
	return func(e Entity, player PlayerID, pawn Entity) (admitted bool) {
		if !s.scene.Faults.Guard(func() { admitted = rule(e, player, pawn) }) {
			s.engine.Audiences.MarkDirty(e)
		}
		return admitted
	}
}
