package integration

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sightline/sightline"
	"github.com/sightline/sightline/sightlinetest"
	"github.com/sightline/sightline/transport"
)

func withPrefabs(count int, rename func(int) string) *sightline.Schema {
	schema := sightline.NewSchema()
	for i := range count {
		schema.Prefab(fmt.Sprint(i, rename(i), "/assets/prefabs/environment/forest/tree.prefab"))
	}
	return schema
}

func TestTheLimitsOnPrefabsAndCredentials(t *testing.T) {
	same := func(int) string { return "" }
	schema, credential := withPrefabs(4096, same), make([]byte, 8<<10)
	server, err := sightline.NewServer(sightline.NewWorld(), schema, sightline.OnFault(func(error) {}),
		sightline.Authenticate(func(_ context.Context, got []byte) (string, error) {
			assert.Len(t, got, len(credential))
			return "", nil
		}))
	require.NoError(t, err)
	join := func(schema *sightline.Schema) (*sightline.Client, error) {
		link := transport.NewLink(1, transport.Faults{Loss: 0.1})
		server.Accept(link.ServerEnd())
		client, err := sightline.NewClient(sightline.NewWorld(), schema, link.ClientEnd(), sightline.Credential(credential))
		for ; err == nil && !client.Connected(); time.Sleep(10 * time.Microsecond) {
			err = errors.Join(server.Tick(), client.Update())
		}
		return client, err
	}
	client, err := join(schema)
	require.NoError(t, err)
	_, err = server.SpawnPredicted(client.Player(), 1, 4096, nil)
	require.NoError(t, err)
	require.Eventually(t, func() bool {
		return server.Tick() == nil && client.Update() == nil && len(held[sightline.Prefab](client)) == 1
	}, 15*time.Second, time.Millisecond)
	assert.Equal(t, []sightline.Prefab{{ID: 4096}}, held[sightline.Prefab](client))

	for changed, want := range map[int]string{7: "at prefab 7/", 4000: "among the 64 entries from prefab 39"} {
		_, err = join(withPrefabs(4096, func(i int) string { return map[int]string{changed: "x"}[i] }))
		assert.ErrorContains(t, err, want)
	}
	_, err = join(withPrefabs(4097, same))
	assert.ErrorContains(t, err, "4097 prefabs, past the limit of 4096")
	credential = append(credential, 0)
	_, err = join(schema)
	assert.ErrorContains(t, err, "at most 8192")
}

func TestTheLimitsOnOptions(t *testing.T) {
	for name, c := range map[string]struct{ at, past sightline.ServerOption }{
		"TickRate is 0":    {sightline.TickRate(1), sightline.TickRate(0)},
		"TickRate is 1001": {sightline.TickRate(1000), sightline.TickRate(1001)},
		"Threads":          {sightline.Threads(1024), sightline.Threads(1025)},
		"Budget":           {sightline.Budget(1100), sightline.Budget(1099)},
		"LagCompensation":  {sightline.LagCompensation(time.Second), sightline.LagCompensation(time.Second + time.Millisecond)},
	} {
		g := newGame(t, c.at)
		g.unit(1)
		g.Step(60)
		assert.Equal(t, []health{{1}}, held[health](g.client), name)
		_, err := sightline.NewServer(sightline.NewWorld(), newSchema(), c.past)
		assert.ErrorContains(t, err, name)
	}
	_, clientEnd := transport.Pipe()
	_, err := sightline.NewClient(sightline.NewWorld(), newSchema(), clientEnd, sightline.InputMargin(33))
	assert.ErrorContains(t, err, "from 0 to 32")
}

func TestTheDefaultTimeoutIsTenSeconds(t *testing.T) {
	server, err := sightline.NewServer(sightline.NewWorld(), newSchema(), sightline.OnFault(func(error) {}))
	require.NoError(t, err)
	stranger, _ := transport.Pipe()
	server.Accept(stranger)
	serverEnd, clientEnd := transport.Pipe()
	require.NoError(t, server.Connect(server.AddPlayer(), serverEnd))
	client, err := sightline.NewClient(sightline.NewWorld(), newSchema(), clientEnd)
	require.NoError(t, errors.Join(err, server.Tick(), client.Update()))
	for range 600 {
		require.NoError(t, server.Tick())
	}
	assert.Zero(t, server.Stats().Closed[transport.TimedOut])
	require.NoError(t, server.Tick())
	assert.EqualValues(t, 2, server.Stats().Closed[transport.TimedOut])
}

