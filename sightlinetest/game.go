// Package sightlinetest lets a game test its own rules: a real server and real clients, stepped together over links
// with seeded faults, and an assertion that a change stayed secret.
package sightlinetest

import (
	"errors"
	"math/rand/v2"
	"slices"

	"github.com/sightline/sightline"
	"github.com/sightline/sightline/internal/client/guest"
	"github.com/sightline/sightline/transport"
)

// T is the part of testing.TB that this package uses.
type T interface {
	Helper()
	Fatalf(format string, args ...any)
}

// Game is a server and its clients. The same calls always give the same bytes.
type Game struct {
	*sightline.Server
	// Clients are those that Step updates.
	Clients []*Client
	// Seed is mixed into the faults of each link that Join makes.
	Seed uint64
	// TickAll, if set, is what Step calls in place of the server's Tick: that of a cluster.Local, say. Server may then
	// be set to whichever of its nodes is to take the next call.
	TickAll func() error

	t      T
	schema *sightline.Schema
	faults []error
}

// Client is one player's client.
type Client struct {
	*sightline.Client
	ID sightline.PlayerID
	// Link is nil after JoinOver.
	Link *transport.Link
	// Ended is why the connection ended, for a client that Step no longer updates.
	Ended *transport.Closed

	transcript transcript
}

// New makes a server with a world of its own and no timeout.
func New(t T, schema *sightline.Schema, options ...sightline.ServerOption) *Game {
	t.Helper()
	g := &Game{t: t, schema: schema}
	defaults := []sightline.ServerOption{
		sightline.Timeout(0), sightline.TokenSource(rand.NewChaCha8([32]byte{})), sightline.OnFault(g.noteFault),
	}
	var err error
	g.Server, err = sightline.NewServer(sightline.NewWorld(), schema, append(defaults, options...)...)
	g.check(err)
	return g
}

func (g *Game) check(err error) {
	g.t.Helper()
	if err != nil {
		g.t.Fatalf("%v", err)
	}
}

func (g *Game) noteFault(fault error) { g.faults = append(g.faults, fault) }

// TakeFaults returns the faults that the server and the clients have reported since the last call.
func (g *Game) TakeFaults() (faults []error) {
	faults, g.faults = g.faults, nil
	return faults
}

// Join adds a player whose link has these faults in both directions.
func (g *Game) Join(faults transport.Faults, options ...sightline.ClientOption) *Client {
	g.t.Helper()
	id := g.AddPlayer()
	link := transport.NewLink(g.Seed<<32+uint64(id), faults)
	c := g.JoinOver(id, link.ServerEnd(), link.ClientEnd(), options...)
	c.Link = link
	return c
}

// JoinOver gives a player a new client, over the two ends of any connection.
func (g *Game) JoinOver(id sightline.PlayerID, serverEnd, clientEnd transport.Conn, options ...sightline.ClientOption) *Client {
	g.t.Helper()
	c := &Client{ID: id}
	g.check(g.Connect(id, &serverRecorder{recorder{Conn: serverEnd, game: g, client: c}}))
	var err error
	options = append([]sightline.ClientOption{sightline.OnFault(g.noteFault)}, options...)
	c.Client, err = sightline.NewClient(sightline.NewWorld(), g.schema, clientEnd, options...)
	g.check(err)
	guest.Of(c.Client).Tap = func(conn transport.Conn) transport.Conn {
		return &clientRecorder{recorder{Conn: conn, game: g, client: c}}
	}
	g.Clients = append(g.Clients, c)
	return c
}

// Step runs so many ticks. After each, every client updates and every link moves on. It fails the test for any error,
// but for the end of a connection that the game itself ended.
func (g *Game) Step(ticks int) {
	g.t.Helper()
	for range ticks {
		if g.TickAll != nil {
			g.check(g.TickAll())
		} else {
			g.check(g.Tick())
		}
		for _, c := range g.Clients {
			err := c.Update()
			c.Ended = endedByGame(err)
			if c.Ended == nil {
				g.check(err)
			}
			if c.Link != nil {
				c.Link.Advance()
			}
		}
		g.Clients = slices.DeleteFunc(g.Clients, func(c *Client) bool { return c.Ended != nil })
	}
}

func endedByGame(err error) *transport.Closed {
	why, closed := errors.AsType[*transport.Closed](err)
	if closed && slices.Contains([]transport.Code{transport.Left, transport.Kicked, transport.ShuttingDown, transport.Replaced}, why.Code) {
		return why
	}
	return nil
}
