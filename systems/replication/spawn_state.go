package replication

import (
	"math"

	"github.com/sightline/sightline/internal/snapshot"
	"github.com/sightline/sightline/internal/wire"
)

// keptRest is what writeRestOfState gave for a spawn, if that was short. A spawn is repeated until it is acked, and
// this spares a visit to each of its components.
type keptRest [2]record

// writeSpawnState is writeState.
func writeSpawnState(w *wire.Writer, snap *snapshot.Snapshot, x *exception) {
	if !writeNearPosition(w, snap, x.spawning) {
		writePositionOfState(w, snap, x.spawning)
	}
	if x.hasRest(snap) {
		w.End(w.Begin(2).Put(x.rest[0].bits(), x.rest[0].length()).Put(x.rest[1].bits(), x.rest[1].length()))
		return
	}
	start := w.Len()
	writeRestOfState(w, snap, x.spawning)
	length := uint(w.Len() - start)
	if first := min(length, wire.MaxPut); length-first <= wire.MaxPut {
		x.rest = keptRest{newRecord(w.At(start, first), first), newRecord(w.At(start+int(first), length-first), length-first)}
	} else {
		x.rest = keptRest{}
	}
}

func (x *exception) hasRest(snap *snapshot.Snapshot) bool {
	return x.rest[0] != 0 && x.sent.newest == snap.Tick-1 && !snap.Recent(snap.Tick).Rest.Has(x.spawning)
}

// writeNearPosition is writePositionOfState for plain axes that take up to 32 bits each. It reports false for any other.
func writeNearPosition(w *wire.Writer, snap *snapshot.Snapshot, at slot) bool {
	if snap.Schema.PlainAxes == nil || !snap.Places[at].Valid {
		return false
	}
	words, indexWidth := snap.AxisWords(at), uint(0)
	x, y, height := wire.Zigzag(int64(words.X)), wire.Zigzag(int64(words.Y)), wire.Zigzag(int64(words.Height))
	if x|y|height > math.MaxUint32 {
		return false
	}
	if count := len(snap.Schema.Public); count > maskedFields {
		indexWidth = wire.WidthFor(count)
	}
	run := w.Begin(4).Put(1, 1+indexWidth).Put(wire.UintCode(x)).Put(wire.UintCode(y))
	if snap.Schema.Axes > 2 {
		run = run.Put(wire.UintCode(height))
	}
	w.End(run)
	return true
}
