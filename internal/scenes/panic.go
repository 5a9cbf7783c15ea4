package scenes

import (
	"cmp"
	"runtime/debug"

	"github.com/sightline/sightline/ecs"
	"github.com/sightline/sightline/internal/layout"
)

// Catch runs the game's code and the changes that it left waiting, and returns the first panic in them.
// It closes the queries that a panic left open.
func (s *Scene) Catch(code func()) *ecs.PanicError {
	first := s.catchOne(code)
	for first != nil && len(s.waiting) > 0 && !s.World.IsLocked() {
		_ = s.catchOne(func() {}) // the first panic is the one that counts
	}
	return first
}

func (s *Scene) catchOne(code func()) (caught *ecs.PanicError) {
	wasLocked := s.World.IsLocked()
	defer func() {
		if value := recover(); value != nil {
			caught = &ecs.PanicError{Value: value, Stack: debug.Stack()}
			if !wasLocked {
				layout.Unlock(s.World)
			}
		}
	}()
	code()
	s.Flush()
	return nil
}

// Guard runs the game's code in the middle of work that must not stop halfway, and reports whether it returned.
// A panic waits for ResumePanic. It is reported too, since it will have lost its stack by then.
func (s *Scene) Guard(code func()) (returned bool) {
	caught := s.Catch(code)
	if caught != nil {
		s.holdAndReport(caught)
	}
	return caught == nil
}

// Recovered is Guard for a caller that has recovered the panic itself, and is still in its deferred function.
func (s *Scene) Recovered(value any) {
	s.holdAndReport(&ecs.PanicError{Value: value, Stack: debug.Stack()})
}

func (s *Scene) holdAndReport(caught *ecs.PanicError) {
	s.HoldPanic(caught)
	s.Report(caught)
}

// HoldPanic keeps a panic, which may be nil, for ResumePanic. The first one wins.
func (s *Scene) HoldPanic(caught *ecs.PanicError) { s.heldPanic = cmp.Or(s.heldPanic, caught) }

// ResumePanic panics with the value that waits, if one does.
func (s *Scene) ResumePanic() {
	if caught := s.heldPanic; caught != nil {
		s.heldPanic = nil
		panic(caught.Value)
	}
}

// Unwind is for a panic on its way out to the game. It closes all queries, and drops any earlier panic that waits.
func (s *Scene) Unwind() {
	layout.Unlock(s.World)
	s.heldPanic = nil
}
