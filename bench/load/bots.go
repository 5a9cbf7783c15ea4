package main

import (
	"context"
	"encoding/json"
	"io"
	"math/rand/v2"
	"sync/atomic"
	"time"

	"github.com/sightline/sightline"
	"github.com/sightline/sightline/ecs"
	"github.com/sightline/sightline/transport"
)

const (
	joinsPerTick = 10
	// heldShare is the share of 30 frames a second that a client must get to count as held.
	heldShare = 0.95
)

// botReport covers the time since the last. The first is sent when all have joined.
type botReport struct {
	// Held is by transport.
	Held                       []int
	Checks, Mismatches, Failed int
	Problem                    string
}

type bot struct {
	*sightline.Client
	transport int
	conn      atomic.Pointer[transport.Conn]
	// frames came in the time for which it was connected, which is online. Both outlast its client.
	frames uint64
	online time.Duration
}

type bots struct {
	plan
	world      world
	schema     *sightline.Schema
	all        []*bot
	tick       int
	report     botReport
	lastTick   time.Time
	reportedAt time.Time
}

// runBots ends when its input does, so that it never outlives the server.
func runBots(in io.Reader, out io.Writer) error {
	b := &bots{schema: newSchema()}
	if err := json.NewDecoder(in).Decode(&b.plan); err != nil {
		return err
	}
	b.world = newWorld(b.Clients)
	ctx, stop := context.WithCancel(context.Background())
	go func() {
		defer stop()
		_, _ = io.Copy(io.Discard, in)
	}()
	return ecs.RunAtRate(ctx, tickRate, func() error {
		connected, err := b.step()
		if started := !b.reportedAt.IsZero(); err != nil || !started && connected < b.Clients || started && time.Since(b.reportedAt) < b.Every {
			return err
		}
		return json.NewEncoder(out).Encode(b.takeReport())
	})
}

func (b *bots) step() (connected int, err error) {
	for range min(joinsPerTick, b.Clients-len(b.all)) {
		b.all = append(b.all, &bot{transport: len(b.all) % len(b.Transports)})
	}
	elapsed := time.Since(b.lastTick)
	b.tick, b.lastTick = b.tick+1, time.Now()
	for i, one := range b.all {
		if one.Client == nil {
			if err := b.join(one); err != nil {
				return 0, err
			}
		}
		if b.update(one, elapsed, (b.tick+i)%tickRate == 0) {
			connected++
		}
	}
	for due := b.tick*b.Churn/tickRate - (b.tick-1)*b.Churn/tickRate; due > 0 && !b.reportedAt.IsZero(); due-- {
		b.all[rand.N(len(b.all))].disturb()
	}
	return connected, nil
}

func (b *bots) join(one *bot) (err error) {
	dial := dialer(b.Transports[one.transport], b.Ports[one.transport], b.Hash)
	one.Client, err = sightline.Dial(sightline.NewWorld(), b.schema, func(ctx context.Context) (transport.Conn, error) {
		conn, err := dial(ctx)
		one.conn.Store(&conn)
		return conn, err
	})
	return err
}

func (b *bots) update(one *bot, elapsed time.Duration, check bool) (connected bool) {
	frames, wasConnected := one.Stats().Frames, one.Connected()
	if err := one.Update(); err != nil {
		b.report.Failed, b.report.Problem, one.Client = b.report.Failed+1, err.Error(), nil
		return false
	}
	if !one.Connected() {
		return false
	}
	if wasConnected {
		one.frames, one.online = one.frames+one.Stats().Frames-frames, one.online+elapsed
	}
	if check || !wasConnected {
		b.report.Checks++
		if err := b.world.check(one.Client); err != nil {
			b.report.Mismatches, b.report.Problem = b.report.Mismatches+1, err.Error()
		}
	}
	return true
}

// disturb has a client drop its connection and resume, or leave, or vanish. A new one takes the place of the last two.
func (one *bot) disturb() {
	if one.Client == nil || !one.Connected() {
		return
	}
	const leave, vanish, ways = 0, 1, 4
	way := rand.N(ways)
	if way != leave {
		(*one.conn.Load()).Close(transport.Closed{Code: transport.TimedOut, Reason: "the link was cut"})
	}
	if way == leave || way == vanish {
		go one.Close() // it waits for the server
		one.Client = nil
	}
}

func (b *bots) takeReport() (report botReport) {
	report, b.report = b.report, botReport{}
	report.Held = make([]int, len(b.Transports))
	for _, one := range b.all {
		if one.online > time.Since(b.reportedAt)/2 && float64(one.frames) >= heldShare*tickRate*one.online.Seconds() {
			report.Held[one.transport]++
		}
		one.frames, one.online = 0, 0
	}
	b.reportedAt = time.Now()
	return report
}
