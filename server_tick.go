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
	begun
	// begunTwice is after a BeginTick that was refused. If another follows, the game has given its tick up.
	begunTwice
	simulating
	committing
)

// Do has f run at the start of the next tick, on the goroutine that ticks. Any goroutine may call it.
func (s *Server) Do(f func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.posted = append(s.posted, f)
}

// Tick reads what clients sent, runs the systems, commits who receives what, and sends the frames. It returns an error
// only for a mistake in the game's own code. Even then it sends the frames, unless a query was left open or [DefaultScope]
// was forgotten. Faults go to [OnFault].
//
// A panic in the game's code comes out of Tick. If the game recovers it, the next tick works. A panic before the commit
// abandons the tick, which then sends nothing.
func (s *Server) Tick() error {
	if err := s.BeginTick(); err != nil {
		return err
	}
	return s.EndTick()
}

// Run ticks at the [TickRate] until a tick fails or ctx ends, and then calls [Server.Shutdown].
func (s *Server) Run(ctx context.Context) error {
	defer s.Shutdown("the server is stopping")
	return ecs.RunAtRate(ctx, s.engine.Host.TickRate, s.Tick)
}

var errOutOfTurn = errors.New("sightline: BeginTick and EndTick must take turns, and no system or callback may call them")

// BeginTick is the first half of [Server.Tick], for an engine with its own scheduler. It runs the functions given to Do,
// and takes in joins, commands and inputs. If EndTick was skipped, as after a panic in that scheduler, the next BeginTick
// fails, and the one after that abandons the unfinished tick and starts a new one.
func (s *Server) BeginTick() error {
	switch s.stage {
	case begun:
		s.stage = begunTwice
	case begunTwice:
		s.scene.Faults.Unwind()
		s.abandon()
	default:
	}
	if err := s.enter(s.stage == betweenTicks, receiving); err != nil {
		return err
	}
	s.phases.start(time.Now())
	s.engine.Tick, s.settled = s.driver.Stages.Next(), false
	if err := s.beforeCommit(s.receive); err != nil {
		return err
	}
	s.stage = begun
	s.phases.lap(&s.phases.current.Receive)
	return nil
}

func (s *Server) receive() error {
	s.mu.Lock()
	posted := s.posted
	s.posted = nil
	s.mu.Unlock()
	for _, f := range posted {
		s.scene.Faults.Guard(f)
	}
	for _, f := range s.engine.Begun {
		f()
	}
	s.driver.Stages.Receive()
	s.supplyInputs()
	if s.World.IsLocked() {
		return ecs.ErrQueryOpen
	}
	return nil
}

// beforeCommit runs a stage, and abandons the tick if that fails or panics: the game may not have hidden all it meant to.
func (s *Server) beforeCommit(stage func() error) (err error) {
	returned := false
	defer func() {
		if !returned {
			s.scene.Faults.Unwind()
		}
		if !returned || err != nil {
			s.abandon()
		}
	}()
	s.scene.Deferred.Flush()
	err = stage()
	s.scene.Faults.ResumePanic()
	returned = true
	return err
}

// abandon gives up a tick that was not committed. The next one takes its number.
func (s *Server) abandon() { s.stage, s.engine.Tick = betweenTicks, s.engine.Tick-1 }

// EndTick is the second half of [Server.Tick]. It runs the systems given to AddSystem, commits, and sends.
func (s *Server) EndTick() error {
	if err := s.enter(s.stage == begun || s.stage == begunTwice, simulating); err != nil {
		return err
	}
	if err := s.beforeCommit(s.simulate); err != nil {
		return err
	}
	s.stage = committing
	s.phases.lap(&s.phases.current.Simulate)

	err := s.driver.Stages.Commit()
	s.engine.Snap.ReportFaults()
	s.phases.lap(&s.phases.current.Commit)

	s.driver.Stages.Output()
	s.engine.EndTick()
	s.phases.lap(&s.phases.current.Serialize)
	s.phases.stop()
	s.stage, s.settled = betweenTicks, true
	s.scene.Faults.ResumePanic()
	return s.takeErrors(err)
}

func (s *Server) enter(inTurn bool, next stage) error {
	switch {
	case !inTurn:
		return errOutOfTurn
	case s.World.IsLocked():
		return ecs.ErrQueryOpen
	}
	s.stage = next
	return nil
}

// resumePanicBetweenTicks ends a call that runs callbacks. Within a tick, the end of the stage resumes their panic.
func (s *Server) resumePanicBetweenTicks() {
	if s.stage == betweenTicks {
		s.scene.Faults.ResumePanic()
	}
}

func (s *Server) simulate() error {
	if err := s.driver.Stages.Simulate(s.simulateAll); err != nil {
		return err
	}
	return s.checkDefaultScope()
}
