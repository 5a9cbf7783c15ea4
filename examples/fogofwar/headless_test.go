package main

import (
	"bytes"
	"context"
	"flag"
	"io"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sightline/sightline"
	"github.com/sightline/sightline/examples/fogofwar/game"
)

func mustParse(t *testing.T, arguments ...string) options {
	t.Helper()
	o, err := parseOptions(arguments, io.Discard)
	require.NoError(t, err)
	return o
}

func headless(t *testing.T, arguments string) string {
	t.Helper()
	var out bytes.Buffer
	err := run(t.Context(), mustParse(t, strings.Fields("-headless "+arguments)...), &out, io.Discard)
	require.NoError(t, err, out.String())
	require.True(t, strings.HasSuffix(out.String(), "\nmismatches: 0\n"), out.String())
	return out.String()
}

func TestAMatchOverABadLinkPutsEveryRuleToTheCheck(t *testing.T) {
	t.Parallel()
	out := headless(t, "-ticks 900 -players 6 -entities 120 -loss 0.1 -latency 100ms")
	for _, count := range []string{"confirmed", "remembered", "riding", "lit by flares", "with loot"} {
		assert.Regexp(t, `[ (][1-9]\d* `+count, out)
	}
	assert.Regexp(t, `bytes saved: [1-9]`, out)
}

func TestEvenAnEmptyTownSavesBytes(t *testing.T) {
	var out strings.Builder
	require.NoError(t, run(t.Context(), mustParse(t, "-headless", "-entities", "0", "-players", "4", "-ticks", "100"), &out, io.Discard))
	assert.Regexp(t, `bytes saved: [1-9]`, out.String())
}

func TestAMatchOverEachSocket(t *testing.T) {
	t.Parallel()
	for _, kind := range []string{"ws", "quic"} {
		assert.Contains(t, headless(t, "-ticks 100 -players 2 -entities 100 -transport "+kind), "over "+kind)
	}
}

func TestASeedGivesTheSameMatch(t *testing.T) {
	withoutTimes := func(seed string) string {
		out := headless(t, "-ticks 60 -players 3 -entities 150 -loss 0.2 -seed "+seed)
		return regexp.MustCompile(`(?m)^(tick time|mean tick).*$`).ReplaceAllString(out, "")
	}
	first := withoutTimes("7")
	assert.Equal(t, first, withoutTimes("7"))
	assert.NotEqual(t, first, withoutTimes("8"))
}

// starve gives every player a crowd to see, and too few bytes for it.
func starve(m *match) {
	for i := range 400 {
		e, along := m.server.Spawn(nil), []int{6, game.DistrictTiles - 7}[i%2]
		sightline.Set(m.server, e, game.Tile{Column: along, Row: along}.Centre())
		sightline.Set(m.server, e, game.Look{Kind: game.KindCritter})
		sightline.Set(m.server, e, game.Critter{})
		sightline.Set(m.server, e, game.Dice{State: uint32(i) << 22})
	}
	m.server.OnJoin(func(player sightline.PlayerID, _ string) { m.server.SetBudget(player, 2000) })
}

// The frames just after a squeeze have room, but leave out what may still be on its way.
func TestFramesWithNoRoomAreChecked(t *testing.T) {
	t.Parallel()
	m, err := newMatch(t.Context(), mustParse(t, strings.Fields("-headless -ticks 200 -players 3 -entities 0 -loss 0.4 -latency 200ms")...))
	require.NoError(t, err)
	defer m.close()
	starve(m)
	m.server.AddSystem(func(sim *sightline.Sim) {
		for _, player := range sim.Players() {
			m.server.SetBudget(player, 2000*int(sim.Now()/20%2))
		}
	})
	require.NoError(t, m.run(t.Context(), io.Discard, io.Discard), m.checker.Examples)
	assert.Greater(t, m.checker.Partial, 50)
	assert.Greater(t, m.checker.Whole, 50)
}

