package prediction

import (
	"os"
	"strconv"
	"testing"

	"github.com/stretchr/testify/require"

	sl "github.com/sightline/sightline"
	"github.com/sightline/sightline/sightlinetest"
	"github.com/sightline/sightline/systems/audience"
	"github.com/sightline/sightline/transport"
)

type (
	// Move is the input.
	Move struct {
		X, Y  float64
		Plant bool
	}
	Ammo struct{ Bombs int }
	// Bomb counts up from the zero value, so a spawn that is simulated twice without a reset shows.
	Bomb struct{ Age int }
	Coin struct{}
	Mark struct{ N int }
)

const (
	step = 0.01
	fuse = 40
)

var (
	// slow is a round trip of 100 ms at 60 ticks a second.
	slow = transport.Faults{Delay: 3}
	// poor adds 5% loss and up to 33 ms of jitter, each way.
	poor = transport.Faults{Delay: 3, Jitter: 2, Loss: 0.05}
	down = transport.Faults{Loss: 1}
)

// seeds is how many a property test tries. SEEDS raises it for a soak.
func seeds(usual uint64) uint64 {
	if count, err := strconv.ParseUint(os.Getenv("SEEDS"), 10, 64); err == nil {
		return count
	}
	return usual
}

// game has pawns that walk and plant bombs, through systems that both sides run.
type game struct {
	*sightlinetest.Game
	t       *testing.T
	bomb    sl.PrefabID
	systems []func(*sl.Sim)
}

type player struct {
	*sightlinetest.Client
	// pawn is the server's entity, and own the client's.
	pawn, own sl.Entity
	// input is asked for each tick. sent has what it gave.
	input func() (Move, bool)
	sent  map[uint64]Move
	heard map[string]int
}

func newSchema() *sl.Schema {
	schema := sl.NewSchema(sl.Precision(step))
	sl.Replicate[Ammo](schema, audience.Owner)
	sl.Replicate[Bomb](schema)
	sl.Replicate[Coin](schema)
	sl.Replicate[Mark](schema)
	return schema
}

func newGame(t *testing.T, options ...sl.ServerOption) *game {
	schema := newSchema()
	sl.RegisterInput[Move](schema)
	return newGameOf(t, schema, options...)
}

func newGameOf(t *testing.T, schema *sl.Schema, options ...sl.ServerOption) *game {
	g := &game{t: t, bomb: schema.Prefab("bomb")}
	g.Game = sightlinetest.New(t, schema, append([]sl.ServerOption{sl.DefaultScope(sl.ScopeEveryone)}, options...)...)
	t.Cleanup(func() { require.Empty(t, g.TakeFaults()) })
	g.share(g.walkAndPlant)
	g.share(burn)
	return g
}

// share comes before any join.
func (g *game) share(system func(*sl.Sim)) {
	g.systems = append(g.systems, system)
	g.AddSystem(system)
}

func (g *game) walkAndPlant(sim *sl.Sim) {
	for in := range sl.Inputs[Move](sim) {
		at := sl.Get[sl.Position](sim, in.Entity)
		if at.X, at.Y = at.X+in.Value.X, at.Y+in.Value.Y; !in.Value.Plant {
			continue
		}
		key, ammo, here := in.NextKey(), sl.Get[Ammo](sim, in.Entity), *at
		if ammo.Bombs == 0 {
			require.NoError(g.t, sim.RejectSpawn(in.Player, key))
			continue
		}
		ammo.Bombs--
		_, err := sim.SpawnPredicted(in.Player, key, g.bomb, func(e sl.Entity) {
			sl.Set(sim, e, here)
			sl.Set(sim, e, sl.Owner{Player: in.Player})
		}, sl.ComponentID[Bomb](sim))
		require.NoError(g.t, err)
	}
}

func burn(sim *sl.Sim) {
	for e, bomb := range sl.Simulated[Bomb](sim) {
		if bomb.Age++; bomb.Age == fuse {
			sim.Despawn(e)
		}
	}
}

func (g *game) spawnAt(x, y float64) sl.Entity {
	return g.Spawn(func(e sl.Entity) { sl.Set(g, e, sl.Position{X: x, Y: y}) })
}

// join returns once the client predicts. Its pawn starts between two steps of the precision.
func (g *game) join(faults transport.Faults, options ...sl.ClientOption) *player {
	p := &player{Client: g.Join(faults, options...), pawn: g.spawnAt(1.2345, 6.789), sent: map[uint64]Move{}, heard: map[string]int{}}
	sl.Set(g, p.pawn, sl.Owner{Player: p.ID})
	sl.Set(g, p.pawn, Ammo{1_000_000})
	for _, system := range g.systems {
		p.AddSystem(system)
	}
	asked := false
	sl.ProvideInput(p.Client.Client, func(e sl.Entity) (move Move, made bool) {
		if sl.Get[Ammo](p, e) == nil {
			return move, false
		}
		if p.own, asked = e, true; p.input != nil {
			if move, made = p.input(); made {
				p.sent[p.Now()] = move
			}
		}
		return move, made
	})
	g.until(func() bool { return asked })
	p.OnSpawned(func(sl.Entity) { p.heard["spawned"]++ })
	p.OnConfirmed(func(sl.Entity) { p.heard["confirmed"]++ })
	p.OnDropped(func(_ sl.Entity, why sl.Drop) { p.heard[why.String()]++ })
	p.OnRemoved(func(_ sl.Entity, why sl.Reason) { p.heard[why.String()]++ })
	return p
}

func (g *game) until(done func() bool) {
	g.t.Helper()
	for ticks := 0; !done(); ticks++ {
		require.Less(g.t, ticks, 4000, "it never happened")
		g.Step(1)
	}
}

// do gives a player one input, and returns its tick.
func (g *game) do(p *player, move Move) (tick uint64) {
	p.input = func() (Move, bool) {
		tick, p.input = p.Now(), nil
		return move, true
	}
	g.until(func() bool { return tick != 0 })
	return tick
}

func always(move Move) func() (Move, bool) { return func() (Move, bool) { return move, true } }

func (g *game) statsOf(id sl.PlayerID) sl.PlayerStats {
	for _, stats := range g.Stats().Players {
		if stats.Player == id {
			return stats
		}
	}
	require.FailNow(g.t, "no such player")
	return sl.PlayerStats{}
}

func (g *game) requireInStep(p *player) {
	g.t.Helper()
	server, client := sl.Get[sl.Position](g, p.pawn), sl.Get[sl.Position](p, p.own)
	require.InDelta(g.t, server.X, client.X, 1.1*step)
	require.InDelta(g.t, server.Y, client.Y, 1.1*step)
	require.Equal(g.t, sl.Get[Ammo](g, p.pawn), sl.Get[Ammo](p, p.own))
}

func (p *player) lead(g *game) int { return int(p.Now() - g.Now()) }

func having[T any](side sl.Side) (entities []sl.Entity) {
	for e := range sl.All[T](side) {
		entities = append(entities, e)
	}
	return entities
}

func theOne[T any](t *testing.T, side sl.Side) sl.Entity {
	t.Helper()
	entities := having[T](side)
	require.Len(t, entities, 1)
	return entities[0]
}

func has[T any](side sl.Side, e sl.Entity) bool { return sl.Get[T](side, e) != nil }