// letter takes two bytes for its length, from 128 to 16,383, and three up to 2 MiB.
type letter struct{ Text string }

func letterOf(encodedSize int) letter {
	if encodedSize > 16385 {
		encodedSize--
	}
	return letter{strings.Repeat("x", encodedSize-2)}
}

func TestTheLimitsOnMessagesAndValues(t *testing.T) {
	schema := newSchema()
	sightline.RegisterEvent[letter](schema)
	sightline.RegisterCommand[letter](schema)
	g := sightlinetest.New(t, schema)
	c := g.Join(transport.Faults{})
	var events, commands []letter
	sightline.OnEvent(c.Client, func(l letter) { events = append(events, l) })
	sightline.OnCommand(g.Server, func(_ sightline.PlayerID, l letter) { commands = append(commands, l) })
	var crowd []sightline.Entity
	for range 65 {
		crowd = append(crowd, g.Spawn(nil))
	}

	require.NoError(t, sightline.Emit(g, letterOf(4096), sightline.Involving(crowd[:64]...)))
	assert.ErrorContains(t, sightline.Emit(g, letterOf(4097), sightline.ToEveryone()), "limit of 4096")
	assert.ErrorContains(t, sightline.Emit(g, letter{}, sightline.Involving(crowd...)), "from 1 to 64")

	assert.ErrorContains(t, sightline.Send(c.Client, letterOf(16385)), "limit of 16384")
	const header = 5
	for range 15 {
		require.NoError(t, sightline.Send(c.Client, letterOf(16384)))
	}
	require.NoError(t, sightline.Send(c.Client, letterOf(256<<10-15*(16384+header))))
	assert.ErrorIs(t, sightline.Send(c.Client, letter{}), sightline.ErrBacklog)

	titles := sightline.StoreOf[title](g)
	require.NoError(t, titles.Set(crowd[0], title(letterOf(1<<20))))
	assert.ErrorContains(t, titles.Set(crowd[1], title(letterOf(1<<20+1))), "limit of 1048576")

	g.Step(300)
	assert.Equal(t, []letter{letterOf(4096)}, events)
	assert.Len(t, commands, 16)
	var sizes []int
	for _, value := range sightline.StoreOf[title](c).All() {
		sizes = append(sizes, len(value.Text))
	}
	assert.Equal(t, []int{1<<20 - 3}, sizes)
	assert.Empty(t, g.TakeFaults())
}

func TestTheLimitsOnInputs(t *testing.T) {
	for _, c := range []struct {
		entities, size, used int
		fault                string
	}{
		{4, 512, 4, ""}, {1, 513, 0, "limit of 512"}, {8, 447, 8, ""}, {9, 447, 8, "limit of 3600"},
	} {
		schema := newSchema()
		sightline.RegisterInput[letter](schema)
		g := sightlinetest.New(t, schema)
		player, used := g.Join(transport.Faults{}, sightline.InputMargin(32)), 0
		for range c.entities {
			sightline.Set(g, g.Spawn(nil), sightline.Owner{Player: player.ID})
		}
		sightline.ProvideInput(player.Client, func(sightline.Entity) (letter, bool) { return letterOf(c.size), true })
		g.AddSystem(func(sim *sightline.Sim) {
			used = 0
			for range sightline.Inputs[letter](sim) {
				used++
			}
		})
		g.Step(60)
		assert.Equal(t, c.used, used, c)
		assert.Zero(t, g.Stats().Players[0].InputsLost, c)
		if faults := errors.Join(g.TakeFaults()...); c.fault == "" {
			assert.NoError(t, faults)
		} else {
			assert.ErrorContains(t, faults, c.fault)
		}
	}
}

func TestTheLimitOnAnInputsKeys(t *testing.T) {
	schema := newSchema()
	sightline.RegisterInput[nudge](schema)
	g := sightlinetest.New(t, schema)
	c, wanted, keys := g.Join(transport.Faults{}), 4096, map[sightline.Key]bool{}
	sightline.Set(g, g.Spawn(nil), sightline.Owner{Player: c.ID})
	sightline.ProvideInput(c.Client, func(sightline.Entity) (nudge, bool) { return nudge{}, true })
	g.Step(20)
	g.AddSystem(func(sim *sightline.Sim) {
		for in := range sightline.Inputs[nudge](sim) {
			for range wanted {
				keys[in.NextKey()] = true
			}
		}
	})
	g.Step(2)
	assert.Len(t, keys, 2*4096)
	wanted++
	assert.ErrorContains(t, g.Tick(), "4096 keys")
}