func TestTheCheckFailsWhenClientsAreToldTooMuchOrTooLittle(t *testing.T) {
	t.Parallel()
	onEach := func(kind game.Kind, spoil func(*sightline.Sim, sightline.Entity)) func(*match) {
		return func(m *match) {
			m.server.AddSystem(func(sim *sightline.Sim) {
				for e, look := range sightline.All[game.Look](sim) {
					if look.Kind == kind {
						spoil(sim, e)
					}
				}
			})
		}
	}
	for name, sabotage := range map[string]struct {
		spoil func(*match)
		want  string
	}{
		"an enemy is revealed": {onEach(game.KindHero, func(sim *sightline.Sim, e sightline.Entity) {
			sightline.Set(sim, e, sightline.ScopeEveryone)
		}), "should not hold: hero"},
		"a base is hidden": {onEach(game.KindBase, func(sim *sightline.Sim, e sightline.Entity) { sim.HideFrom(1, e) }), "lacks: base"},
		"doors are not remembered": {onEach(game.KindDoor, func(sim *sightline.Sim, e sightline.Entity) {
			sightline.Remove[sightline.Remembered](sim, e)
		}), "has forgotten"},
		"walls hide nothing": {func(m *match) {
			for id := range m.server.Walls.All() {
				m.server.Walls.Remove(id)
			}
		}, "should not hold"},
		"loot shows to all": {func(m *match) {
			all := func(sightline.Entity, sightline.PlayerID, sightline.Entity) bool { return true }
			require.NoError(t, sightline.SetRule[game.Loot](m.server, all))
		}, "should not hold: crate"},
		"a client does not keep its hero where the server has it": {func(m *match) {
			client := m.bots[0].Client
			sightline.OnChanged[sightline.Position](client, func(e sightline.Entity) {
				if e == game.HeroOf(client.Sim, 1) {
					sightline.Get[sightline.Position](client, e).Z = 1
				}
			})
		}, "should not hold: hero of team 1"},
		"an enemy is revealed while no frame has room": {func(m *match) {
			starve(m)
			onEach(game.KindHero, func(sim *sightline.Sim, e sightline.Entity) { sightline.Set(sim, e, sightline.ScopeEveryone) })(m)
		}, "even in part of a frame: hero"},
		"a client holds a friend's inventory": {func(m *match) {
			client := m.bots[0].Client
			client.OnSpawned(func(e sightline.Entity) {
				if client.Owner(e) == 3 {
					require.NoError(t, sightline.StoreOf[game.Inventory](client).Set(e, game.Inventory{}))
				}
			})
		}, "should not hold: hero"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			m, err := newMatch(t.Context(), mustParse(t, "-headless", "-ticks", "240", "-players", "3", "-entities", "0", "-latency", "100ms"))
			require.NoError(t, err)
			defer m.close()
			sabotage.spoil(m)
			var out bytes.Buffer
			require.ErrorIs(t, m.run(t.Context(), &out, io.Discard), errMismatches)
			assert.Contains(t, out.String(), sabotage.want)
			assert.Regexp(t, `\nmismatches: [1-9]\d*\n$`, out.String())
		})
	}
}

func TestAnInterruptedRunSummarizesWhatItPlayed(t *testing.T) {
	ctx, interrupt := context.WithCancel(t.Context())
	defer interrupt()
	m, err := newMatch(ctx, mustParse(t, "-headless", "-players", "2"))
	require.NoError(t, err)
	defer m.close()
	m.server.AddSystem(func(sim *sightline.Sim) {
		if sim.Now() == 20 {
			interrupt()
		}
	})
	var out bytes.Buffer
	require.NoError(t, m.run(ctx, &out, io.Discard))
	assert.Regexp(t, `(?s)^20 ticks.*\nmismatches: 0\n$`, out.String())
}

func TestABadFlagGetsOneLineThatNamesIt(t *testing.T) {
	for _, arguments := range []string{
		"-nonsense", "stray", "-ticks 0", "-ticks many", "-players -1", "-players 0 -headless", "-entities -1", "-loss 1", "-loss NaN",
		"-latency 5", "-latency -1s", "-profile disk", "-transport tcp", "-http :8080", "-http 0.0.0.0:8080",
		"-listen 127.0.0.1:0 -connect 127.0.0.1:0", "-listen 127.0.0.1:0 -transport mem", "-connect 127.0.0.1:0 -transport quic", "-cert 00",
	} {
		var help bytes.Buffer
		_, err := parseOptions(strings.Fields(arguments), &help)
		require.ErrorContains(t, err, strings.Fields(arguments)[0])
		assert.NotContains(t, err.Error(), "\n")
		assert.Empty(t, help.String())
	}
	var help bytes.Buffer
	_, err := parseOptions([]string{"-h"}, &help)
	require.ErrorIs(t, err, flag.ErrHelp)
	assert.Contains(t, help.String(), "-headless")
}
