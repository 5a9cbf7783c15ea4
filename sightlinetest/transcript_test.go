package sightlinetest_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sightline/sightline"
	"github.com/sightline/sightline/sightlinetest"
	"github.com/sightline/sightline/transport"
)

type verdict struct{ failure string }

func (*verdict) Helper() {}

func (v *verdict) Fatalf(format string, args ...any) { v.failure = fmt.Sprintf(format, args...) }

func TestRequireSecretComparesAllThatAClientCanObserve(t *testing.T) {
	type game = sightlinetest.Game
	kick := func(g *game, reason string) { g.RemovePlayer(1, reason) }
	spawn := func(g *game) sightline.Entity { return g.Spawn(nil) }
	for name, c := range map[string]struct {
		secret, plain func(*game)
		failure       string
	}{
		"a hidden spawn":  {func(g *game) { g.HideFrom(1, spawn(g)) }, func(*game) {}, ""},
		"the same kick":   {func(g *game) { kick(g, "bye") }, func(g *game) { kick(g, "bye") }, ""},
		"a spawn":         {func(g *game) { spawn(g) }, func(*game) {}, "a packet"},
		"a kick's reason": {func(g *game) { kick(g, "it was Ada") }, func(g *game) { kick(g, "it was Bob") }, "it was Ada"},
		"a kick's timing": {func(g *game) { g.Step(1); kick(g, "bye") }, func(g *game) { kick(g, "bye") }, "tick"},
		"the kind of end": {func(g *game) { kick(g, "bye") }, func(g *game) { g.Shutdown("bye") }, "differ"},
	} {
		for resumes := range 3 {
			var v verdict
			sightlinetest.RequireSecret(&v, func(secret bool) *sightlinetest.Client {
				g := sightlinetest.New(t, sightline.NewSchema())
				client := g.Join(transport.Faults{})
				g.Step(3)
				for range resumes {
					serverEnd, clientEnd := transport.Pipe()
					g.Accept(serverEnd)
					require.NoError(t, client.Reconnect(clientEnd))
					g.Step(3)
				}
				map[bool]func(*game){true: c.secret, false: c.plain}[secret](g)
				g.Step(3)
				return client
			})
			assert.Equal(t, c.failure == "", v.failure == "", "%s, after %d resumes: %s", name, resumes, v.failure)
			assert.Contains(t, v.failure, c.failure, "%s, after %d resumes", name, resumes)
		}
	}
}
