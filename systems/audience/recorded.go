package audience

import (
	"math"

	"github.com/sightline/sightline/internal/pawns"
	"github.com/sightline/sightline/internal/snapshot"
)

// Granting makes a system that grants every column. It is for a replay, whose snapshot has only what was granted when
// it was recorded. It is never committed.
func Granting(snap *snapshot.Snapshot) *System {
	s := &System{snap: snap, Pawns: pawns.New(snap)}
	s.masks[Everyone] = math.MaxUint64
	return s
}
