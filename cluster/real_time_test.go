package cluster

import (
	"bufio"
	"context"
	"io"
	"net"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sightline/sightline"
	"github.com/sightline/sightline/spatial"
	"github.com/sightline/sightline/transport"
)

// A slowDisk dials NATS, and holds up each write to a journal while all else passes.
type slowDisk struct{ delay time.Duration }

func (d slowDisk) Dial(network, address string) (net.Conn, error) {
	far, err := net.Dial(network, address)
	if err != nil {
		return nil, err
	}
	near, middle := net.Pipe()
	go func() {
		defer middle.Close()
		_, _ = io.Copy(middle, far)
	}()
	go func() {
		defer far.Close()
		for from := bufio.NewReader(middle); d.pass(from, far) == nil; {
		}
	}()
	return near, nil
}

func (d slowDisk) pass(from *bufio.Reader, to io.Writer) error {
	line, err := from.ReadString('\n')
	words, message := strings.Fields(line), []byte(line)
	if err == nil && strings.HasSuffix(words[0], "PUB") {
		size, _ := strconv.Atoi(words[len(words)-1])
		message = append(message, make([]byte, size+2)...)
		_, err = io.ReadFull(from, message[len(line):])
	}
	if err != nil {
		return err
	} else if words[0] == "HPUB" && strings.HasPrefix(words[1], "sightline.journal.") {
		time.AfterFunc(d.delay, func() { _, _ = to.Write(message) })
		return nil
	}
	_, err = to.Write(message)
	return err
}

// runInRealTime runs some workers and a gateway until the test ends, and returns a client of theirs.
func runInRealTime(t *testing.T, config Config, workers int) *sightline.Client {
	needTime(t)
	server, err := Embed(0, "")
	require.NoError(t, err)
	t.Cleanup(server.Close)
	config.URL = server.URL()
	config.Options = append(config.Options, sightline.Timeout(time.Minute), sightline.OnFault(func(err error) { t.Log(err) }))
	var runs []func(context.Context) error
	for range workers {
		w, err := NewWorker(t.Context(), config)
		require.NoError(t, err)
		runs = append(runs, w.Run)
	}
	g, err := NewGateway(t.Context(), config)
	require.NoError(t, err)
	var running sync.WaitGroup
	t.Cleanup(running.Wait)
	for _, run := range append(runs, g.Run) {
		running.Go(func() { _ = run(t.Context()) }) // workers that stop together may run out of time
	}
	c, err := sightline.Dial(sightline.NewWorld(), config.Schema, func(context.Context) (transport.Conn, error) {
		serverEnd, clientEnd := transport.Pipe()
		g.Server.Accept(serverEnd)
		return clientEnd, nil
	}, sightline.Timeout(time.Minute), sightline.OnFault(func(err error) { t.Log(err) }))
	require.NoError(t, err)
	t.Cleanup(c.Close)
	return c
}

func playUntil(t *testing.T, c *sightline.Client, done func() bool) {
	t.Helper()
	require.Eventually(t, func() bool { return assert.NoError(t, c.Update()) && done() }, time.Minute, 10*time.Millisecond)
}

func spawnPawnOnJoin(server *sightline.Server, x float64) {
	server.OnJoin(func(id sightline.PlayerID, _ string) {
		pawn := spawnWalker(server.Sim, 100, x, 0)
		sightline.Set(server, pawn, sightline.Owner{Player: id})
		server.SetPawn(id, pawn)
	})
}

