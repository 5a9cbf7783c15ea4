// Package replication turns what each player may know into frames, and frames back into a client's world.
// Nothing in it is for games.
//
// On the server a Receiver holds one client's baseline, and the exceptions to it. Each tick it follows the commit
// (receiver.go) and writes a frame (frame.go): everything if that fits, and else the most pressing (filling.go).
// On the client an Assembler joins the packets, and a Mirror (mirror*.go) parses the frames and writes the world.
// docs/wire-format.md has the format, and format.go its part for components.
package replication

import (
	"github.com/sightline/sightline/internal/dense"
	"github.com/sightline/sightline/internal/snapshot"
	"github.com/sightline/sightline/systems/audience"
)

type slot = snapshot.Slot

// NetID is an entity's number for one client, from 1. Ids are dense, and are given out in an order that hidden things
// cannot affect.
type NetID = uint32

// System is what all receivers of a server share.
type System struct {
	Snap      *snapshot.Snapshot
	Audiences *audience.System
	Intervals Intervals

	recent
}

// Scratch is one thread's working space, which it lends to each receiver in turn.
type Scratch struct {
	records records
	patches patches
	changed []NetID
	slots   []slot
	gains   []gain
	marks   dense.Bits
	filling filling
	nearest nearest
	path    []NetID
	bytes   []byte
}
