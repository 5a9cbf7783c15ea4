package modeltest

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	arche "github.com/mlange-42/arche/ecs"
	"github.com/stretchr/testify/require"

	"github.com/sightline/sightline"
	"github.com/sightline/sightline/systems/audience"
)

// size is the shape of a game.
type size struct {
	name                                string
	entities, players, side, ops, ticks int
	// largest bounds the numbers from which values are built, and so the size of a bag.
	largest int64
	// fields is the most that a random type has.
	fields int
	// roomy games fit in one packet, so that every frame must be exact on any link.
	roomy bool
	// blind games are too large for the model. Most of what they hold goes to everyone, and only their bytes are compared.
	blind bool
}

// game is a real server and its clients, beside the model.
type game struct {
	model
	size
	ground
	t       *testing.T
	seed    uint64
	random  *rand.Rand
	schema  *sightline.Schema
	server  *sightline.Server
	clients []*client
	byID    map[entity]*thing
	reveals []*reveal
	notices []*notice // by serial
	// observed is the roots that each player receives, going by the server's observers.
	observed map[sightline.PlayerID]map[entity]bool
	// slowness is the ticks between the updates of far entities, or 0.
	slowness int
	// grain is the units that moves come in. With whole metres, many entities are at the very edge of sight.
	grain int
	// restless marks the kinds that change in every tick.
	restless [kindCount]bool
	// secrets, if set, changes what the first player may not know.
	secrets *secrets
	// pauses are the ticks at which each pause ended. A game with secrets is given them, so as to keep in step.
	pauses []int
}

func newGame(t *testing.T, shape size, seed uint64, options ...sightline.ServerOption) *game {
	g := &game{
		size: shape, t: t, seed: seed, random: rand.New(rand.NewPCG(seed, 0)),
		byID: map[entity]*thing{}, observed: map[sightline.PlayerID]map[entity]bool{},
	}
	g.things = []*thing{nil}
	g.design()
	g.defaultScope = oneOf(g, sightline.ScopeSight, sightline.ScopeSight, sightline.ScopeEveryone, sightline.ScopeListed)
	if g.blind {
		g.defaultScope = sightline.ScopeEveryone
	}
	options = append(options, sightline.DefaultScope(g.defaultScope), sightline.Timeout(0), sightline.OnFault(g.fault),
		sightline.TokenSource(rand.NewChaCha8([32]byte{})))
	if !g.roomy && seed%4 == 3 {
		g.slowness = oneOf(g, 2, 3, 4, 8)
		options = append(options, sightline.SlowBeyond(float64(g.side)/4, g.slowness))
	}
	var err error
	g.server, err = sightline.NewServer(newWorld(), g.schema, options...)
	require.NoError(t, err)
	g.registerShapes(g.server.World)
	g.setRules()
	g.server.OnGained(func(id sightline.PlayerID, root entity) { g.observe(id, root, true) })
	g.server.OnLost(func(id sightline.PlayerID, root entity) { g.observe(id, root, false) })
	sightline.OnCommand(g.server, g.checkCommand)
	return g
}

// newWorld has small tables, since random games make thousands of archetypes.
func newWorld() *sightline.World { return new(arche.NewWorld(4)) }

// design draws the game's schema. Each size has its own for a seed.
func (g *game) design() {
	d := designer{rand.New(rand.NewPCG(g.seed, uint64(g.entities)))}
	g.origin, g.grain = anyOf(d, 0, -float64(g.side/2), 30_000), anyOf(d, 1, 1, unitsPerMetre)
	g.kinds = d.randomKinds(g.ground, g.fields)
	g.schema = newSchema(g.kinds[:])
	for k, kind := range g.kinds {
		g.restless[k] = k != position && !kind.chunked && (kind.shape != nil || d.IntN(3) == 0)
	}
}

func (g *game) registerShapes(world *sightline.World) {
	for _, k := range g.kinds {
		if k.shape != nil {
			k.shape.id(world)
		}
	}
}

func oneOf[T any](g *game, choices ...T) T { return choices[g.random.IntN(len(choices))] }

func (g *game) oneIn(n int) bool { return g.random.IntN(n) == 0 }

