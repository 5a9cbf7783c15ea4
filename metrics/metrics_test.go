package metrics_test

import (
	"fmt"
	"log"
	"strings"
	"sync"
	"testing"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/testutil/promlint"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sightline/sightline"
	"github.com/sightline/sightline/metrics"
	"github.com/sightline/sightline/sightlinetest"
	"github.com/sightline/sightline/transport"
)

func ExampleNewCollector() {
	server, err := sightline.NewServer(sightline.NewWorld(), sightline.NewSchema())
	if err != nil {
		log.Fatal(err)
	}
	server.AddPlayer()

	registry := prometheus.NewRegistry()
	registry.MustRegister(metrics.NewCollector(server))

	fmt.Println(scrape(registry)["players disconnected"])
	// Output: 1
}

// scrape names each series by its metric and its label's value. A histogram stands for its count.
func scrape(registry *prometheus.Registry) map[string]float64 {
	families, err := registry.Gather()
	if err != nil {
		log.Fatal(err)
	}
	series := map[string]float64{}
	for _, family := range families {
		for _, m := range family.GetMetric() {
			name := strings.TrimPrefix(family.GetName(), "sightline_")
			for _, label := range m.GetLabel() {
				name += " " + label.GetValue()
			}
			series[name] = m.GetCounter().GetValue() + m.GetGauge().GetValue() + float64(m.GetHistogram().GetSampleCount())
		}
	}
	return series
}

func TestAScrapeReportsTheLastSecondWhileTicksGoOn(t *testing.T) {
	game := sightlinetest.New(t, sightline.NewSchema(), sightline.TickRate(20), sightline.CountEveryFrame())
	registry := prometheus.NewPedanticRegistry()
	registry.MustRegister(metrics.NewCollector(game.Server))
	game.Spawn(nil, sightline.ComponentID[sightline.Position](game))
	game.Join(transport.Faults{})
	game.Join(transport.Faults{Delay: 2})
	kicked := game.Join(transport.Faults{})
	game.AddPlayer()
	game.Step(10)
	game.RemovePlayer(kicked.ID, "")

	var scraping sync.WaitGroup
	scraping.Go(func() { scrape(registry) })
	game.Step(30)
	scraping.Wait()
	stats := game.Stats()
	game.Step(1)

	series := scrape(registry)
	require.Positive(t, stats.Components[0].BytesSent)
	for name, want := range map[string]float64{
		"tick_seconds": 40, "players connected": 2, "players disconnected": 1, "visible_pairs": float64(stats.Pairs),
		"joins_total": 3, "resumes_total": 0, "closed_connections_total kicked": 1, "closed_connections_total timed_out": 0,
		"sent_bytes_total": float64(stats.BytesSent), "phase_seconds_total commit": stats.Total.Commit.Seconds(),
		"component_bytes_total " + stats.Components[0].Name: float64(stats.Components[0].BytesSent),
		"round_trip_seconds 100":                            0.2, "frame_loss_ratio 100": 0,
	} {
		require.Contains(t, series, name)
		assert.InDelta(t, want, series[name], want/100, name)
	}
}

func TestTheMetricsPassPromlintAndInventNoData(t *testing.T) {
	game := sightlinetest.New(t, sightline.NewSchema(), sightline.TickRate(5))
	registry := prometheus.NewPedanticRegistry()
	registry.MustRegister(metrics.NewCollector(game.Server))
	mute := game.Join(transport.Faults{})
	mute.Link.SetFaults(transport.Faults{}, transport.Faults{Loss: 1})
	game.Step(10)
	assert.NotContains(t, scrape(registry), "round_trip_seconds 50")
	assert.NotContains(t, scrape(registry), "frame_loss_ratio 50")

	game.Join(transport.Faults{})
	game.Step(10)
	assert.Positive(t, scrape(registry)["round_trip_seconds 50"])
	families, err := registry.Gather()
	require.NoError(t, err)
	problems, err := promlint.NewWithMetricFamilies(families).Lint()
	require.NoError(t, err)
	assert.Empty(t, problems)
}
