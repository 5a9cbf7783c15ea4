// Package rewind tells the server where things were when a player saw them.
package rewind

import (
	"math"

	"github.com/sightline/sightline/ecs"
	"github.com/sightline/sightline/internal/server/replication"
	"github.com/sightline/sightline/internal/snapshot"
	"github.com/sightline/sightline/internal/tracks"
	"github.com/sightline/sightline/spatial"
)

// Rewinder lets the server ask where things were when a player saw them.
type Rewinder struct {
	snap *snapshot.Snapshot
	tracks.Tracks
}

// NewRewinder remembers so many ticks. With 0 it costs nothing, and answers as of the last commit.
func NewRewinder(snap *snapshot.Snapshot, ticks int) *Rewinder {
	return &Rewinder{snap: snap, Tracks: tracks.Tracks{Ticks: uint64(ticks)}}
}

// Commit records the snapshot's moves.
func (rw *Rewinder) Commit() {
	if rw.Ticks == 0 {
		return
	}
	snap := rw.snap
	for _, at := range snap.Replaced.Keys() {
		rw.Start(at, snap.Places[at].Point)
	}
	for _, at := range snap.Moved {
		took := uint32(1)
		if snap.Teleports.Get(at) == snap.Tick || snap.Restructured.Has(at) {
			took = 0
		}
		rw.Move(at, snap.Places[at].Point, snap.Tick, took)
	}
}

// Place returns where a living entity was at a tick, clamped to what is remembered, if the player received it then.
func (rw *Rewinder) Place(receiver *replication.Receiver, e ecs.Entity, tick float64) (spatial.Point, bool) {
	return rw.PlaceIf(e, tick, func(tick uint64) bool { return receiver != nil && receiver.Received(e, tick) })
}

// PlaceIf is Place for a cluster's worker, which has no receivers.
func (rw *Rewinder) PlaceIf(e ecs.Entity, tick float64, received func(tick uint64) bool) (spatial.Point, bool) {
	at, now := rw.snap.SlotOf(e), float64(rw.snap.Tick)
	tick = max(min(tick, now), now-float64(rw.Ticks), 0)
	if math.IsNaN(tick) {
		tick = now
	}
	switch {
	case !rw.snap.Places[at].Valid || !received(uint64(math.Ceil(tick))):
		return spatial.Point{}, false
	case rw.Ticks == 0:
		return rw.snap.Places[at].Point, true
	case !received(uint64(tick)): // the player never saw where it came from
		tick = math.Ceil(tick)
	}
	return rw.At(at, tick), true
}
