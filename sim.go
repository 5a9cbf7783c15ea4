package sightline

import (
	"cmp"
	"errors"
	"fmt"

	arche "github.com/mlange-42/arche/ecs"

	"github.com/sightline/sightline/ecs"
	"github.com/sightline/sightline/internal/blend"
	"github.com/sightline/sightline/internal/codec"
	"github.com/sightline/sightline/internal/input"
	"github.com/sightline/sightline/internal/scenes"
	"github.com/sightline/sightline/internal/schema"
	"github.com/sightline/sightline/spatial"
)

// Sim is a world as systems see it, on a server or on a client. [Server] and [Client] each embed one.
//
// Its calls work inside an open query. Changes that arche forbids there, such as creating an entity, are deferred until
// the query ends, or at the latest until the system returns.
type Sim struct {
	// World is the game's arche world.
	World *World
	// Walls block sight on a server, from the next commit on. They are not sent: a client may fill its own, to draw fog.
	Walls *spatial.Walls

	scene   *scenes.Scene
	schema  *schema.Schema
	inputs  *input.Inputs
	systems []func(*Sim)
	// misuse is the first mistake in the game's code since the last tick, which returns it.
	misuse error
	client *Client // nil on a server
	side   side
	// simulatedTag has the component that marks what this side simulates, if it needs one.
	simulatedTag arche.Mask
	hasBorders   bool
	// listed has a copy of a spawn's components, so that the caller's list does not escape to the heap.
	listed        []ID
	space         *blend.Space
	scratchValues []codec.Pointer // by column index
}

// Side is a *[Sim], a *[Server] or a *[Client].
type Side interface{ sim() *Sim }

func (s *Sim) sim() *Sim { return s }

func newSim(world *World, draft *Schema, report func(error)) (*Sim, error) {
	compiled, err := draft.compile()
	if err != nil {
		return nil, err
	}
	if err := checkOwnComponents(compiled); err != nil {
		return nil, fmt.Errorf("sightline: schema: %w", err)
	}
	scene, err := scenes.New(world)
	if err != nil {
		return nil, fmt.Errorf("sightline: %w", err)
	}
	scene.Faults.Handler = report
	compiled.GuardFunctions(scene.Faults.Recovered)
	return &Sim{World: world, Walls: &spatial.Walls{}, scene: scene, schema: compiled, space: blend.NewSpace(compiled)}, nil
}

func (s *Sim) misused(err error) { s.misuse = cmp.Or(s.misuse, err) }

// await makes a call on a placeholder again once its entity is there.
func (s *Sim) await(placeholder Entity, call func(Entity)) {
	s.misused(s.scene.Placeholders.Await(placeholder, call))
}

// takeErrors ends a tick or an update.
func (s *Sim) takeErrors(err error) error {
	err, s.misuse = errors.Join(err, s.misuse, s.scene.CheckComponents()), nil
	return err
}

// IsServer tells the two sides apart, for a system that runs on both.
func (s *Sim) IsServer() bool { return s.client == nil }

// Now is the number of the tick being simulated, or of the last that was. A predicting client is ahead of its server.
func (s *Sim) Now() uint64 { return s.side.now() }

// TickRate is the server's ticks per second. On a client it is [DefaultTickRate] until the first frame.
func (s *Sim) TickRate() int { return s.side.tickRate() }

// Resimulating reports whether a client is replaying a tick after a rollback. Systems should then skip sounds and effects.
func (s *Sim) Resimulating() bool { return s.side.resimulating() }

// Query starts an arche query over the entities that have these components and that this side simulates. On a server that
// excludes a cluster's ghosts. On a client it is only the predicted entities.
func (s *Sim) Query(components ...ID) Query {
	with := arche.All(components...)
	return s.scene.Query(with.Or(&s.simulatedTag), s.side.GhostTag())
}

// runSystems runs each once. After each, it makes the changes that the system's queries held up, and gives the next
// system entities in the place of placeholders.
func (s *Sim) runSystems() error {
	for _, system := range s.systems {
		s.scene.Placeholders.BeforeSystem()
		system(s)
		if s.scene.World.IsLocked() {
			return ecs.ErrQueryOpen
		}
	}
	s.scene.Deferred.Flush()
	s.scene.Placeholders.Resolve()
	return nil
}
