package replication

import (
	"math"
	"slices"

	"github.com/sightline/sightline/internal/dense"
	"github.com/sightline/sightline/internal/snapshot"
	"github.com/sightline/sightline/spatial"
)

// nearest measures how far things are from a player's pawn. It goes by positions as they are sent, so that it adds
// nothing to what the player knows.
type nearest struct {
	// pawn is that of receiver, at tick.
	receiver *Receiver
	tick     uint64
	pawn     snapshot.Place
	// places let receivers share the work of looking things up. Of two slots that collide, the later stays.
	places      []sentPlace
	keys, spare []uint64
	sorted      []gain
}

const mostPlaces = 1 << 12

type sentPlace struct {
	tick uint32
	at   slot
	x, y float64 // NaN without a place
}

// squaredDistance is between the tops of the player's pawn and of a slot. It is NaN without both positions.
func (n *nearest) squaredDistance(r *Receiver, at slot) float64 {
	if n.receiver != r || n.tick != r.Snap.Tick {
		n.findPawn(r)
	}
	if !n.pawn.Valid {
		return math.NaN()
	}
	index := int(at % mostPlaces)
	if index >= len(n.places) || n.places[index].at != at || n.places[index].tick != uint32(n.tick) {
		n.lookUp(r.Snap, at)
	}
	return n.pawn.GroundDistanceSquared(spatial.Point{X: n.places[index].x, Y: n.places[index].y})
}

func (n *nearest) lookUp(snap *snapshot.Snapshot, at slot) {
	known := dense.Reach(&n.places, at%mostPlaces)
	*known = sentPlace{tick: uint32(snap.Tick), at: at, x: math.NaN()}
	if place := snap.SentPlace(snap.Nodes[at].Top); place.Valid {
		known.x, known.y = place.X, place.Y
	}
}

func (n *nearest) findPawn(r *Receiver) {
	n.receiver, n.tick, n.pawn = r, r.Snap.Tick, snapshot.Place{}
	if pawn := r.Audiences.Pawns.Of(r.player); r.viewer.Holds(pawn) {
		n.pawn = r.Snap.SentPlace(r.Snap.Nodes[pawn].Top)
	}
}

// sort orders gains by distance and then by birth.
func (n *nearest) sort(r *Receiver, gains []gain) []gain {
	n.findPawn(r)
	if !n.pawn.Valid {
		slices.SortFunc(gains, byBirth)
		return gains
	}
	keys, sorted := slices.Grow(n.keys[:0], len(gains)), slices.Grow(n.sorted[:0], len(gains))
	for i, g := range gains {
		var squared float64
		if place := r.Snap.SentPlace(r.Snap.Nodes[g.slot].Top); place.Valid {
			squared = min(n.pawn.GroundDistanceSquared(place.Point), math.MaxFloat32)
		}
		keys = append(keys, uint64(math.Float32bits(float32(squared)))<<32|uint64(i))
	}
	keys, n.spare = dense.SortByHighHalf(keys, n.spare)
	for i, tiedFrom := 0, 0; i < len(keys); i++ {
		sorted = append(sorted, gains[uint32(keys[i])])
		if i+1 == len(keys) || keys[i+1]>>32 != keys[i]>>32 {
			if i > tiedFrom {
				slices.SortFunc(sorted[tiedFrom:], byBirth)
			}
			tiedFrom = i + 1
		}
	}
	n.keys, n.sorted = keys, sorted
	return sorted
}
