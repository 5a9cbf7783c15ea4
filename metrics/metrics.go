// Package metrics reports a server's Stats to Prometheus.
package metrics

import (
	"strings"
	"sync/atomic"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/sightline/sightline"
	"github.com/sightline/sightline/internal/engine"
	"github.com/sightline/sightline/transport"
)

func describe(name, help string, labels ...string) *prometheus.Desc {
	return prometheus.NewDesc("sightline_"+name, help, labels, nil)
}

// No series names a player: ids are never used again, so such series would pile up without end.
var (
	phaseSeconds   = describe("phase_seconds_total", "Time spent in each part of the tick.", "phase")
	players        = describe("players", "Players in the game.", "state")
	handshakes     = describe("handshakes", "Connections that are not yet players.")
	pairs          = describe("visible_pairs", "Entities that all players receive between them.")
	backlog        = describe("backlog_entities", "Entities whose news waits for a frame or an ack, over all players.")
	sentBytes      = describe("sent_bytes_total", "Bytes handed to transports.")
	receivedBytes  = describe("received_bytes_total", "Bytes received from players.")
	componentBytes = describe("component_bytes_total", "Bytes of each replicated type's values.", "component")
	joins          = describe("joins_total", "First connections of players.")
	resumes        = describe("resumes_total", "Later connections of players.")
	closed         = describe("closed_connections_total", "Connections that have ended.", "reason")
	roundTrip      = describe("round_trip_seconds", "Round trip among the players connected now.", "percentile")
	loss           = describe("frame_loss_ratio", "Share of packets lost, among the players connected now.", "percentile")
)

type collector struct {
	tickSeconds prometheus.Histogram
	// read returns the newest copy of the figures.
	read func() *sightline.Stats
}

// NewCollector follows the ticks of server, which may be a cluster's worker or gateway. Call it before the first tick or on the goroutine that ticks.
//
// It notes each tick's time, and copies the other figures once a second. A scrape reads that copy, so it
// neither waits for a tick nor holds one up. For the servers of a hub, use [NewRoomsCollector].
func NewCollector(server *sightline.Server) prometheus.Collector {
	c := newCollector()
	c.read = c.follow(server).Load
	return c
}

func newCollector() *collector {
	return &collector{tickSeconds: prometheus.NewHistogram(prometheus.HistogramOpts{
		Name: "sightline_tick_seconds", Help: "Time that a whole tick took.",
		Buckets: []float64{.00025, .0005, .001, .002, .004, .008, 1. / 60, 1. / 30, .05, .1, .25, 1},
	})}
}

// follow returns where the server keeps the copy of its figures.
func (c *collector) follow(server *sightline.Server) *atomic.Pointer[sightline.Stats] {
	stats := &atomic.Pointer[sightline.Stats]{}
	stats.Store(new(server.Stats()))
	e, finished := engine.Of(server), 0
	e.Begun = append(e.Begun, func() {
		if finished > 0 {
			c.tickSeconds.Observe(server.LastTick().Sum().Seconds())
		}
		if finished%server.TickRate() == 0 {
			stats.Store(new(server.Stats()))
		}
		finished++
	})
	return stats
}

func (c *collector) Describe(out chan<- *prometheus.Desc) {
	prometheus.DescribeByCollect(c, out)
	out <- roundTrip // these have no series while nobody is connected
	out <- loss
}

func (c *collector) Collect(out chan<- prometheus.Metric) {
	stats, emit := c.read(), emitter(out)
	out <- c.tickSeconds
	emit.counter(phaseSeconds, stats.Total.Receive.Seconds(), "receive")
	emit.counter(phaseSeconds, stats.Total.Simulate.Seconds(), "simulate")
	emit.counter(phaseSeconds, stats.Total.Commit.Seconds(), "commit")
	emit.counter(phaseSeconds, stats.Total.Serialize.Seconds(), "serialize")
	emit.gauge(handshakes, float64(stats.Handshakes))
	emit.gauge(pairs, float64(stats.Pairs))
	emit.counter(sentBytes, float64(stats.BytesSent))
	emit.counter(receivedBytes, float64(stats.BytesReceived))
	emit.counter(joins, float64(stats.Joins))
	emit.counter(resumes, float64(stats.Resumes))
	for code := transport.Left; code <= transport.HandlerPanicked; code++ {
		emit.counter(closed, float64(stats.Closed[code]), strings.ReplaceAll(code.String(), " ", "_"))
	}
	for _, component := range sumByName(stats.Components) {
		emit.counter(componentBytes, float64(component.BytesSent), component.Name)
	}
	emit.players(stats.Players)
}
