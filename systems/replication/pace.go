package replication

import (
	"github.com/sightline/sightline/internal/snapshot"
	"github.com/sightline/sightline/spatial"
)

// Interval slows the updates of entities beyond a distance from the player's pawn to one in so many ticks.
type Interval struct {
	Beyond float64
	Ticks  int
}

// Intervals may be in any order. The slowest that applies counts.
type Intervals []Interval

// pace applies the intervals to one frame. It goes by positions as they are sent, so that it adds nothing to what the
// player knows. Without both positions it slows nothing.
type pace struct {
	*System
	slows bool
	pawn  snapshot.Place
	// places lets receivers share the work of finding where things are. Of two that collide, the later stays.
	places *[keptPlaces]keptPlace
}

const keptPlaces = 1 << 12

type keptPlace struct {
	tick  uint64
	at    slot
	valid bool
	x, y  float64
}

func (p *pace) start(r *Receiver) {
	if p.System, p.slows = r.System, false; r.Intervals == nil || r.focus() == 0 {
		return
	}
	if p.places == nil {
		p.places = new([keptPlaces]keptPlace)
	}
	p.pawn = r.Snap.SentPlace(r.focus())
	p.slows = p.pawn.Valid
}

// isDue spreads the turns of far entities over the ticks by their ids.
func (p *pace) isDue(id NetID, at slot, since uint64) bool {
	tick, place := p.Snap.Tick, &p.places[at%keptPlaces]
	if place.tick != tick || place.at != at {
		found := p.Snap.SentPlace(p.Snap.Nodes[at].Top)
		*place = keptPlace{tick, at, found.Valid, found.X, found.Y}
	}
	squared, every := p.pawn.GroundDistanceSquared(spatial.Point{X: place.x, Y: place.y}), uint64(1)
	for _, interval := range p.Intervals {
		if squared > interval.Beyond*interval.Beyond {
			every = max(every, uint64(interval.Ticks))
		}
	}
	return (tick+uint64(id))%every == 0 || tick-since > every || !place.valid
}
