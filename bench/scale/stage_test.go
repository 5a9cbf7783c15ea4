package scale

import (
	"fmt"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/sightline/sightline"
	"github.com/sightline/sightline/bench/workload"
)

type (
	entity   = sightline.Entity
	position = sightline.Position
)

// A stage is a server whose players all have clients.
type stage struct {
	*sightline.Server
	players []sightline.PlayerID
	random  *rand.Rand
	// warmTicks must be enough for every join to complete.
	warmTicks int
}

// A build fills a stage at some size, and returns a function that counts the units of work in a tick.
type build func(s *stage, size int) (units func() int)

func constant(units int) func() int { return func() int { return units } }

func measure(b *testing.B, schema *sightline.Schema, sizes [2]int, build build) {
	for _, size := range sizes {
		b.Run(fmt.Sprint(size), func(b *testing.B) {
			server, err := sightline.NewServer(sightline.NewWorld(), schema, sightline.DefaultScope(sightline.ScopeEveryone),
				sightline.OnFault(func(err error) { b.Error(err) }))
			require.NoError(b, err)
			s := &stage{Server: server, random: rand.New(rand.NewPCG(uint64(workload.EnvSeed(b)), 0)), warmTicks: 24}
			units := build(s, size)
			crew, err := workload.NewCrew(server, schema, workload.Perfect)
			require.NoError(b, err)
			require.NoError(b, crew.Join(s.players...))
			b.ReportMetric(float64(crew.Measure(b, s.warmTicks))/float64(units()), "ns/unit")
		})
	}
}

func (s *stage) addPlayers(count int) {
	for range count {
		s.players = append(s.players, s.AddPlayer())
	}
}

func (s *stage) pairs() int { return s.Stats().Pairs }

func (s *stage) anywhere(side float64) position {
	return position{X: s.random.Float64() * side, Y: s.random.Float64() * side}
}

func (s *stage) spawn(scope sightline.Scope, at position) entity {
	e := s.Spawn(nil, sightline.ComponentID[position](s), sightline.ComponentID[sightline.Scope](s), sightline.ComponentID[workload.Health](s))
	*sightline.Get[position](s, e), *sightline.Get[sightline.Scope](s, e) = at, scope
	return e
}

func (s *stage) scatter(count int, scope sightline.Scope, side float64) (entities []entity) {
	for range count {
		entities = append(entities, s.spawn(scope, s.anywhere(side)))
	}
	return entities
}

// addViewers adds a player for each of pawns.
func (s *stage) addViewers(pawns []entity, radius float64) {
	for _, pawn := range pawns {
		s.addPlayers(1)
		sightline.Set(s, pawn, sightline.Owner{Player: s.players[len(s.players)-1]})
		sightline.Set(s, pawn, sightline.Sight{Radius: radius})
	}
}

// moveAll adds a system that calls move for every position.
func (s *stage) moveAll(move func(e entity, at *position)) {
	s.AddSystem(func(sim *sightline.Sim) {
		for e, at := range sightline.All[position](sim) {
			move(e, at)
		}
	})
}

// pace walks an entity up and down a line of its own.
func (s *stage) pace(e entity, at *position) {
	step := 0.1
	if (s.Now()+uint64(e.ID()))%64 < 32 {
		step = -step
	}
	if e.ID()%2 == 0 {
		at.X += step
	} else {
		at.Y += step
	}
}
