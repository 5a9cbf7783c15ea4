package metrics

import (
	"slices"
	"strconv"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/sightline/sightline"
)

type emitter chan<- prometheus.Metric

func (e emitter) counter(desc *prometheus.Desc, value float64, labels ...string) {
	e <- prometheus.MustNewConstMetric(desc, prometheus.CounterValue, value, labels...)
}

func (e emitter) gauge(desc *prometheus.Desc, value float64, labels ...string) {
	e <- prometheus.MustNewConstMetric(desc, prometheus.GaugeValue, value, labels...)
}

// components adds up types that share a name, since a repeated series would fail the whole scrape.
func (e emitter) components(all []sightline.ComponentStats) {
	byName := map[string]uint64{}
	for _, component := range all {
		byName[component.Name] += component.BytesSent
	}
	for name, bytes := range byName {
		e.counter(componentBytes, float64(bytes), name)
	}
}

func (e emitter) players(all []sightline.PlayerStats) {
	var trips, losses []float64
	waiting := 0
	for _, player := range all {
		if waiting += player.Backlog; player.Connected {
			trips, losses = append(trips, player.RoundTrip.Seconds()), append(losses, player.Loss)
		}
	}
	e.gauge(players, float64(len(trips)), "connected")
	e.gauge(players, float64(len(all)-len(trips)), "disconnected")
	e.gauge(backlog, float64(waiting))
	e.quantiles(roundTrip, trips)
	e.quantiles(loss, losses)
}

func (e emitter) quantiles(desc *prometheus.Desc, values []float64) {
	if slices.Sort(values); len(values) == 0 {
		values = []float64{0}
	}
	for _, quantile := range []float64{0.5, 0.99, 1} {
		e.gauge(desc, values[min(int(quantile*float64(len(values))), len(values)-1)], strconv.FormatFloat(quantile, 'g', -1, 64))
	}
}
