package metrics_test

import (
	"context"
	"log/slog"
	"testing"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sightline/sightline"
	"github.com/sightline/sightline/metrics"
	"github.com/sightline/sightline/rooms"
	"github.com/sightline/sightline/transport"
)

func TestRoomsShareOneCollectorWhoseCountersOutliveThem(t *testing.T) {
	hub, err := rooms.New(rooms.Config{Logger: slog.New(slog.DiscardHandler), Admit: func(context.Context, []byte) (sightline.Login, error) {
		return sightline.Login{}, nil
	}})
	require.NoError(t, err)
	defer hub.Shutdown("the test is over")
	open := func(name string) *rooms.Room {
		server, err := sightline.NewServer(sightline.NewWorld(), sightline.NewSchema(), sightline.TickRate(2))
		require.NoError(t, err)
		serverEnd, clientEnd := transport.Pipe()
		require.NoError(t, server.Connect(server.AddPlayer(), serverEnd))
		_, err = sightline.NewClient(sightline.NewWorld(), sightline.NewSchema(), clientEnd)
		require.NoError(t, err)
		room, err := hub.Open(name, server)
		require.NoError(t, err)
		return room
	}
	open("before the collector")
	registry := prometheus.NewPedanticRegistry()
	registry.MustRegister(metrics.NewRoomsCollector(hub))
	doomed := open("after it")
	for range 3 {
		hub.Tick()
	}
	before := scrape(registry)
	assert.Subset(t, before, map[string]float64{"rooms": 2, "players connected": 2, "joins_total": 2, "tick_seconds": 4})

	doomed.Server().Do(func() { panic("a bug") })
	hub.Tick()
	<-doomed.Done()
	after := scrape(registry)
	assert.Subset(t, after, map[string]float64{
		"rooms": 1, "players connected": 1, "joins_total": 2, "ended_rooms_total failed": 1, "closed_connections_total shutting_down": 1,
	})
	assert.GreaterOrEqual(t, after["sent_bytes_total"], before["sent_bytes_total"])
}
