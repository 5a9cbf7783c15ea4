package replication

import "github.com/sightline/sightline/internal/snapshot"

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
}

func (r *Receiver) pace() pace {
	if r.Intervals == nil || r.focus() == 0 {
		return pace{}
	}
	pawn := r.Snap.SentPlace(r.focus())
	return pace{r.System, pawn.Valid, pawn}
}

// isDue spreads the turns of far entities over the ticks by their ids.
func (p *pace) isDue(id NetID, at slot, since uint64) bool {
	place, every := p.Snap.SentPlace(p.Snap.Nodes[at].Top), uint64(1)
	squared := p.pawn.GroundDistanceSquared(place.Point)
	for _, interval := range p.Intervals {
		if place.Valid && squared > interval.Beyond*interval.Beyond {
			every = max(every, uint64(interval.Ticks))
		}
	}
	return (p.Snap.Tick+uint64(id))%every == 0 || p.Snap.Tick-since > every
}
