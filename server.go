package sightline

import (
	"cmp"
	"reflect"
	"sync"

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

	hasDefaultScope bool

	tick   uint64
	stage  stage
	phases stopwatch

	mu     sync.Mutex
	posted []func()
}

// NewServer takes the game's own world, which no other server or client may use.
func NewServer(world *World, schema *Schema, options ...ServerOption) (*Server, error) {
	config, err := newServerConfig(options)
	if err != nil {
		return nil, err
	}
	sim, err := newSim(world, schema, config.report)
	if err != nil {
		return nil, err
	}
	s, pool := &Server{Sim: sim, snap: snapshot.New(sim.schema, cmp.Or(config.scope, ScopeEveryone), sim.scene.Report)}, parallel.NewPool(config.threads)
	sim.server, sim.inputs, s.tells = s, predict.NewInputs(sim.schema), map[reflect.Type][]bridge.TellHandler{}
	s.hasDefaultScope = config.scope != 0
	s.capture = capture.New(sim.scene, s.snap, pool)
	s.viewers = visibility.New(sim.scene, s.snap, pool, sim.Walls, guardedSight(sim, config.sight))
	s.audiences = audience.New(s.snap, s.viewers)
	s.events = message.NewEvents(sim.scene, s.snap, s.viewers, &s.audiences.Pawns)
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