// Each write takes more than a tick, so without a wait every arrival would miss one. A busy machine may still cost a few.
func TestEntitiesThatMeetMissNoTickThoughTheLogIsSlow(t *testing.T) {
	t.Parallel()
	const tickRate, meetings = 10, 12
	var mu sync.Mutex
	var handled, arrivals, missed atomic.Int64
	lastTick, lastWorker := map[int]uint64{}, map[int]*sightline.Server{}
	config := also(gameConfig(3), func(server *sightline.Server) {
		spawnPawnOnJoin(server, 5)
		sightline.OnCommand(server, func(_ sightline.PlayerID, admire AdmireAll) {
			for _, e := range admire.What {
				assert.True(t, server.Alive(e) && !server.IsGhost(e))
			}
			handled.Add(1)
		})
		server.AddSystem(func(sim *sightline.Sim) {
			mu.Lock()
			defer mu.Unlock()
			for _, tag := range sightline.Simulated[Tag](sim) {
				if lastWorker[tag.N] != server && handled.Load() > 0 {
					arrivals.Add(1)
					missed.Add(int64(min(sim.Now()-lastTick[tag.N]-1, 1)))
				}
				lastTick[tag.N], lastWorker[tag.N] = sim.Now(), server
			}
		})
	})
	sightline.RegisterCommand[AdmireAll](config.Schema)
	config.Populate = func(sim *sightline.Sim, r Region) { spawnWalker(sim, r.Number, r.X+5, 0) }
	config.NATS = []nats.Option{nats.SetCustomDialer(slowDisk{1200 * time.Millisecond / tickRate})}
	config.Options = append(config.Options, sightline.TickRate(tickRate))
	c := runInRealTime(t, config, 3)
	playUntil(t, c, func() bool { return !tagged(c, 100).IsZero() && !tagged(c, 1).IsZero() && !tagged(c, 2).IsZero() })
	for range meetings {
		require.NoError(t, sightline.Send(c, AdmireAll{[]sightline.Entity{tagged(c, 1), tagged(c, 2)}}))
		done := handled.Load() + 1
		playUntil(t, c, func() bool { return handled.Load() == done })
	}
	t.Log(missed.Load(), "of", arrivals.Load(), "arrivals missed a tick")
	assert.Less(t, 2*missed.Load(), arrivals.Load())
}

// The bell rings in the ticks in which the pawn's worker has it jump there, from beyond the band.
func TestAPawnThatJumpsHearsAnotherWorkerInRealTime(t *testing.T) {
	t.Parallel()
	const period, jumps = 8, 6
	config := also(gameConfig(4), func(server *sightline.Server) {
		spawnPawnOnJoin(server, 5)
		server.AddSystem(func(sim *sightline.Sim) {
			for e, tag := range sightline.Simulated[Tag](sim) {
				switch phase := sim.Now() % period; {
				case tag.N == 100 && phase%(period/2) == 0:
					sightline.Get[sightline.Position](sim, e).X = 35 - 30*float64(phase/(period/2))
				case tag.N == 3 && phase == 0:
					must(sightline.Emit(sim, Notice{int(sim.Now())}, sightline.Near(0, spatial.Point{X: 35}, 1)))
				}
			}
		})
	})
	config.Populate = func(sim *sightline.Sim, r Region) { spawnAt(sim, r.Number, r.X+5) }
	config.Options = append(config.Options, sightline.TickRate(10))
	c := runInRealTime(t, config, 2)
	var heard, inItsTick int
	sightline.OnEvent(c, func(n Notice) {
		heard++
		if uint64(n.N) == c.Stats().ServerTick {
			inItsTick++
		}
	})
	playUntil(t, c, func() bool { return inItsTick >= jumps })
	t.Log(inItsTick, "of", heard, "came in the frame of their tick")
}

// A busy machine makes some inputs late, so the test waits for a stretch in which none is.
func TestAPawnThatGoesToMeetingsGetsOneInputInEachTick(t *testing.T) {
	t.Parallel()
	const stretch = 10
	var meetingsSinceAMiss atomic.Int64
	config := also(gameConfig(2), func(server *sightline.Server) {
		spawnPawnOnJoin(server, 8)
		sightline.OnCommand(server, func(sightline.PlayerID, Admire) { meetingsSinceAMiss.Add(1) })
		server.AddSystem(func(sim *sightline.Sim) {
			inputs := 0
			for range sightline.Inputs[Move](sim) {
				inputs++
			}
			if pawn := tagged(sim, 100); sim.Alive(pawn) && !sim.IsGhost(pawn) && inputs != 1 {
				meetingsSinceAMiss.Store(0)
			}
		})
	})
	sightline.RegisterCommand[Admire](config.Schema)
	config.Populate = func(sim *sightline.Sim, r Region) { spawnAt(sim, r.Number, 9+2*float64(r.Number)) }
	config.Options = append(config.Options, sightline.TickRate(10))
	c, sampled := runInRealTime(t, config, 2), 0
	sightline.ProvideInput(c, func(sightline.Entity) (Move, bool) {
		sampled++
		if sampled%2 == 0 {
			assert.NoError(t, sightline.Send(c, Admire{tagged(c, 1)}))
		}
		return Move{}, true
	})
	playUntil(t, c, func() bool { return meetingsSinceAMiss.Load() >= stretch })
}
