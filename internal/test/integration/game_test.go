package integration

import (
	"testing"

	"github.com/mlange-42/arche/ecs"
	"github.com/stretchr/testify/require"

	"github.com/sightline/sightline"
	"github.com/sightline/sightline/sightlinetest"
	"github.com/sightline/sightline/transport"
)

type (
	health struct{ Points int }
	armour struct{ Class int }
	brain  struct{ Mood int } // never registered
	title  struct{ Text string }
)

func newSchema(options ...sightline.SchemaOption) *sightline.Schema {
	schema := sightline.NewSchema(options...)
	sightline.Replicate[health](schema)
	sightline.Replicate[armour](schema)
	sightline.ReplicateStored[title](schema)
	return schema
}

// game has one client, and ids for use with plain arche calls on the server.
type game struct {
	*sightlinetest.Game
	client                    *sightlinetest.Client
	healthID, armourID, brain ecs.ID
	removed                   map[int]sightline.Reason // by health
}

func newGame(t *testing.T, options ...sightline.ServerOption) *game {
	g := &game{Game: sightlinetest.New(t, newSchema(), options...), removed: map[int]sightline.Reason{}}
	g.healthID, g.armourID, g.brain = ecs.ComponentID[health](g.World), ecs.ComponentID[armour](g.World), ecs.ComponentID[brain](g.World)
	g.client = g.Join(transport.Faults{})
	g.client.OnRemoved(func(e ecs.Entity, why sightline.Reason) {
		if h := sightline.Get[health](g.client, e); h != nil {
			g.removed[h.Points] = why
		}
	})
	t.Cleanup(func() { require.Empty(t, g.TakeFaults()) })
	return g
}

// unit spawns an entity that tests know by its health.
func (g *game) unit(points int) ecs.Entity {
	return g.Spawn(func(e ecs.Entity) { sightline.Set(g, e, health{points}) })
}

func held[T any](side sightline.Side) (values []T) {
	for _, value := range sightline.All[T](side) {
		values = append(values, *value)
	}
	return values
}

func find(side sightline.Side, points int) ecs.Entity {
	for e, h := range sightline.All[health](side) {
		if h.Points == points {
			return e
		}
	}
	return ecs.Entity{}
}
