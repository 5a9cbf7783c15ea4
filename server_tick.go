package sightline

import (
	"context"
	"errors"
	"time"

	"github.com/sightline/sightline/ecs"
)

type stage uint8

const (
	betweenTicks stage = iota
	receiving
	simulating
	committing
)

// Do has f run at the start of the next tick, on the goroutine that ticks. Any goroutine may call it.
func (s *Server) Do(f func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.posted = append(s.posted, f)
}

// Tick receives, simulates, commits and sends. It fails only for a mistake in the game's own code, and sends the
// tick's frames even then unless a query was left open. Faults that a tick survives go to [OnFault].
func (s *Server) Tick() error {
	if err := s.BeginTick(); err != nil {
		return err
	}
	return s.EndTick()
}

// Run ticks at the [TickRate] until a tick fails or ctx ends, and then calls [Server.Shutdown].
func (s *Server) Run(ctx context.Context) error {
	defer s.Shutdown("the server is stopping")
	return ecs.RunAtRate(ctx, s.host.TickRate, s.Tick)
}

var errOutOfTurn = errors.New("sightline: BeginTick and EndTick must take turns, and no system or callback may call them")

// BeginTick is the first half of [Server.Tick], for an engine with a scheduler of its own. It takes in what clients sent.
func (s *Server) BeginTick() error {
	if err := s.enter(betweenTicks, receiving); err != nil {
		return err
	}
	s.phases.start(time.Now())
	s.tick++
	s.mu.Lock()
	posted := s.posted
	s.posted = nil
	s.mu.Unlock()
	for _, f := range posted {
		f()
	}
	s.host.Receive(s.tick)
	if s.World.IsLocked() {
		s.stage, s.tick = betweenTicks, s.tick-1 // it was never committed
		return ecs.ErrQueryOpen
	}
	s.stage = simulating
	s.phases.lap(&s.phases.current.Receive)
	return nil
}

// EndTick is the second half of [Server.Tick]. It runs the systems given to AddSystem, commits, and sends.
func (s *Server) EndTick() error {
	if err := s.enter(simulating, committing); err != nil {
		return err
	}
	if err := s.simulate(); err != nil {
		s.stage, s.tick = betweenTicks, s.tick-1 // it was never committed
		return err
	}
	s.phases.lap(&s.phases.current.Simulate)

	s.snap.Advance(s.tick)
	s.capture.Run()
	s.viewers.Commit()
	err := s.audiences.Commit()
	s.keys.Commit(s.viewers)
	s.events.Commit()
	s.rewinder.Commit()
	s.snap.ReportFaults()
	s.phases.lap(&s.phases.current.Commit)

	s.host.Send()
	s.phases.lap(&s.phases.current.Serialize)
	s.phases.stop()
	s.stage = betweenTicks
	return s.takeErrors(err)
}

func (s *Server) enter(from, to stage) error {
	switch {
	case s.stage != from:
		return errOutOfTurn
	case s.World.IsLocked():
		return ecs.ErrQueryOpen
	}
	s.stage = to
	s.scene.Flush()
	return nil
}

// simulate runs the game's systems, unless this is a gateway.
func (s *Server) simulate() error {
	if s.node == nil || s.node.Simulates() {
		if err := s.schedule.Run(s.scene, s.Sim); err != nil {
			return err
		}
	}
	if s.node != nil {
		s.node.BeforeCommit()
	}
	return nil
}
