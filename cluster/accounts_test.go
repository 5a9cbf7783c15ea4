package cluster

import (
	"context"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sightline/sightline"
	"github.com/sightline/sightline/spatial"
)

func accountsConfig(log *[]string) Config {
	config := also(lobbyConfig(log), func(server *sightline.Server) {
		server.OnJoin(func(player sightline.PlayerID, _ string) { *log = append(*log, string(server.JoinData(player))) })
	})
	config.Options = append(config.Options, sightline.Admit(func(_ context.Context, name []byte) (sightline.Login, error) {
		return sightline.Login{Identity: string(name), Data: []byte("loaded")}, nil
	}))
	return config
}

func TestALoginTakesOverItsPlayerFromAnotherGateway(t *testing.T) {
	var log, leavers []string
	const name = "ada.> *"
	rig := newRig(t, also(accountsConfig(&log), func(server *sightline.Server) {
		server.OnLeave(func(player sightline.PlayerID) { leavers = append(leavers, server.Identity(player)) })
	}), 3, 2)
	first, _ := rig.accept(0, sightline.Credential([]byte(name)))
	require.NoError(t, rig.until(first, first.Connected))
	require.NoError(t, rig.run(first, 3))
	second, _ := rig.accept(1, sightline.Credential([]byte(name)))
	require.NoError(t, rig.until(second, func() bool { return !tagged(second, 1).IsZero() }))
	assert.Equal(t, first.Player(), second.Player())
	assert.Equal(t, &Secret{7}, sightline.Get[Secret](second, tagged(second, 1)))
	assert.ErrorContains(t, rig.run(first, 10), "connected again")
	assert.Equal(t, []string{"loaded", "joined " + name, "resumed"}, log)
	for _, n := range rig.nodes {
		assert.Equal(t, second.Player(), n.Server.FindPlayer(name))
		assert.Equal(t, name, n.Server.Identity(second.Player()))
	}

	rig.Workers[0].Server.RemovePlayer(second.Player(), "")
	assert.Error(t, rig.run(second, 10))
	assert.Contains(t, leavers, name)
	assert.NotContains(t, leavers, "")
	assert.Zero(t, rig.Gateways[0].Server.FindPlayer(name))
	third, _ := rig.accept(0, sightline.Credential([]byte(name)), sightline.Resume(second.Token()))
	require.NoError(t, rig.until(third, third.Connected))
	assert.NotEqual(t, second.Player(), third.Player())
	assert.Equal(t, third.Player(), rig.Workers[2].Server.FindPlayer(name))
}

func TestLoginsAtTwoGatewaysAtOnceLeaveOnePlayer(t *testing.T) {
	var log []string
	rig := newRig(t, accountsConfig(&log), 3, 2)
	a, _ := rig.accept(0, sightline.Credential([]byte("ada")))
	b, _ := rig.accept(1, sightline.Credential([]byte("ada")))
	for range 10_000 {
		require.NoError(t, rig.Tick())
		endedA, endedB := a.Update(), b.Update()
		if a.Connected() && endedB != nil || b.Connected() && endedA != nil {
			break
		}
		require.False(t, endedA != nil && endedB != nil, "both were turned away: %v, %v", endedA, endedB)
	}
	require.NotEqual(t, a.Connected(), b.Connected())
	require.NoError(t, rig.Tick())
	for _, n := range rig.nodes {
		assert.Equal(t, []sightline.PlayerID{max(a.Player(), b.Player())}, n.Server.Players())
	}
}

func TestSeatsAndLayersAreUniqueAcrossNodes(t *testing.T) {
	var log []string
	rig := newRig(t, accountsConfig(&log), 2, 1)
	seat, layers := rig.Workers[0].Server.AddPlayerAs("ada"), map[spatial.Layer]bool{}
	for _, n := range rig.nodes {
		assert.Equal(t, seat, n.Server.AddPlayerAs("ada"))
		layer, err := n.Server.NewLayer()
		require.NoError(t, err)
		assert.GreaterOrEqual(t, layer, spatial.Layer(1<<31))
		layers[layer] = true
	}
	assert.Len(t, layers, len(rig.nodes))
	c, _ := rig.accept(0, sightline.Credential([]byte("ada")))
	require.NoError(t, rig.until(c, c.Connected))
	assert.Equal(t, seat, c.Player())
	assert.Equal(t, []string{"loaded", "joined ada"}, log)
}

func TestAnOlderClientJoinsAndResumesThroughAnyGateway(t *testing.T) {
	var log []string
	config := lobbyConfig(&log)
	config.Options = append(config.Options, sightline.AdmitOlderClients())
	sightline.Replicate[struct{ Glow int }](config.Schema)
	rig := newRig(t, config, 2, 2)
	first, _ := rig.accept(0)
	require.NoError(t, rig.until(first, func() bool { return !tagged(first, 1).IsZero() }))
	second, _ := rig.accept(1, sightline.Resume(first.Token()))
	require.NoError(t, rig.until(second, func() bool { return !tagged(second, 1).IsZero() }))
	assert.Equal(t, first.Player(), second.Player())
	assert.Equal(t, &Secret{7}, sightline.Get[Secret](second, tagged(second, 1)))
}
