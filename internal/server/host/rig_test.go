package host_test

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/sightline/sightline"
	"github.com/sightline/sightline/internal/test/loopback"
	"github.com/sightline/sightline/systems/audience"
	"github.com/sightline/sightline/transport"
)

type (
	// Tag numbers an entity.
	Tag struct{ Number int }
	// Chat is a command.
	Chat struct{ Text string }
)

func rigSchema() *sightline.Schema {
	schema := sightline.NewSchema()
	sightline.Replicate[Tag](schema)
	sightline.Replicate[Purse](schema, audience.Owner)
	sightline.RegisterCommand[Chat](schema)
	return schema
}

const password = "sesame"

func checkPassword(_ context.Context, credential []byte) (string, error) {
	if string(credential) != password {
		return "", errors.New("row 7 of the accounts has another password")
	}
	return "ada", nil
}

// rig is a server that strangers connect to, stepped with its clients on the test's goroutine.
type rig struct {
	*sightline.Server
	t       *testing.T
	clients []*client
	// story has the server's callbacks, in order.
	story  []string
	faults []error
}

type client struct {
	*sightline.Client
	story []string
	ended error
}

// newRig has no timeout unless it is given one, since its ticks keep no pace with the sockets.
func newRig(t *testing.T, options ...sightline.ServerOption) *rig {
	r := &rig{t: t}
	defaults := []sightline.ServerOption{
		sightline.Timeout(0), sightline.Grace(time.Hour), sightline.Authenticate(checkPassword),
		sightline.OnFault(func(fault error) { r.faults = append(r.faults, fault) }),
	}
	var err error
	r.Server, err = sightline.NewServer(sightline.NewWorld(), rigSchema(), append(defaults, options...)...)
	require.NoError(t, err)
	t.Cleanup(func() { r.Shutdown("the test is over") })
	note := func(words ...any) { r.story = append(r.story, fmt.Sprint(words...)) }
	r.OnJoin(func(id sightline.PlayerID, identity string) { note("join ", id, " ", identity) })
	r.OnDisconnect(func(id sightline.PlayerID, cause error) {
		note("disconnect ", id, " ", transport.ReasonFor(cause).Code)
	})
	r.OnResume(func(id sightline.PlayerID) { note("resume ", id) })
	r.OnLeave(func(id sightline.PlayerID) { note("leave ", id) })
	return r
}

func onEachTransport(t *testing.T, test func(*testing.T, loopback.Transport)) {
	loopback.ForbidLeaks(t)
	for _, tr := range []loopback.Transport{loopback.Memory, loopback.WS, loopback.QUIC, loopback.WebTransport} {
		t.Run(tr.Name, func(t *testing.T) {
			t.Parallel()
			test(t, tr)
		})
	}
}

func (r *rig) spawn(number int) sightline.Entity {
	return r.Spawn(func(e sightline.Entity) { sightline.Set(r, e, Tag{number}) })
}

func withPassword(options []sightline.ClientOption) []sightline.ClientOption {
	return append([]sightline.ClientOption{sightline.Credential([]byte(password))}, options...)
}

// over makes a client that the rig updates, and that stays on one connection.
func (r *rig) over(conn transport.Conn, options ...sightline.ClientOption) *client {
	return r.keep(sightline.NewClient(sightline.NewWorld(), rigSchema(), conn, withPassword(options)...))
}

// dial makes a client that the rig updates, and that reconnects by itself.
func (r *rig) dial(dial transport.Dialer, options ...sightline.ClientOption) *client {
	return r.keep(sightline.Dial(sightline.NewWorld(), rigSchema(), dial, withPassword(options)...))
}

// pipe returns the client's end of a connection that the server has accepted.
func (r *rig) pipe() transport.Conn {
	serverEnd, clientEnd := transport.Pipe()
	r.Accept(serverEnd)
	return clientEnd
}

func (r *rig) keep(made *sightline.Client, err error) *client {
	require.NoError(r.t, err)
	c := &client{Client: made}
	r.t.Cleanup(c.Close)
	c.OnConnect(func() { c.story = append(c.story, "connect") })
	c.OnDisconnect(func(error) { c.story = append(c.story, "disconnect") })
	c.OnSpawned(func(e sightline.Entity) {
		c.story = append(c.story, fmt.Sprint("spawn ", sightline.Get[Tag](c, e).Number))
	})
	c.OnRemoved(func(e sightline.Entity, _ sightline.Reason) {
		c.story = append(c.story, fmt.Sprint("remove ", sightline.Get[Tag](c, e).Number))
	})
	r.clients = append(r.clients, c)
	return c
}

func (r *rig) step(ticks int) {
	for range ticks {
		require.NoError(r.t, r.Tick())
		for _, c := range r.clients {
			c.ended = c.Update()
		}
	}
}

func (r *rig) until(done func() bool) {
	r.t.Helper()
	for start := time.Now(); !done(); time.Sleep(time.Millisecond) {
		require.Less(r.t, time.Since(start), 20*time.Second, "the server's story so far: %q", r.story)
		r.step(1)
	}
}

// beside updates the clients during a call that waits for their acks.
func (r *rig) beside(call func()) {
	var done atomic.Bool
	go func() {
		defer done.Store(true)
		call()
	}()
	for ; !done.Load(); time.Sleep(time.Millisecond) {
		for _, c := range r.clients {
			c.ended = c.Update()
		}
	}
}

// settle waits until the server knows that c has connected.
func (r *rig) settle(c *client) *client {
	r.t.Helper()
	c.ended = nil
	r.until(func() bool { return c.Connected() || c.ended != nil })
	require.NoError(r.t, c.ended)
	heard := false
	sightline.OnCommand(r.Server, func(from sightline.PlayerID, _ Chat) { heard = heard || from == c.Player() })
	require.NoError(r.t, sightline.Send(c.Client, Chat{}))
	r.until(func() bool { return heard })
	acked := r.Now()
	r.until(func() bool { return c.Stats().ServerTick >= acked }) // or Close would wait for the ack
	return c
}

// end waits for the reason for which c's connection ends for good.
func (r *rig) end(c *client) transport.Closed {
	r.t.Helper()
	r.until(func() bool { return c.ended != nil })
	var why *transport.Closed
	require.ErrorAs(r.t, c.ended, &why)
	return *why
}

// stopUpdating is a client's process that hangs.
func (r *rig) stopUpdating(c *client) {
	r.clients = slices.DeleteFunc(r.clients, func(other *client) bool { return other == c })
}

func (c *client) holds() (numbers []int) {
	for _, tag := range sightline.All[Tag](c) {
		numbers = append(numbers, tag.Number)
	}
	slices.Sort(numbers)
	return numbers
}

// broken is what a transport closes with when its link fails.
var broken = transport.Closed{Code: transport.TimedOut, Reason: "the link failed"}
