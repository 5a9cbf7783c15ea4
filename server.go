package sightline

import (
	"cmp"
	"sync"

	arche "github.com/mlange-42/arche/ecs"

	"github.com/sightline/sightline/internal/engine"
)

// Server simulates a world, and sends each player what they may know of it.
type Server struct {
	*Sim
	viewable

	engine *engine.Engine
	driver engine.Driver
	// simulateAll is made once, so that no tick allocates it.
	simulateAll func() error
	suppliers   []func()

	hasDefaultScope bool

	stage stage
	// settled is set while the last tick that began is one that was committed.
	settled bool
	phases  stopwatch

	mu     sync.Mutex
	posted []func()
}

// NewServer makes a server for the game's own world, which no other server or client may use. It fails for a mistake in
// the schema or the options.
func NewServer(world *World, schema *Schema, options ...ServerOption) (*Server, error) {
	config, err := newServerConfig(options)
	if err != nil {
		return nil, err
	}
	sim, err := newSim(world, schema, config.report)
	if err != nil {
		return nil, err
	}
	e := engine.New(engine.Config{
		Scene: sim.scene, Schema: sim.schema, Walls: sim.Walls, Host: config.host, DefaultScope: cmp.Or(config.scope, ScopeEveryone),
		Threads: config.threads, Sight: guardedSight(sim, config.sight), Intervals: config.intervals,
		LagCompensation: config.compensates, RewindTicks: config.rewindTicks,
		Misuse: sim.misused,
	})
	config.log.followSessions(sim, &e.Host.Callbacks)
	driver, keeper, err := config.composeDriver(e)
	if err != nil {
		return nil, err
	}
	s := &Server{Sim: sim, viewable: e, engine: e, driver: driver, hasDefaultScope: config.scope != 0}
	s.simulateAll = sim.runSystems
	sim.inputs, sim.side = e.Inputs, &serverSide{driver.Entities, driver.Players, e, keeper}
	sim.hasBorders = driver.Entities.GhostTag() != arche.Mask{}
	return s, nil
}

// viewable is how the inspector reads a server.
type viewable = engine.Viewable

// AddSystem appends a system. Each tick runs them in order.
func (s *Server) AddSystem(system func(*Sim)) { s.systems = append(s.systems, system) }
