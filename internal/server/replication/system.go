// Package replication turns what each player may know into frames.
//
// A Receiver is the server's picture of one client. In each tick it follows the commit (receiver.go), and then writes
// a frame that assumes the one before:
//
//   - Notices tell of spawns, removals, links and private components (news.go, notices.go, filling.go).
//   - Updates copy the records that all receivers share (updates.go). When those do not fit, or SlowBeyond asks for
//     it, some entities lag, and are updated at a lower rate (lagging.go, tiers.go, pace.go, serving.go, tracks.go).
//   - Stored values go as patches (values.go).
//
// It keeps a journal of what is not acked yet. When frames are lost for good, it owes all that again.
package replication

import (
	"github.com/sightline/sightline/internal/dense"
	"github.com/sightline/sightline/internal/frame"
	"github.com/sightline/sightline/internal/snapshot"
	"github.com/sightline/sightline/systems/audience"
)

type (
	slot  = snapshot.Slot
	netID = frame.NetID
)

// System is what all receivers of a server share.
type System struct {
	Snap      *snapshot.Snapshot
	Audiences *audience.System
	Intervals Intervals
	// RewindDepth is for how many ticks a receiver can tell what its client had. It is 0 without lag compensation.
	RewindDepth uint64

	tracks tracks
	// crowded is set when the average entity has so many viewers that what is encoded for one is worth keeping for the next.
	crowded bool
}

// Prepare must follow each commit, before any receiver does. pairs counts what all players receive between them.
func (s *System) Prepare(pairs int) {
	const viewersPerSlot = 4
	s.crowded = pairs > viewersPerSlot*len(s.Snap.Nodes)
	s.tracks.follow(s.Snap)
}

// Finish must be called for each thread's scratch, once all frames of the tick are written.
func (s *System) Finish(scratch *Scratch) {
	// Tracks that begin in the order of their slots lie in that order, which is how they are read.
	for at := range scratch.encoder.wanted.All() {
		s.tracks.want(s.Snap, at)
	}
	scratch.encoder.wanted = scratch.encoder.wanted[:0]
}

// Scratch is one thread's working space, which it lends to each receiver in turn.
type Scratch struct {
	// Tally, if it is not nil, counts the frames that are written.
	Tally *Tally

	encoder encoder
	patches patches
	nearest nearest
	filling filling
	changed dense.Bits
	slots   []slot
	gains   []gain
	slowed  []slowed
	ids     []netID
	// joined are the ids whose whole state the frame in hand has.
	joined []netID
	bytes  []byte
}
