package cluster

import (
	"context"
	"net/url"
	"reflect"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sightline/sightline"
	"github.com/sightline/sightline/systems/audience"
)

func TestMistakesAreNamed(t *testing.T) {
	for want, spoil := range map[string]func(*Config){
		"Name is":              func(c *Config) { c.Name = "a.b" },
		"Size above 0":         func(c *Config) { c.Grid.Size = 0 },
		"from 1 to 4096":       func(c *Config) { c.Grid.Rows = 4096 },
		"Band is -1":           func(c *Config) { c.Band = -1 },
		"Lease is 1ms":         func(c *Config) { c.Lease = time.Millisecond },
		"from NewSchema":       func(c *Config) { c.Schema = nil },
		"URL of NATS is empty": func(*Config) {},
		"goes with its entity": func(c *Config) { c.Leave = []reflect.Type{reflect.TypeFor[Tag]()} },
		"the Reach of a rule": func(c *Config) {
			c.Setup = func(s *sightline.Server) error {
				return sightline.SetRule[Loot](s, func(sightline.Entity, sightline.PlayerID, sightline.Entity) bool { return true }, audience.Reach(5))
			}
		},
		"use Populate": func(c *Config) { *c = also(*c, func(s *sightline.Server) { s.Spawn(nil) }) },
	} {
		config := gameConfig(2)
		spoil(&config)
		_, err := NewWorker(t.Context(), config)
		assert.ErrorContains(t, err, want)
	}

	rig := newRig(t, gameConfig(2), 1, 1)
	rig.Gateways[0].Server.HideFrom(1, sightline.Entity{})
	assert.ErrorContains(t, rig.Tick(), "a gateway's world is read-only")
}

func TestNodesThatDisagreeAreRefused(t *testing.T) {
	server, err := Embed(0, t.TempDir())
	require.NoError(t, err)
	defer server.Close()
	require.True(t, strings.HasPrefix(server.URL(), "nats://127.0.0.1:"))
	address, _ := url.Parse(server.URL())
	port, _ := strconv.Atoi(address.Port())
	_, err = Embed(port, "")
	require.ErrorContains(t, err, "address already in use")

	config := func() Config {
		c := gameConfig(2)
		c.URL, c.NATS = server.URL(), []nats.Option{nats.Name("a test")}
		return c
	}
	first, err := NewWorker(t.Context(), config())
	require.NoError(t, err)
	defer first.w.Leave()
	for want, change := range map[string]func(*Config){
		"this node lacks the type Openers": func(c *Config) { c.Carry = c.Carry[:1] },
		"Columns:3":                        func(c *Config) { c.Grid.Columns = 3 },
		"this node {X:0 Y:0 Size:10 Columns:2 Rows:1} at 30": func(c *Config) { c.Options = append(c.Options, sightline.TickRate(30)) },
		"its Lease is not 1s":                                func(c *Config) { c.Lease = time.Second },
	} {
		c := config()
		change(&c)
		_, err := NewGateway(t.Context(), c)
		assert.ErrorContains(t, err, want)
	}
}

// To a node, the death of the NATS server that feeds its watch looks like this, if it is connected to another.
func TestAWatchThatFallsSilentStartsAgain(t *testing.T) {
	embedded, err := Embed(0, "")
	require.NoError(t, err)
	defer embedded.Close()
	config := gameConfig(1)
	config.URL, config.Lease = embedded.URL(), shortestLease
	w, err := NewWorker(t.Context(), config)
	require.NoError(t, err)
	defer w.w.Leave()

	js, err := jetstream.New(w.w.Store.Connection.NATS)
	require.NoError(t, err)
	stream, err := js.Stream(t.Context(), "KV_sightline-state")
	require.NoError(t, err)
	assert.False(t, stream.CachedInfo().Config.AllowDirect, "a replica that is behind must not answer reads")
	for name := range stream.ConsumerNames(t.Context()).Name() {
		_ = stream.DeleteConsumer(t.Context(), name) // one that was slow to start may be going already
	}
	written, err := w.w.Store.Values.Edit(t.Context(), "key", func([]byte) ([]byte, bool) { return []byte("value"), true })
	require.NoError(t, err)

	ctx, cancel := context.WithTimeout(t.Context(), 9*time.Second) // the client library would notice after ten
	defer cancel()
	require.NoError(t, w.w.Store.Tasks.Await(ctx, func() bool { return w.w.Store.Values.Seen() >= written.Revision }))
}
