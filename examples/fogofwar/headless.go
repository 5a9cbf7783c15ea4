package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/sightline/sightline"
	"github.com/sightline/sightline/examples/fogofwar/bot"
	"github.com/sightline/sightline/examples/fogofwar/check"
	"github.com/sightline/sightline/transport"
)

var errMismatches = errors.New("some client held what it should not, or lacked what it should hold")

// A match is a server and its bots, stepped in turn on one goroutine. Over mem, a seed always gives the same match.
type match struct {
	options
	// server is the gateway, if there is a cluster.
	server   *sightline.Server
	cluster  *checkedCluster
	entrance entrance
	bots     seats
	checker  *check.Checker
	times    []time.Duration
}

func runHeadless(ctx context.Context, o options, out, progress io.Writer) error {
	m, err := newMatch(ctx, o)
	if err != nil {
		return err
	}
	defer m.close()
	return m.run(ctx, out, progress)
}

func newMatch(ctx context.Context, o options) (m *match, err error) {
	m = &match{options: o, checker: check.New(o.town())}
	if o.workers == 0 {
		m.server, err = newServer(o, sightline.Timeout(0))
	} else {
		m.cluster, err = newCheckedCluster(ctx, o)
		if err == nil {
			m.server = m.cluster.Gateways[0].Server
		}
	}
	if err != nil {
		return nil, err
	}
	// Accept would hand out player ids in whatever order its goroutines finish.
	connect := func(conn transport.Conn) {
		m.server.Do(func() {
			if err := m.server.Connect(m.server.AddPlayer(), conn); err != nil {
				conn.Close(transport.Closed{Code: transport.Refused, Reason: err.Error()})
			}
		})
	}
	m.entrance, err = openEntrance(o.transport, anyLoopbackPort, connect)
	if err != nil {
		return nil, err
	}
	drive := func(client *sightline.Client, seed uint64) {
		m.checker.Follow(client, func() { bot.Drive(client, seed) })
	}
	m.bots, err = seatBots(ctx, o, m.entrance.dial, drive)
	if err != nil {
		m.entrance.close()
		return nil, err
	}
	return m, nil
}

func (m *match) close() {
	m.bots.close()
	m.server.Shutdown("the match is over")
	m.entrance.close()
	if m.cluster != nil {
		m.cluster.Close()
	}
}

// world has every entity.
func (m *match) world() *sightline.Sim {
	if m.cluster != nil {
		return m.cluster.whole.Sim
	}
	return m.server.Sim
}

// run prints the summary of what it has played, even if ctx ends first.
func (m *match) run(ctx context.Context, out, progress io.Writer) error {
	stopRecording, err := startRecording(m.options, m.server)
	if err != nil {
		return err
	}
	err = m.play(ctx, progress)
	if err := errors.Join(err, stopRecording()); err != nil {
		return err
	}
	return m.summarize(ctx, out)
}

func (m *match) play(ctx context.Context, progress io.Writer) error {
	for due := everyTwoSeconds(); len(m.times) < m.ticks; {
		if err := m.step(m.bots); err != nil {
			return err
		}
		stats := m.server.Stats()
		m.times = append(m.times, m.server.LastTick().Sum())
		m.checker.Record(m.world(), stats)
		for _, bot := range m.bots {
			m.checker.Compare(bot.Client)
		}
		if ctx.Err() != nil {
			break
		}
		if due() {
			fmt.Fprintf(progress, "tick %d of %d, %d mismatches so far\n", len(m.times), m.ticks, m.checker.Mismatches)
		}
	}
	return nil
}

// everyTwoSeconds returns a function that says when to show progress.
func everyTwoSeconds() (due func() bool) {
	next := time.Now().Add(2 * time.Second)
	return func() bool {
		if time.Now().Before(next) {
			return false
		}
		next = time.Now().Add(2 * time.Second)
		return true
	}
}

func (m *match) step(clients seats) error {
	tick := m.server.Tick
	if m.cluster != nil {
		tick = m.cluster.tick
	}
	if err := tick(); err != nil {
		return err
	}
	if m.transport != "mem" {
		clients.awaitFrames()
	}
	return clients.update()
}
