package scenes

import (
	"cmp"
	"runtime/debug"

	"github.com/sightline/sightline/ecs"
	"github.com/sightline/sightline/internal/layout"
)

// Faults passes on to the game what no call can return, and holds back a panic in the game's code.
type Faults struct {
	// Handler is the game's. A server or a client sets it.
	Handler func(error)

	world     *ecs.World
	deferred  *Deferred
	heldPanic *ecs.PanicError
}

// Report tells the handler of a fault. It does not report the handler's own panic, which would call it again.
func (f *Faults) Report(fault error) { f.hold(f.Catch(func() { f.Handler(fault) })) }

// Catch runs the game's code and the changes that it left waiting, and returns the first panic in them.
// It closes the queries that a panic left open.
func (f *Faults) Catch(code func()) *ecs.PanicError {
	first := f.catchOne(code)
	for first != nil && len(f.deferred.waiting) > 0 && !f.world.IsLocked() {
		_ = f.catchOne(func() {}) // the first panic is the one that counts
	}
	return first
}

func (f *Faults) catchOne(code func()) (caught *ecs.PanicError) {
	wasLocked := f.world.IsLocked()
	defer func() {
		if value := recover(); value != nil {
			caught = &ecs.PanicError{Value: value, Stack: debug.Stack()}
			if !wasLocked {
				layout.Unlock(f.world)
			}
		}
	}()
	code()
	f.deferred.Flush()
	return nil
}

// Guard runs the game's code in the middle of work that must not stop halfway, and reports whether it returned.
// A panic waits for ResumePanic. It is reported too, since it will have lost its stack by then.
func (f *Faults) Guard(code func()) (returned bool) {
	caught := f.Catch(code)
	if caught != nil {
		f.holdAndReport(caught)
	}
	return caught == nil
}

// Recovered is Guard for a caller that has recovered the panic itself, and is still in its deferred function.
func (f *Faults) Recovered(value any) {
	f.holdAndReport(&ecs.PanicError{Value: value, Stack: debug.Stack()})
}

func (f *Faults) holdAndReport(caught *ecs.PanicError) {
	f.hold(caught)
	f.Report(caught)
}

// hold keeps a panic, which may be nil, for ResumePanic. The first one wins.
func (f *Faults) hold(caught *ecs.PanicError) { f.heldPanic = cmp.Or(f.heldPanic, caught) }

// ResumePanic panics with the value that waits, if one does.
func (f *Faults) ResumePanic() {
	if caught := f.heldPanic; caught != nil {
		f.heldPanic = nil
		panic(caught.Value)
	}
}

// Unwind is for a panic on its way out to the game. It closes all queries, and drops any earlier panic that waits.
func (f *Faults) Unwind() {
	layout.Unlock(f.world)
	f.heldPanic = nil
}
