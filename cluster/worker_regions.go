package cluster

import (
	"maps"
	"slices"
	"time"

	"github.com/sightline/sightline/cluster/internal/replica"
	"github.com/sightline/sightline/cluster/internal/store"
	"github.com/sightline/sightline/spatial"
)

// regions are those that a worker holds, and those that it should.
type regions struct {
	held     []*region // by ascending number
	byNumber []*region
	// From first up to end is this worker's share. busyUntil has the tick before which a region is not to be claimed.
	first, end int
	busyUntil  []uint64
	// term is the lease's. After a new one, the regions of other workers are left alone for a while.
	term, forbearUntil uint64
	// underWay counts the claims and releases that have not finished.
	underWay int
	// deferred wait for this worker to pass the tick that their entities have already been simulated for.
	deferred []deferral
	// orphanedAt has the tick at which each gateway with sessions was first missed.
	orphanedAt  map[uint64]uint64
	compactedAt uint64
}

type deferral struct {
	tick uint64
	run  func()
}

type region struct {
	number  uint16
	entries replica.Set
	// touches has at least the regions that its entities touch.
	touches span
	// term is that of the worker's lease when it last made sure of the region, or 0 while it is doing so.
	term uint64
	// claim and chunks are sequence numbers: that of this worker's claim, and those of all that is in the journal.
	claim       uint64
	chunks      []uint64
	writing     bool
	unpopulated bool
	news        []byte
	walls       []spatial.Wall

	checkpointAt uint64
	// urgent cannot wait for the next checkpoint. urgentSince and writingSince are the ticks of the oldest such change
	// that is in no page, and that is in the page under way, or else 0.
	urgent                    replica.Set
	urgentSince, writingSince uint64
	// received has the last parcel from each region, and stored the last that is in the journal.
	received, stored map[uint16]uint64
	// parcels are those that their regions have not yet stored.
	parcels map[uint16]*outgoing
}

func (rs *regions) initRegions(count int) {
	rs.byNumber, rs.busyUntil, rs.orphanedAt = make([]*region, count), make([]uint64, count), map[uint64]uint64{}
	rs.term = 1
}

func (w *worker) holds(region uint16) bool { return w.byNumber[region] != nil }

// entitled reports that no other worker can have any of this one's regions.
func (w *worker) entitled() bool {
	term, held := w.lease.Term()
	return held && !slices.ContainsFunc(w.held, func(r *region) bool { return r.term != term })
}

// govern claims the regions of this worker's share. writeJournals gives up the others.
func (w *worker) govern() {
	w.share()
	waiting := w.deferred
	w.deferred = nil
	for _, d := range waiting {
		w.after(d.tick, d.run)
	}
	term, held := w.lease.Term()
	if !held {
		return
	}
	for _, r := range w.held {
		if r.term != term && r.term != 0 {
			w.reassert(r, term)
		}
	}
	if term != w.term { // if NATS was away, the other workers are about to renew their leases too
		w.term, w.forbearUntil = term, w.tick+w.ticks(min(w.config.Lease, time.Minute))
	}
	for number, holder := range w.holders {
		if w.byNumber[number] == nil && w.tick >= w.busyUntil[number] && w.shouldClaim(number, holder.node) {
			w.claim(uint16(number), term)
		}
	}
}

// shouldClaim counts a region outside the share whose claim was left half done, since only this worker can give it up.
func (w *worker) shouldClaim(number int, holder uint64) bool {
	if holder == w.id || number < w.first || number >= w.end {
		return holder == w.id
	}
	_, alive := w.members[holder]
	return holder == 0 || !alive && w.tick >= w.forbearUntil
}

// after runs f once this worker's next tick is later than tick, unless that is so far off that a clock is wrong.
func (w *worker) after(tick uint64, f func()) {
	if tick <= w.tick || tick > w.tick+w.second {
		f()
	} else {
		w.deferred = append(w.deferred, deferral{tick, f})
	}
}

// share deals the regions out in runs, to the workers by age. Each works that out for itself.
func (w *worker) share() {
	if !w.membersChanged {
		return
	}
	w.membersChanged, w.first, w.end = false, 0, 0
	workers := slices.DeleteFunc(slices.Sorted(maps.Keys(w.members)), func(id uint64) bool {
		return isGateway(id) || string(w.members[id].Value) != store.Serving
	})
	count := len(w.byNumber)
	if at := slices.Index(workers, w.id); at >= 0 {
		w.first, w.end = (at*count+len(workers)-1)/len(workers), ((at+1)*count+len(workers)-1)/len(workers)
	} else if string(w.members[w.id].Value) != store.Retiring { // its own lease is in doubt: keep what it has
		w.first, w.end = -1, -1
	}
}

func (w *worker) unwanted(r *region) bool {
	return w.first >= 0 && (int(r.number) < w.first || int(r.number) >= w.end)
}

func (w *worker) retire() {
	w.quietSince = w.tick
	w.lease.Retire()
}

// retired reports that the regions are given up, and that their mail has reached their next workers, if there are any.
func (w *worker) retired() bool {
	if len(w.held)+w.underWay > 0 || w.first != w.end {
		return false
	}
	heirs := false
	for _, p := range w.inOrder {
		if p.Gateway || string(w.members[p.Node].Value) != store.Serving {
			continue
		}
		if heirs = true; len(p.Unacked()) > 0 {
			return false
		}
	}
	// Gateways go on sending here until they hear of the new workers.
	if heirs && (len(w.mail)+len(w.unrouted) > 0 || slices.ContainsFunc(w.holders, func(h holder) bool { return h.node == 0 || h.node == w.id })) {
		w.quietSince = w.tick
	}
	return !heirs || w.tick >= w.quietSince+w.heartbeat
}
