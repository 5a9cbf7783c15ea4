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

// sumByName adds up types that share a name, since a repeated series would fail the whole scrape.
func sumByName(components []sightline.ComponentStats) (sums []sightline.ComponentStats) {
	byName := map[string]uint64{}
	for _, component := range components {
		byName[component.Name] += component.BytesSent
	}
	for name, bytes := range byName {
		sums = append(sums, sightline.ComponentStats{Name: name, BytesSent: bytes})
	}
	return sums
}

func (e emitter) players(all []sightline.PlayerStats) {
	var trips, losses []float64
	connected, waiting := 0, 0
	for _, player := range all {
		waiting += player.Backlog
		if player.Connected {
			connected++
		}
		if player.Connected && player.RoundTrip > 0 { // nothing is known of a link before its first ack
			trips, losses = append(trips, player.RoundTrip.Seconds()), append(losses, player.Loss)
		}
	}
	e.gauge(players, float64(connected), "connected")
	e.gauge(players, float64(len(all)-connected), "disconnected")
	e.gauge(backlog, float64(waiting))
	e.percentiles(roundTrip, trips)
	e.percentiles(loss, losses)
}

// percentiles emits nothing for no values, since 0 would read as a perfect link.
func (e emitter) percentiles(desc *prometheus.Desc, values []float64) {
	if len(values) == 0 {
		return
	}
	slices.Sort(values)
	for _, percentile := range []int{50, 99, 100} {
		e.gauge(desc, values[min(percentile*len(values)/100, len(values)-1)], strconv.Itoa(percentile))
	}
}
