package predict

import (
	"slices"

	"github.com/sightline/sightline/internal/client/peak"
)

// The bounds of the horizon.
const (
	nearestHorizon  = 128
	farthestHorizon = 1024
)

// roundTrip is measured in the server's ticks, since a game may update at another rate.
type roundTrip struct {
	peak.Peak
	arrivals []arrival // oldest first
	smoothed float64
}

// An arrival is the update in which a frame was applied.
type arrival struct{ update, tick uint64 }

func (t *roundTrip) noteFrame(update, tick uint64) {
	if len(t.arrivals) > 2*farthestHorizon {
		t.arrivals = slices.Delete(t.arrivals, 0, farthestHorizon/2)
	}
	t.arrivals = append(t.arrivals, arrival{update, tick})
}

// noteEcho measures from the frame that was the newest when the stamp was sent, to the frame that echoes it.
func (t *roundTrip) noteEcho(update, stamp, tick uint64) {
	at := 0
	for at+1 < len(t.arrivals) && t.arrivals[at+1].update <= stamp {
		at++
	}
	t.arrivals = slices.Delete(t.arrivals, 0, at)
	if len(t.arrivals) == 0 {
		return
	}
	ticks := int64(tick - t.arrivals[0].tick)
	if t.Known() { // the replies that queued up in a stall say nothing of the link
		const fastestRise = 4
		ticks = min(ticks, t.Value()+fastestRise)
	}
	const smoothing = 16
	if !t.Known() {
		t.smoothed = float64(ticks)
	}
	t.smoothed += (float64(ticks) - t.smoothed) / smoothing
	t.Add(ticks, update)
}

// horizon is how many ticks past its newest frame a client may predict, which must be more than a round trip takes.
func (c *clock) horizon() uint64 {
	const spare = 32 // for frames that are late or lost
	return uint64(min(max(c.roundTrip.Value()+c.earliness()+spare, nearestHorizon), farthestHorizon))
}

// tooSlow reports a round trip that even the farthest horizon does not cover.
func (c *clock) tooSlow() bool { return c.roundTrip.Value()+c.earliness() >= farthestHorizon }

// RoundTrip is the recent mean in ticks. It is measured only while the client has systems or inputs, or draws.
func (p *Predictor) RoundTrip() (ticks float64, measured bool) {
	return p.clock.roundTrip.smoothed, p.clock.roundTrip.Known()
}
