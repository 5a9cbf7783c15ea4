package sightline

import "time"

// Phases is the time spent in each part of a tick.
type Phases struct{ Receive, Simulate, Commit, Serialize time.Duration }

// Sum is the whole tick.
func (p Phases) Sum() time.Duration { return p.Receive + p.Simulate + p.Commit + p.Serialize }

// LastTick returns the time that the last tick took. It is cheap enough to call in every tick.
func (s *Server) LastTick() Phases { return s.phases.last }

// stopwatch times the phases. Nothing that is sent depends on it.
type stopwatch struct {
	started              time.Time
	current, last, total Phases
}

func (w *stopwatch) start(now time.Time) { w.started, w.current = now, Phases{} }

func (w *stopwatch) lap(phase *time.Duration) { *phase = time.Since(w.started) - w.current.Sum() }

func (w *stopwatch) stop() {
	w.last = w.current
	w.total.Receive += w.last.Receive
	w.total.Simulate += w.last.Simulate
	w.total.Commit += w.last.Commit
	w.total.Serialize += w.last.Serialize
}
