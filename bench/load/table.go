package main

import (
	"fmt"
	"io"
	"runtime"
	"runtime/metrics"
	"slices"
	"strings"
	"time"

	"github.com/sightline/sightline"
)

// table prints the report. It is used on the goroutine that ticks.
type table struct {
	plan
	server        *sightline.Server
	out           io.Writer
	wanted, lines int
	start, last   time.Time
	// ticks are the times of those since the last line, and all are those since the start.
	ticks, all []time.Duration
	total      botReport
}

func newTable(p plan, server *sightline.Server, out io.Writer) *table {
	t := &table{plan: p, server: server, out: out, wanted: int(p.Duration / p.Every)}
	t.all = make([]time.Duration, 0, 2*tickRate*int(p.Duration/time.Second)) // so that it does not show as growth
	server.AddSystem(func(*sightline.Sim) { t.ticks = append(t.ticks, server.LastTick().Sum()) })
	return t
}

const columns = "%6v  %-*v  %7v  %7v  %7v  %7v  %10v  %7v  %6v  %7v  %10v\n"

func (t *table) add(report botReport) {
	t.total.Checks += report.Checks
	t.total.Mismatches += report.Mismatches
	t.total.Failed += report.Failed
	if report.Problem != "" {
		fmt.Fprintln(t.out, "problem:", report.Problem)
	}
	held := "held " + strings.Join(t.Transports, "/")
	if t.start.IsZero() {
		t.start = time.Now()
		fmt.Fprintf(t.out, columns, "time", len(held), held,
			"ticks/s", "p50 ms", "p99 ms", "heap MB", "goroutines", "players", "joins", "resumes", "mismatches")
	} else {
		stats := t.server.Stats()
		t.lines, t.all = t.lines+1, append(t.all, t.ticks...)
		fmt.Fprintf(t.out, columns, time.Since(t.start).Round(time.Second), len(held), slashed(report.Held),
			fmt.Sprintf("%.1f", float64(len(t.ticks))/time.Since(t.last).Seconds()), percentile(t.ticks, 50), percentile(t.ticks, 99),
			fmt.Sprintf("%.1f", liveHeap()/1e6), runtime.NumGoroutine(), len(stats.Players), stats.Joins, stats.Resumes, report.Mismatches)
	}
	t.ticks, t.last = t.ticks[:0], time.Now()
}

func (t *table) finish() error {
	if t.lines < t.wanted {
		return fmt.Errorf("the clients reported %d times of %d: they did not all join, or their process ended", t.lines, t.wanted)
	}
	fmt.Fprintf(t.out, "%d clients, %d ticks, p99 %s ms; %d mismatches in %d checks; %d clients lost their sessions\n",
		t.Clients, len(t.all), percentile(t.all, 99), t.total.Mismatches, t.total.Checks, t.total.Failed)
	if t.total.Mismatches+t.total.Failed > 0 {
		return fmt.Errorf("%d mismatches and %d lost sessions", t.total.Mismatches, t.total.Failed)
	}
	return nil
}

func slashed(counts []int) string {
	return strings.ReplaceAll(strings.Trim(fmt.Sprint(counts), "[]"), " ", "/")
}

func percentile(times []time.Duration, percent int) string {
	slices.Sort(times)
	if len(times) == 0 {
		return "-"
	}
	return fmt.Sprintf("%.1f", times[len(times)*percent/100].Seconds()*1e3)
}

// liveHeap is as of the last collection. Forcing one would disturb the ticks.
func liveHeap() float64 {
	sample := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	metrics.Read(sample)
	return float64(sample[0].Value.Uint64())
}
