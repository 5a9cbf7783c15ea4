package gateway

import (
	"maps"
	"math"

	"github.com/sightline/sightline/cluster/internal/grid"
	"github.com/sightline/sightline/cluster/internal/node"
	"github.com/sightline/sightline/ecs"
	"github.com/sightline/sightline/spatial"
)

// horizon keeps a player's sight out of a region for as long as the gateway would take to get it. If the gateway has it
// already, that is for some other player, and seeing into it sooner would tell that one is near.
type horizon struct {
	// Delay is those ticks. It is 0 where workers answer before the gateway next ticks.
	Delay uint64

	grid    *grid.Grid
	clock   *node.Clock
	asked   map[request]span
	sweptAt uint64
}

// A request is a player's, or for sources that have no owner, a team's.
type request struct {
	owner  ecs.PlayerID
	team   ecs.TeamID
	region uint16
}

// A span is the first and last tick of a request.
type span struct{ since, last uint64 }

// distance notes that a source needs the regions around it, and returns how far the nearest that is still closed is.
func (h *horizon) distance(by request, at spatial.Point, needed grid.Span) float64 {
	now, nearest := h.clock.Tick, math.Inf(1)
	for by.region = range h.grid.Each(needed) {
		s, known := h.asked[by]
		if !known || s.last+h.clock.Second < now {
			s.since = now
		}
		h.asked[by] = span{s.since, now}
		if now < s.since+h.Delay {
			nearest = min(nearest, h.grid.Distance(at, by.region))
		}
	}
	return nearest
}

func (h *horizon) sweep() {
	if now := h.clock.Tick; now > h.sweptAt+h.clock.Second {
		h.sweptAt = now
		maps.DeleteFunc(h.asked, func(_ request, s span) bool { return s.last+h.clock.Second < now })
	}
}
