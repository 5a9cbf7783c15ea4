package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"time"

	"github.com/sightline/sightline"
	"github.com/sightline/sightline/examples/fogofwar/check"
	"github.com/sightline/sightline/examples/fogofwar/game"
)

func (m *match) summarize(ctx context.Context, out io.Writer) error {
	ticks, stats, entities := len(m.times), m.server.Stats(), 0
	for range sightline.All[game.Look](m.world()) {
		entities++
	}
	fmt.Fprintf(out, "%d ticks, %d players, %d entities, %d walls, over %s with %v latency and %g%% loss\n",
		ticks, m.players, entities, m.server.Walls.Len(), m.transport, m.latency, 100*m.loss)
	if m.cluster != nil {
		m.cluster.summarize(out)
	}
	slices.Sort(m.times)
	fmt.Fprintf(out, "tick time: median %v, 99th percentile %v\n", round(m.times[ticks/2]), round(m.times[ticks*99/100]))
	printPhases(out, stats)
	sent, _ := sentTo(stats, m.bots)
	perTick := sent / float64(ticks)
	fmt.Fprintf(out, "bytes per player: %.0f a tick, %.1f kB a second\n", perTick, perTick*game.TickRate/1000)
	m.bots.printPredictions(out)
	if err := m.printSavings(ctx, out); err != nil {
		return err
	}
	return printVerdict(out, m.checker)
}

func round(d time.Duration) time.Duration { return d.Round(time.Microsecond) }

func printPhases(out io.Writer, stats sightline.Stats) {
	mean := func(total time.Duration) time.Duration { return round(total / time.Duration(max(stats.Tick, 1))) }
	fmt.Fprintf(out, "mean tick: %v = receive %v + simulate %v + commit %v + serialize %v\n", mean(stats.Total.Sum()),
		mean(stats.Total.Receive), mean(stats.Total.Simulate), mean(stats.Total.Commit), mean(stats.Total.Serialize))
}

// sentTo returns the mean of the bytes sent to some clients, and the count of their frames that put something off.
func sentTo(stats sightline.Stats, clients seats) (bytes float64, fullFrames uint64) {
	for _, player := range stats.Players {
		if slices.ContainsFunc(clients, func(s seat) bool { return s.Player() == player.Player }) {
			bytes += float64(player.BytesSent) / float64(len(clients))
			fullFrames += player.FullFrames
		}
	}
	return bytes, fullFrames
}

// printSavings plays on with a spectator who is sent every entity, over the same kind of link, and compares its bytes
// with a player's. It comes after the timed run, which the spectator would slow down.
func (m *match) printSavings(ctx context.Context, out io.Writer) error {
	const window = 3 * game.TickRate // one for the spectator to catch up, and one to measure
	spectator, err := takeSeat(context.WithoutCancel(ctx), m.options, m.entrance.dial, m.seed)
	if err != nil {
		return err
	}
	defer spectator.Close()
	// It sends inputs as the bots do, since the reports on those are a part of every player's bytes.
	game.SetupClient(spectator.Client, func(sightline.Entity) game.Controls { return game.Controls{} })
	spectator.OnConnect(func() { m.server.Spectate(spectator.Player(), sightline.Watch{All: true}) })
	var marks [2]sightline.Stats
	everyone := append(seats{spectator}, m.bots...)
	for i := range marks {
		for range window {
			if err := m.step(everyone); err != nil || ctx.Err() != nil {
				return err
			}
		}
		marks[i] = m.server.Stats()
	}
	perTick := func(clients seats) (float64, bool) {
		before, fullBefore := sentTo(marks[0], clients)
		after, fullAfter := sentTo(marks[1], clients)
		return (after - before) / window, fullAfter > fullBefore
	}
	some, _ := perTick(m.bots)
	all, overflowed := perTick(seats{spectator})
	switch {
	case all == 0:
		fmt.Fprintln(out, "bytes saved: not measured, as the spectator had not connected")
	case some >= all:
		fmt.Fprintf(out, "bytes saved: none in so empty a town (%.0f a tick, against %.0f to send everything)\n", some, all)
	case overflowed:
		fmt.Fprintf(out, "bytes saved: at least %.1f%% (%.0f a tick, against %.0f in frames too small to send everything)\n", 100*(1-some/all), some, all)
	default:
		fmt.Fprintf(out, "bytes saved: %.1f%% (%.0f a tick, against %.0f to send everything)\n", 100*(1-some/all), some, all)
	}
	return nil
}

func printVerdict(out io.Writer, c *check.Checker) error {
	if c.Whole+c.Mismatches == 0 {
		return errors.New("no client got a whole frame, so nothing was checked: give it more -ticks")
	}
	fmt.Fprintf(out, "checked: %d frames in full, with %d entities (%d remembered, %d riding, %d lit by flares, %d with loot)\n",
		c.Whole, c.Covered.Entities, c.Covered.Stale, c.Covered.Passengers, c.Covered.Lit, c.Covered.Loot)
	if c.Partial > 0 {
		fmt.Fprintf(out, "checked for leaks only: %d frames that had no room for all their news\n", c.Partial)
	}
	for _, example := range c.Examples {
		fmt.Fprintln(out, example)
	}
	fmt.Fprintf(out, "mismatches: %d\n", c.Mismatches)
	if c.Mismatches > 0 {
		return errMismatches
	}
	return nil
}
