package rooms_test

import (
	"context"
	"fmt"
	"log/slog"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sightline/sightline"
	"github.com/sightline/sightline/rooms"
	"github.com/sightline/sightline/transport"
)

type (
	// Sign marks an entity as a room's.
	Sign struct{ Room byte }
	// Travel is a command.
	Travel struct{ To string }
	// Goodbye is an event.
	Goodbye struct{ From string }
)

func rigSchema() *sightline.Schema {
	schema := sightline.NewSchema()
	sightline.Replicate[Sign](schema)
	sightline.RegisterCommand[Travel](schema)
	sightline.RegisterEvent[Goodbye](schema)
	return schema
}

// admit takes a credential of the form name@room.
func admit(_ context.Context, credential []byte) (sightline.Login, error) {
	name, room, _ := strings.Cut(string(credential), "@")
	return sightline.Login{Identity: name, Room: room, Data: []byte("login")}, nil
}

// rig is a hub whose rooms have names of one letter, stepped with its clients on the test's goroutine.
type rig struct {
	*rooms.Hub
	t       *testing.T
	links   []*transport.Link
	clients []*client
	// schema is for the rooms that are opened from now on.
	schema *sightline.Schema
	// running is set if Run ticks the hub.
	running bool

	mu    sync.Mutex
	story []string
}

type client struct {
	*sightline.Client
	goodbyes []string
	ended    error
}

func newRig(t *testing.T) *rig {
	hub, err := rooms.New(rooms.Config{Admit: admit, Threads: 2, HandshakeTimeout: time.Hour, Logger: slog.New(slog.DiscardHandler)})
	require.NoError(t, err)
	t.Cleanup(func() { hub.Shutdown("the test is over") })
	return &rig{Hub: hub, t: t, schema: rigSchema()}
}

func (r *rig) note(words ...any) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.story = append(r.story, strings.TrimSpace(fmt.Sprintln(words...)))
}

func (r *rig) told() []string {
	r.mu.Lock()
	defer r.mu.Unlock()
	return slices.Clone(r.story)
}

// open makes a room with so many signs, which has been running for some ticks, and lets its players travel.
func (r *rig) open(name string, signs, age int, options ...sightline.ServerOption) *rooms.Room {
	defaults := []sightline.ServerOption{sightline.Timeout(0), sightline.OnFault(func(fault error) { r.t.Errorf("room %s: %v", name, fault) })}
	server, err := sightline.NewServer(sightline.NewWorld(), r.schema, append(defaults, options...)...)
	require.NoError(r.t, err)
	for range signs {
		server.Spawn(func(e sightline.Entity) { sightline.Set(server, e, Sign{name[0]}) })
	}
	for range age {
		require.NoError(r.t, server.Tick())
	}
	server.OnJoin(func(player sightline.PlayerID, identity string) {
		r.note(identity, "joined", name, "from", string(server.JoinData(player)))
	})
	server.OnResume(func(player sightline.PlayerID) { r.note(server.Identity(player), "resumed in", name) })
	server.OnLeave(func(player sightline.PlayerID) { r.note(server.Identity(player), "left", name) })
	sightline.OnCommand(server, func(player sightline.PlayerID, travel Travel) {
		assert.NoError(r.t, sightline.Emit(server, Goodbye{name}, sightline.ToPlayers(player)))
		if err := r.Room(name).Move(player, r.Room(travel.To), []byte(name)); err != nil {
			r.note(err)
		}
	})
	room, err := r.Open(name, server)
	require.NoError(r.t, err)
	return room
}

func (r *rig) link(seed uint64, faults transport.Faults) transport.Conn {
	link := transport.NewLink(seed, faults)
	r.links = append(r.links, link)
	r.Accept(link.ServerEnd())
	return link.ClientEnd()
}

func (r *rig) pipe() transport.Conn { return r.link(0, transport.Faults{}) }

func (r *rig) over(conn transport.Conn, credential string) *client {
	return r.keep(sightline.NewClient(sightline.NewWorld(), rigSchema(), conn, sightline.Credential([]byte(credential)),
		sightline.OnFault(func(fault error) { r.t.Errorf("a client: %v", fault) })))
}

func (r *rig) keep(made *sightline.Client, err error) *client {
	require.NoError(r.t, err)
	c := &client{Client: made}
	r.t.Cleanup(c.Close)
	sightline.OnEvent(made, func(goodbye Goodbye) { c.goodbyes = append(c.goodbyes, goodbye.From) })
	r.clients = append(r.clients, c)
	return c
}

func (r *rig) until(done func() bool) {
	r.t.Helper()
	for start := time.Now(); !done(); time.Sleep(10 * time.Microsecond) {
		require.Less(r.t, time.Since(start), 10*time.Second, "the story so far: %q", r.told())
		r.step(1)
	}
}

func (r *rig) step(ticks int) {
	r.t.Helper()
	for range ticks {
		if r.running {
			time.Sleep(2 * time.Millisecond)
		} else {
			r.Tick()
		}
		for _, link := range r.links {
			link.Advance()
		}
		for _, c := range r.clients {
			c.ended = c.Update()
			for _, sign := range sightline.All[Sign](c) {
				require.Equal(r.t, c.Room(), string(sign.Room), "a client holds another room's entity")
			}
		}
	}
}

// reach waits until a client holds so many signs of a room.
func (r *rig) reach(c *client, room string, signs int) *client {
	r.t.Helper()
	r.until(func() bool {
		require.NoError(r.t, c.ended)
		held := 0
		for range sightline.All[Sign](c) {
			held++
		}
		return c.Connected() && c.Room() == room && held == signs
	})
	return c
}

func (r *rig) travel(c *client, room string, signs int) {
	r.t.Helper()
	require.NoError(r.t, sightline.Send(c.Client, Travel{room}))
	r.reach(c, room, signs)
}

func (r *rig) end(c *client) transport.Closed {
	r.t.Helper()
	r.until(func() bool { return c.ended != nil })
	return transport.ReasonFor(c.ended)
}
