package replication

import (
	"github.com/sightline/sightline/internal/cache"
	"github.com/sightline/sightline/internal/dense"
	"github.com/sightline/sightline/internal/wire"
)

// recent is what is worked out once a tick, for all receivers.
type recent struct {
	// lastRest has, by slot, the last change other than a move. It is encoded once, and
	// then serves every baseline between the change before and itself.
	lastRest []encodedRest
	writer   wire.Writer
}

type encodedRest struct {
	record   record // 0 unless it is one short difference
	previous uint32
}

// Prepare must follow each commit, before any frame is written.
func (s *System) Prepare() {
	snap := s.Snap
	dense.Reach(&s.lastRest, slot(len(snap.Nodes)))
	for i, change := range snap.RestChanges {
		const ahead = 16
		if i+ahead < len(snap.RestChanges) && snap.Large() {
			next := snap.RestChanges[i+ahead]
			snap.FetchCell(&snap.Columns[next.Column], next.Slot)
			cache.Fetch(&s.lastRest[next.Slot])
		}
		rest := encodedRest{previous: change.Previous}
		// What changes in every tick would serve only the newest baseline, for which the plain way does as well.
		if column := &snap.Columns[change.Column]; change.Column != 0 && uint32(snap.Tick)-change.Previous > 1 && column.HasCell(change.Slot) {
			s.writer.Rewind(0)
			if writeColumnDifference(&s.writer, snap, column, change.Slot, snap.Tick-1); s.writer.Len() < wire.MaxPut {
				rest.record = takeRecord(&s.writer, 0)
			}
		}
		s.lastRest[change.Slot] = rest
	}
}
