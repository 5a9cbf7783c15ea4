package cluster

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"

	"github.com/sightline/sightline/cluster/internal/replica"
	"github.com/sightline/sightline/cluster/internal/store"
	"github.com/sightline/sightline/ecs"
)

// regions are those that a worker holds, and those that it should.
type regions struct {
	held     []*region // by ascending number
	byNumber []*region
	// From first up to end is this worker's share. busyUntil has the tick before which a region is not to be claimed.
	first, end int
	busyUntil  []uint64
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
	// term is that of the worker's lease when it last made sure of the region, or 0 while it is doing so.
	term uint64
	// claim and last are the journal's sequence numbers of this worker's claim and of its last record.
	claim, last uint64
	writing     bool
	unpopulated bool
	news        []byte

	checkpointAt uint64
	// entered have come since the last record.
	entered []*replica.Entry
	// received has the last parcel from each region, and stored the last that is in the journal.
	received, stored map[uint16]uint64
	// parcels are those that their regions have not yet stored.
	parcels map[uint16]*outgoing
}

func (rs *regions) initRegions(count int) {
	rs.byNumber, rs.busyUntil, rs.orphanedAt = make([]*region, count), make([]uint64, count), map[uint64]uint64{}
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
	for number := w.first; number < w.end; number++ {
		_, taken := w.members[w.holders[number].node]
		if w.byNumber[number] == nil && w.tick >= w.busyUntil[number] && (!taken || w.holders[number].node == w.id) {
			w.claim(uint16(number), term)
		}
	}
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

const never = ^uint64(0)

func (w *worker) claim(number uint16, term uint64) {
	w.busyUntil[number] = never
	w.underWay++
	me := strconv.AppendUint(nil, w.id, 10)
	w.store.Go(func(ctx context.Context) func() {
		lease, err := w.store.Edit(ctx, regionKey(number), func(old []byte) ([]byte, bool) {
			holder := parseNumber(old)
			return me, holder == 0 || holder == w.id || w.store.Lapsed(ctx, leaseKey(holder))
		})
		var found *image
		if err == nil && parseNumber(lease.Value) == w.id {
			found, err = w.load(ctx, number)
		}
		return func() {
			w.followRegion(uint64(number), lease)
			if found == nil || w.holders[number].node != w.id {
				w.underWay, w.busyUntil[number] = w.underWay-1, w.tick+w.heartbeat
				w.failure = cmp.Or(w.failure, err)
				return
			}
			w.after(found.Tick, func() {
				w.underWay, w.busyUntil[number] = w.underWay-1, 0
				w.restore(number, term, found)
			})
		}
	})
}

// load reads a journal and then writes to it, which shuts its last writer out. It returns nothing if that one wrote first.
func (w *worker) load(ctx context.Context, number uint16) (*image, error) {
	records, last, err := w.store.Read(ctx, int(number))
	var found *image
	if err == nil {
		found, err = replay(records, w.fingerprint)
	}
	var claim store.Record
	if err == nil {
		claim, err = w.store.Append(ctx, int(number), last, nil)
	}
	switch {
	case errors.Is(err, store.ErrFenced) || ctx.Err() != nil:
		return nil, nil
	case err != nil:
		return nil, fmt.Errorf("cluster: the journal of region %d: %w", number, err)
	}
	found.claim = claim.Last
	return found, nil
}

func (w *worker) restore(number uint16, term uint64, found *image) {
	if err := w.world.CheckRecords(found.Records); err != nil {
		w.failure, w.busyUntil[number] = fmt.Errorf("cluster: the journal of region %d: %w", number, err), never
		return
	}
	r := &region{
		number: number, entries: replica.Set{}, term: term, claim: found.claim, last: found.claim, unpopulated: !found.Whole,
		received: found.Received, stored: maps.Clone(found.Received), parcels: map[uint16]*outgoing{},
	}
	for _, p := range found.Parcels {
		r.parcels[p.To] = &outgoing{parcel: p}
	}
	at, _ := slices.BinarySearchFunc(w.held, number, func(r *region, number uint16) int { return cmp.Compare(r.number, number) })
	w.byNumber[number], w.held, w.lastSerial = r, slices.Insert(w.held, at, r), max(w.lastSerial, found.Serial)
	if found.Whole && !found.Final {
		w.release(release{By: found.Writer, After: found.checkpointTick, Until: w.tick})
	}
	w.assume(r, found.Records, r.claim, found.Holders)
	r.entered, w.allStale = nil, true // the first record is a checkpoint
}

// populate is part of a tick, so that no entity is sent before it has been read.
func (w *worker) populate() {
	for _, r := range w.held {
		if r.unpopulated && w.config.Populate != nil {
			w.placeNewborn(nil)
			w.config.Populate(w.server.Sim, w.config.Grid.region(int(r.number)))
			w.inner.Scene.Flush()
			w.placeNewborn(r)
		}
		r.unpopulated = false
	}
}

// reassert follows a lease that expired. Writing the region's key again makes any claim that is under way fail.
func (w *worker) reassert(r *region, term uint64) {
	r.term = 0
	w.store.Go(func(ctx context.Context) func() {
		lease, err := w.store.Edit(ctx, regionKey(r.number), func(old []byte) ([]byte, bool) { return old, parseNumber(old) == w.id })
		return func() {
			if w.followRegion(uint64(r.number), lease); err == nil {
				r.term = term
			}
		}
	})
}

func (w *worker) regionChanged(number uint16) {
	if w.allStale = true; w.holders[number].node != w.id && w.byNumber[number] != nil {
		w.lose(w.byNumber[number])
	}
}

// lose drops a region that another worker has taken from its journal.
func (w *worker) lose(r *region) {
	if w.byNumber[r.number] == r {
		w.report(fmt.Errorf("region %d was taken from this worker, whose lease had expired", r.number))
		w.world.Abandon(slices.Collect(maps.Keys(r.entries)))
		w.forgetRegion(r)
		w.busyUntil[r.number] = w.tick + w.heartbeat
	}
}

func (w *worker) forgetRegion(r *region) {
	w.byNumber[r.number], w.held = nil, slices.DeleteFunc(w.held, func(other *region) bool { return other == r })
}

// tidy is done for the whole cluster by the worker of the first region. It ends the sessions of dead gateways.
func (w *worker) tidy() {
	if !w.holds(0) {
		return
	}
	missing := map[uint64]uint64{}
	for id, p := range w.players {
		if _, alive := w.members[p.Gateway]; alive || !p.Accepted {
			continue
		}
		if missing[p.Gateway] = cmp.Or(w.orphanedAt[p.Gateway], w.tick); missing[p.Gateway]+w.inner.Grace < w.tick {
			w.abandonSeat(id, p.Gateway)
		}
	}
	if w.orphanedAt = missing; w.tick > w.compactedAt+600*w.second {
		w.compactedAt = w.tick
		w.store.Compact()
	}
}

func (w *worker) abandonSeat(id ecs.PlayerID, gateway uint64) {
	w.unseat(id, func(ctx context.Context, s seat) bool {
		return s.Gateway == gateway && w.store.Lapsed(ctx, leaseKey(gateway))
	})
}
