package worker

import (
	"cmp"
	"slices"

	"github.com/sightline/sightline/cluster/internal/grid"
	"github.com/sightline/sightline/cluster/internal/journal"
	"github.com/sightline/sightline/cluster/internal/node"
	"github.com/sightline/sightline/cluster/internal/replica"
	"github.com/sightline/sightline/cluster/internal/store"
	"github.com/sightline/sightline/ecs"
	"github.com/sightline/sightline/internal/dense"
	"github.com/sightline/sightline/spatial"
)

// regions are those that a worker holds, with their entities.
type regions struct {
	Held     []*region // by ascending number
	ByNumber []*region
	// changing counts the claims and releases that have not finished.
	changing int
}

type region struct {
	Number  uint16
	Entries replica.Set
	// touches has at least the regions that its entities touch.
	touches grid.Span
	// term is that of the worker's lease when it last made sure of the region, or 0 while it is doing so.
	term uint64
	// claim and Chunks are sequence numbers: that of this worker's claim, and those of all that is in the journal.
	claim       uint64
	Chunks      []uint64
	unpopulated bool
	// news is the last letter of that kind, and walls are those that it adds.
	news  []byte
	walls []spatial.Wall

	Writing      bool
	CheckpointAt uint64
	// covered is the last entry of the log that its stored checkpoint has.
	covered uint64
	// unlogged is its part of the log's next entry, or nil.
	unlogged *journal.Section
	// loggedBytes is the size of the records in its last part.
	loggedBytes int
	loggedWalls journal.Walls
	players     map[ecs.PlayerID]journal.Player
	// received has the last parcel from each region.
	received map[uint16]uint64
	// Parcels are those that their regions have not yet stored.
	Parcels map[uint16]*outgoing
}

// change returns the section to which a change is to be added.
func (r *region) change() *journal.Section {
	if r.unlogged == nil {
		r.unlogged = &journal.Section{Region: r.Number}
	}
	return r.unlogged
}

func newRegions(count int) *regions { return &regions{ByNumber: make([]*region, count)} }

func (rs *regions) holds(number uint16) bool { return rs.find(number) != nil }

// find takes any number.
func (rs *regions) find(number uint16) *region { return dense.At(rs.ByNumber, uint32(number)) }

// add makes a region as its journal has it, but with no entities.
func (rs *regions) add(number uint16, term uint64, found *journal.Image) *region {
	r := &region{
		Number: number, touches: grid.Nowhere, term: term, claim: store.Last(found.Chunks), Chunks: found.Chunks, unpopulated: !found.Populated,
		Entries: replica.Set{Purpose: replica.InRegion}, loggedWalls: found.Walls, players: map[ecs.PlayerID]journal.Player{},
		received: found.Received, Parcels: map[uint16]*outgoing{},
	}
	for to, p := range found.Parcels {
		r.Parcels[to] = &outgoing{Parcel: p}
	}
	at, _ := slices.BinarySearchFunc(rs.Held, number, func(r *region, number uint16) int { return cmp.Compare(r.Number, number) })
	rs.ByNumber[number], rs.Held = r, slices.Insert(rs.Held, at, r)
	return r
}

func (rs *regions) remove(r *region) {
	rs.ByNumber[r.Number], rs.Held = nil, slices.DeleteFunc(rs.Held, func(other *region) bool { return other == r })
}

func (rs *regions) entries(yield func(*replica.Entry) bool) {
	for _, r := range rs.Held {
		for e := range replica.Fetched(r.Entries.List()) {
			if !yield(e) {
				return
			}
		}
	}
}

func (rs *regions) forget(e *replica.Entry) {
	if r := rs.find(e.Region); r != nil {
		r.Entries.Remove(e)
		r.change().Removed = append(r.change().Removed, e.ID)
	}
}

// sending reports a parcel from before a tick that has not arrived. It may have an entity of a player who has left.
func (rs *regions) sending(before uint64) bool {
	for _, r := range rs.Held {
		for _, p := range r.Parcels {
			if p.Tick < before {
				return true
			}
		}
	}
	return false
}

// deferred is work that waits for this worker to pass the tick that its entities have already been simulated for.
type deferred struct {
	clock   *node.Clock
	waiting []deferral
}

type deferral struct {
	tick uint64
	run  func()
}

func (d *deferred) add(tick uint64, run func()) { d.waiting = append(d.waiting, deferral{tick, run}) }

// after runs f once the next tick is later than tick, unless that is so far off that a clock is wrong.
func (d *deferred) after(tick uint64, f func()) {
	if tick <= d.clock.Tick || tick > d.clock.Tick+d.clock.Second {
		f()
	} else {
		d.add(tick, f)
	}
}

func (d *deferred) runDue() {
	waiting := d.waiting
	d.waiting = nil
	for _, work := range waiting {
		d.after(work.tick, work.run)
	}
}
