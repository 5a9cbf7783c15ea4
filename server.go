package sightline

import (
	"context"
	"errors"
	"reflect"
	"sync"
	"time"

	"github.com/sightline/sightline/ecs"
	"github.com/sightline/sightline/internal/bridge"
	"github.com/sightline/sightline/internal/capture"
	"github.com/sightline/sightline/internal/host"
	"github.com/sightline/sightline/internal/parallel"
	"github.com/sightline/sightline/internal/snapshot"
	"github.com/sightline/sightline/systems/audience"
	"github.com/sightline/sightline/systems/message"
	"github.com/sightline/sightline/systems/predict"
	"github.com/sightline/sightline/systems/replication"
	"github.com/sightline/sightline/systems/spawnpred"
	"github.com/sightline/sightline/systems/visibility"
)

// Server simulates a world, and sends each player what they may know of it.
type Server struct {
	*Sim

	snap      *snapshot.Snapshot
	capture   *capture.Capture
	viewers   *visibility.System
	audiences *audience.System
	events    *message.Events
	keys      *spawnpred.Keys
	rewinder  *predict.Rewinder
	host      *host.Host
	tells     map[reflect.Type][]bridge.TellHandler

	tick   uint64
	stage  stage
	phases stopwatch

	mu     sync.Mutex
	posted []func()
}

type stage uint8

const (
	betweenTicks stage = iota
	receiving
	simulating
	committing
)

// NewServer takes the game's own world, which no other server or client may use.
func NewServer(world *World, schema *Schema, options ...ServerOption) (*Server, error) {
	config, err := newServerConfig(options)
	if err != nil {
		return nil, err
	}
	sim, err := newSim(world, schema)
	if err != nil {
		return nil, err
	}
	s, pool := &Server{Sim: sim, snap: snapshot.New(sim.schema, config.scope, config.report)}, parallel.NewPool(config.threads)
	sim.server, sim.inputs, s.tells = s, predict.NewInputs(sim.schema), map[reflect.Type][]bridge.TellHandler{}
	s.capture = capture.New(sim.scene, s.snap)
	s.viewers = visibility.New(sim.scene, s.snap, pool, sim.Walls, config.sight)
	s.audiences = audience.New(s.snap)
	s.events = message.NewEvents(s.snap, &s.audiences.Pawns)
	s.keys = spawnpred.NewKeys(sim.scene, s.snap, s.events)
	s.rewinder = predict.NewRewinder(s.snap, config.rewindTicks)
	s.host = host.New(config.host, host.Systems{
		Snap: s.snap, Pool: pool, Viewers: s.viewers, Events: s.events, Keys: s.keys,
		Replication: &replication.System{Snap: s.snap, Audiences: s.audiences, Intervals: config.intervals},
		Dispatcher:  &message.Dispatcher{Scene: sim.scene, Schema: sim.schema, TickRate: config.host.TickRate},
		Feeder:      &predict.Feeder{Scene: sim.scene, Schema: sim.schema, Inputs: sim.inputs, RewindTicks: config.rewindTicks},
	})
	config.log.followSessions(s)
	return s, nil
}

// AddSystem appends a system. Each tick runs them in order.
func (s *Server) AddSystem(system func(*Sim)) { s.schedule.Add(system) }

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
