package replication

import (
	"math"
	"slices"

	"github.com/sightline/sightline/ecs"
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
	// described lets receivers share the work of looking things up. Of two that collide, the later stays.
	described   []description
	keys, spare []uint64
	sorted      []gain
}

const mostDescribed = 1 << 12

// A description is what an entity's turn depends on.
type description struct {
	tick        uint32
	at          slot
	x, y        float64 // NaN without a place
	owner       ecs.PlayerID
	weightLevel int16
}

func (n *nearest) describe(snap *snapshot.Snapshot, at slot) *description {
	if index := int(at % mostDescribed); index < len(n.described) {
		if d := &n.described[index]; d.at == at && d.tick == uint32(snap.Tick) {
			return d
		}
	}
	return n.describeAnew(snap, at)
}

func (n *nearest) describeAnew(snap *snapshot.Snapshot, at slot) *description {
	if len(n.described) < min(len(snap.Nodes), mostDescribed) {
		n.described = make([]description, min(2*len(snap.Nodes), mostDescribed))
	}
	d := &n.described[at%mostDescribed]
	*d = description{tick: uint32(snap.Tick), at: at, x: math.NaN(), owner: snap.Nodes[at].Owner}
	if place := snap.SentPlace(snap.Nodes[at].Top); place.Valid {
		d.x, d.y = place.X, place.Y
	}
	if weight := snap.Priorities.Get(at).Weight; weight > 0 {
		level := levelOf(weight)
		d.weightLevel = int16(min(max(level, -slowestLevel), slowestLevel))
	}
	return d
}

// levelOf is near enough to a weight's logarithm, and unlike math.Log2 is the same on every machine.
func levelOf(weight float32) int32 {
	const fractionDropped, bulge = 23 - 8, 3 * levelSteps
	line := int32(math.Float32bits(weight)>>fractionDropped) - int32(math.Float32bits(1)>>fractionDropped)
	fraction := line & (levelSteps - 1)
	return line + fraction*(levelSteps-fraction)/bulge
}

// squaredDistance is from the top of the player's pawn. It is 0 without both positions.
func (n *nearest) squaredDistance(r *Receiver, to *description) float64 {
	if n.receiver != r || n.tick != r.Snap.Tick {
		n.findPawn(r)
	}
	if !n.pawn.Valid || math.IsNaN(to.x) {
		return 0
	}
	return n.pawn.GroundDistanceSquared(spatial.Point{X: to.x, Y: to.y})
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