// failf is for checks that run too often to build their messages beforehand, as testify would have them.
func (g *game) failf(format string, args ...any) {
	g.t.Helper()
	g.t.Fatalf("seed %d, tick %d: %s", g.seed, g.tick, fmt.Sprintf(format, args...))
}

func (g *game) fault(err error) {
	if !strings.Contains(err.Error(), "only the first 2 have it") {
		g.failf("a fault: %v", err)
	}
}

func (g *game) setRules() {
	rule := func(e entity, id sightline.PlayerID, pawn entity) bool {
		p := g.clientOf(id).player
		if g.byID[pawn].pawnOf != p {
			g.failf("the rule was asked with a pawn that is not player %d's", id)
		}
		return g.byID[e] != nil && g.byID[e].admits(p)
	}
	for _, k := range g.kinds {
		if k.audience != audience.Custom {
			continue
		}
		options := []audience.Option{audience.Refresh(k.rule.refresh), audience.Cap(k.rule.cap)}
		if k.rule.reach > 0 {
			options = append(options, audience.Reach(float64(k.rule.reach)))
		}
		require.NoError(g.t, k.setRule(g.server, rule, options...))
	}
}

func (g *game) clientOf(id sightline.PlayerID) *client {
	return g.clients[slices.IndexFunc(g.clients, func(c *client) bool { return c.id == id })]
}

func (g *game) observe(id sightline.PlayerID, root entity, gained bool) {
	if g.observed[id][root] == gained {
		g.failf("player %d gained (%v) entity %v twice over", id, gained, root)
	}
	g.observed[id][root] = true
	if !gained {
		delete(g.observed[id], root)
	}
}

// play alternates bursts of random operations with pauses, in which every client must come to agree with the model.
func (g *game) play() {
	g.step(func() {
		for range g.size.players {
			g.join()
		}
		for range g.entities {
			g.spawn()
		}
	})
	for pause := range 2 {
		for range g.ticks / 2 {
			g.step(g.operate)
		}
		if g.blind {
			continue
		}
		g.endOutages()
		if g.secrets == nil {
			g.settle()
			g.pauses = append(g.pauses, g.tick)
		}
		for g.tick < g.pauses[pause] {
			g.step(func() {})
		}
	}
}

func (g *game) step(simulate func()) {
	g.tick++
	require.NoError(g.t, g.server.BeginTick())
	if g.secrets != nil {
		g.secrets.restore()
	}
	simulate()
	if !g.blind {
		g.commit()
		g.address()
	}
	if g.secrets != nil {
		g.secrets.change()
	}
	require.NoError(g.t, g.server.EndTick())
	if g.secrets == nil && !g.blind {
		g.checkServer()
	}
	g.noteFullFrames()
	for _, c := range g.clients {
		c.update()
	}
}

func (g *game) noteFullFrames() {
	for _, stats := range g.server.Stats().Players {
		c := g.clientOf(stats.Player)
		c.wasFull[g.tick], c.fullFrames = stats.FullFrames != c.fullFrames, stats.FullFrames
	}
}

func (g *game) checkServer() {
	for _, p := range g.model.players {
		roots := 0
		for _, t := range g.living {
			want := p.at(g.tick, t.label) != nil
			if want && !t.piece {
				roots++
			}
			if g.server.Receives(p.id, t.entity) != want || g.observed[p.id][t.entity] != (want && !t.piece) {
				g.failf("player %d should receive (%v) entity %d, but the server or its observers differ: %+v", p.id, want, t.label, t)
			}
		}
		if len(g.observed[p.id]) != roots {
			g.failf("player %d receives %d roots, but observers were told of %d", p.id, roots, len(g.observed[p.id]))
		}
	}
}

func (g *game) endOutages() {
	for _, c := range g.clients {
		c.link.SetFaults(c.faults, c.faults)
	}
}

// settle leaves the links as faulty as they are.
func (g *game) settle() {
	const patience = 1500
	for start := g.tick; ; g.step(func() {}) {
		var behind error
		for _, c := range g.clients {
			if behind == nil {
				behind = c.behind()
			}
		}
		if behind == nil {
			return
		}
		if g.tick-start > patience {
			g.failf("%d ticks after the last change: %v", patience, behind)
		}
	}
}
