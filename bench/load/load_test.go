package main

import (
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/sightline/sightline"
	"github.com/sightline/sightline/sightlinetest"
	"github.com/sightline/sightline/transport"
)

func TestMain(m *testing.M) {
	if os.Getenv(botsVariable) != "" {
		main()
		return
	}
	m.Run()
}

func TestAShortRunHasNoMismatch(t *testing.T) {
	p, err := readFlags(strings.Fields("-clients 12 -churn 12 -for 1s -every 1s"))
	require.NoError(t, err)
	var report strings.Builder
	require.NoError(t, runServer(p, &report), report.String())
	require.Regexp(t, `0 mismatches in [1-9]\d+ checks`, report.String())
}

func TestARunIsBounded(t *testing.T) {
	for _, flags := range []string{"-clients 5001", "-for 2h", "-churn 401", "-every 0s"} {
		_, err := readFlags(strings.Fields(flags))
		require.Error(t, err, flags)
	}
}

func TestTheCheckFindsWhatIsWrong(t *testing.T) {
	for want, spoil := range map[string]func(*sightline.Client, sightline.Entity){
		"has {":     func(c *sightline.Client, e sightline.Entity) { sightline.Get[sightline.Position](c, e).X++ },
		"lacks":     func(c *sightline.Client, e sightline.Entity) { sightline.Remove[Walker](c, e) },
		"the purse": func(c *sightline.Client, e sightline.Entity) { sightline.Set(c, e, Purse{}) },
		"may not":   func(c *sightline.Client, e sightline.Entity) { sightline.Get[Walker](c, e).Life++ },
	} {
		w, game := newWorld(100), sightlinetest.New(t, newSchema(), sightline.DefaultScope(sightline.ScopeSight))
		w.simulateOn(game.Server)
		c := game.Join(transport.Faults{}).Client
		game.Step(5)
		require.NoError(t, w.check(c))
		var victim sightline.Entity
		for e, walker := range sightline.All[Walker](c) {
			if walker.Number >= 0 {
				victim = e
			}
		}
		spoil(c, victim)
		require.ErrorContains(t, w.check(c), want)
	}
}
