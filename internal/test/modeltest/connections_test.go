package modeltest

import (
	"hash/crc64"
	"slices"

	"github.com/stretchr/testify/require"

	"github.com/sightline/sightline"
	"github.com/sightline/sightline/transport"
)

var linkFaults = []transport.Faults{
	{},
	{Loss: 0.1, Repeat: 0.1, Reorder: 0.2, Delay: 2, Jitter: 2},
	{Loss: 0.3},
	{Delay: 5},
	{Loss: 0.05, Delay: 12, Jitter: 6},
	{Repeat: 0.5, Reorder: 0.5},
	{Loss: 0.05, Delay: 3},
	{Delay: 1},
}

// sent stands for one packet from the server.
type sent struct {
	Tick, Size int
	Digest     uint64
}

type recorder struct {
	transport.Conn
	client *client
}

var digestTable = crc64.MakeTable(crc64.ISO)

func (r recorder) Send(packet []byte) error {
	const smallestBound = 4 // of a frame on a link that loses nothing, in packets
	c := r.client
	c.packets = append(c.packets, sent{c.game.tick, len(packet), crc64.Checksum(packet, digestTable)})
	if first := len(c.packets) - smallestBound; first >= 0 && c.packets[first].Tick == c.game.tick {
		c.fullAt = c.game.tick
	}
	return r.Conn.Send(packet)
}

func (g *game) join() {
	p := &player{id: g.server.AddPlayer(), views: map[int][]*state{}}
	c := &client{player: p, game: g, wasFull: map[int]bool{}, faults: linkFaults[(int(g.seed)+int(p.id))%len(linkFaults)]}
	g.model.players, g.clients, g.observed[p.id] = append(g.model.players, p), append(g.clients, c), map[entity]bool{}
	c.metered = !g.roomy && g.oneIn(3)
	c.changeBudget()
	c.start(c.dial())
}

func (c *client) changeBudget() {
	if g := c.game; c.metered {
		require.True(g.t, g.server.SetBudget(c.id, g.server.TickRate()*oneOf(g, 0, 150+g.entities/4, 400, 1500)))
	}
}

// dial returns the client's end of a new connection.
func (c *client) dial() transport.Conn {
	c.link, c.troubledAt = transport.NewLink(c.game.random.Uint64(), c.faults), c.game.tick
	require.NoError(c.game.t, c.game.server.Connect(c.id, recorder{c.link.ServerEnd(), c}))
	c.dialedAt = c.game.tick
	return c.link.ClientEnd()
}

// changePlayers never removes the first player, whose bytes some tests compare.
func (g *game) changePlayers() {
	// A client may be cut off only once its handshake is surely done, which must not depend on what others are sent.
	const handshakeTicks = 30
	c := oneOf(g, g.clients...)
	switch draw := g.random.IntN(60); {
	case draw < 4:
		c.team = sightline.TeamID(g.random.IntN(3))
		require.True(g.t, g.server.SetTeam(c.id, c.team))
	case draw < 6 && len(g.clients) <= g.size.players:
		g.join()
	case draw == 6 && c != g.clients[0]:
		require.True(g.t, g.server.RemovePlayer(c.id, ""))
		c.left = true
		g.clients = slices.DeleteFunc(g.clients, func(c *client) bool { return c.left })
		g.model.players = slices.DeleteFunc(g.model.players, func(p *player) bool { return p.left })
	case draw >= 52:
		c.changeBudget()
	case g.tick-c.dialedAt < handshakeTicks:
	case draw < 9:
		c.resume(draw == 7)
	case draw < 12:
		outage := transport.Faults{Loss: 1}
		c.link.SetFaults(oneOf(g, outage, c.faults), oneOf(g, outage, c.faults))
		c.troubledAt = g.tick + oneOf(g, 3, 20, 80)
	}
}

// resume moves the session to another connection, and if restart is set, to another client too.
func (c *client) resume(restart bool) {
	if restart || !c.Connected() {
		c.start(c.dial(), sightline.Resume(c.Token()))
	} else {
		require.NoError(c.game.t, c.Reconnect(c.dial()))
	}
}
