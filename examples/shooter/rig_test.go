package main

import (
	"bufio"
	"context"
	"io"
	"math"
	"os"
	"os/exec"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sightline/sightline"
	"github.com/sightline/sightline/examples/shooter/game"
	"github.com/sightline/sightline/spatial"
	"github.com/sightline/sightline/transport/ws"
)

const (
	patience = time.Minute // only a fault exhausts it, even on a busy machine
	poll     = 20 * time.Millisecond
)

func needBindings(t *testing.T) {
	if os.Getenv("SIGHTLINE_BINDINGS") != "1" {
		t.Skip("this test builds the game's client, which is slow, and runs with SIGHTLINE_BINDINGS=1")
	}
}

func command(t *testing.T, name string, args ...string) {
	t.Helper()
	output, err := exec.CommandContext(t.Context(), name, args...).CombinedOutput()
	require.NoError(t, err, "%s", output)
}

// serve runs the command as a user would, and returns its address.
func serve(t *testing.T, o options) (address string) {
	o.listen = "127.0.0.1:0"
	ctx, stop := context.WithCancel(context.Background())
	printed, out := io.Pipe()
	ended := make(chan error, 1)
	go func() {
		ended <- run(ctx, o, out)
		out.Close()
	}()
	t.Cleanup(func() {
		stop()
		assert.NoError(t, <-ended)
	})
	for lines := bufio.NewScanner(printed); lines.Scan(); {
		if rest, found := strings.CutPrefix(lines.Text(), "Play at http://"); found {
			return strings.Fields(rest)[0]
		}
	}
	require.FailNow(t, "the server did not start")
	return ""
}

// An opponent is a Go client in the first match. It follows a path, and shoots when it is told to.
type opponent struct {
	mu       sync.Mutex
	client   *sightline.Client
	path     []spatial.Point
	shooting bool
}

func newOpponent(t *testing.T, address, name string) *opponent {
	client, err := sightline.Dial(sightline.NewWorld(), game.Schema(), ws.Dialer("ws://"+address+"/play"), sightline.Credential([]byte(name)))
	require.NoError(t, err)
	require.NoError(t, game.SetUpClient(client))
	require.NoError(t, sightline.Send(client, game.Join{Match: "Match 1"}))
	o := &opponent{client: client}
	sightline.ProvideInput(client, o.decide)
	var running sync.WaitGroup
	t.Cleanup(running.Wait)
	running.Go(func() {
		defer o.locked(client.Close)
		for before := time.Now(); t.Context().Err() == nil && err == nil; time.Sleep(time.Second / game.TickRate) {
			elapsed := time.Since(before)
			before = before.Add(elapsed)
			o.locked(func() { err = client.Advance(elapsed) })
		}
		assert.NoError(t, err)
	})
	o.await(t, func() bool { return client.Alive(client.Pawn(client.Player())) })
	return o
}

func (o *opponent) locked(f func()) {
	o.mu.Lock()
	defer o.mu.Unlock()
	f()
}

func (o *opponent) await(t *testing.T, done func() bool) {
	t.Helper()
	require.Eventually(t, func() (is bool) {
		o.locked(func() { is = done() })
		return is
	}, patience, poll)
}

func (o *opponent) decide(e sightline.Entity) (controls game.Controls, given bool) {
	c := o.client
	if e != c.Pawn(c.Player()) {
		return controls, false
	}
	here := game.PlaceOf(c, e)
	if len(o.path) > 0 && game.Distance(here, o.path[0]) < 0.1 {
		o.path = o.path[1:]
	} else if len(o.path) > 0 {
		heading := game.Bearing(here, o.path[0])
		controls = game.Controls{MoveX: float32(math.Cos(heading)), MoveY: float32(math.Sin(heading)), Aim: float32(heading)}
	}
	for enemy := range game.Enemies(c, c.Team(c.Player())) {
		if at, drawn := c.DrawAt(enemy); drawn && o.shooting {
			controls.Aim, controls.Fire = float32(game.Bearing(here, at)), true
		}
	}
	return controls, true
}

// toRedsDoor leads from where Blue starts.
var toRedsDoor = []spatial.Point{{X: 33.5, Y: 20.5}, {X: 23, Y: 20.5}, {X: 23, Y: 15.5}, {X: 6.5, Y: 15.5}, {X: 6.5, Y: 5.5}}
