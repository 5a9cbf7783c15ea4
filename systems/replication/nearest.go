package replication

import (
	"math"
	"slices"

	"github.com/sightline/sightline/internal/snapshot"
	"github.com/sightline/sightline/spatial"
)

// nearest measures how far things are from one player's pawn. It goes by positions as they are sent, so that it adds
// nothing to what the player knows.
type nearest struct {
	snap *snapshot.Snapshot
	pawn snapshot.Place
	// places lets receivers share the work of finding where things are. Of two that collide, the later stays.
	places *[keptPlaces]keptPlace
	keys   []uint64
	sorted []gain
}

const keptPlaces = 1 << 12

type keptPlace struct {
	tick  uint64
	at    slot
	valid bool
	x, y  float64
}

// start takes the top of the player's pawn, if the player receives it.
func (n *nearest) start(r *Receiver) {
	n.snap, n.pawn = r.Snap, snapshot.Place{}
	if pawn := r.Audiences.Pawns.Of(r.player); r.viewer.Holds(pawn) {
		n.pawn = r.Snap.SentPlace(r.Snap.Nodes[pawn].Top)
	}
	if n.places == nil {
		n.places = new([keptPlaces]keptPlace)
	}
}

// squaredDistance is 0 without both positions.
func (n *nearest) squaredDistance(at slot) float64 {
	place := &n.places[at%keptPlaces]
	if place.tick != n.snap.Tick || place.at != at {
		found := n.snap.SentPlace(n.snap.Nodes[at].Top)
		*place = keptPlace{n.snap.Tick, at, found.Valid, found.X, found.Y}
	}
	if !place.valid || !n.pawn.Valid {
		return 0
	}
	return n.pawn.GroundDistanceSquared(spatial.Point{X: place.x, Y: place.y})
}

// sort orders gains by distance and then by birth. It sorts plain integers, which is several times faster.
func (n *nearest) sort(r *Receiver, gains []gain) []gain {
	n.start(r)
	for i := 0; i < len(gains) && len(r.Snap.Nodes) > keptPlaces; i++ {
		r.fetchState(gains[i].slot)
	}
	keys, sorted := n.keys[:0], n.sorted[:0]
	for i, g := range gains {
		keys = append(keys, uint64(math.Float32bits(float32(min(n.squaredDistance(g.slot), math.MaxFloat32))))<<32|uint64(i))
	}
	slices.Sort(keys)
	for i, tiedFrom := 0, 0; i < len(keys); i++ {
		if sorted = append(sorted, gains[uint32(keys[i])]); i+1 == len(keys) || keys[i+1]>>32 != keys[i]>>32 {
			if i > tiedFrom {
				slices.SortFunc(sorted[tiedFrom:], byBirth)
			}
			tiedFrom = i + 1
		}
	}
	n.keys, n.sorted = keys, sorted
	return sorted
}

// Interval slows the updates of entities beyond a distance from the player's pawn to one in so many ticks.
type Interval struct {
	Beyond float64
	Ticks  int
}

// Intervals may be in any order. The slowest that applies counts.
type Intervals []Interval

// isDue spreads the turns of far entities over the ticks by their ids.
func (n *nearest) isDue(intervals Intervals, id NetID, at slot, since uint64) bool {
	squared, every := n.squaredDistance(at), uint64(1)
	for _, interval := range intervals {
		if squared > interval.Beyond*interval.Beyond {
			every = max(every, uint64(interval.Ticks))
		}
	}
	return (n.snap.Tick+uint64(id))%every == 0 || n.snap.Tick-since > every
}
