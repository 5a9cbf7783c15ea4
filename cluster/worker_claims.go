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
)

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
	pages, chunks, err := w.store.Read(ctx, int(number))
	var found *image
	if err == nil {
		found, err = w.replay(pages)
	}
	var claim store.Page
	if err == nil {
		claim, err = w.store.Append(ctx, int(number), store.Last(chunks), nil)
	}
	switch {
	case errors.Is(err, store.ErrFenced) || ctx.Err() != nil:
		return nil, nil
	case err != nil:
		return nil, fmt.Errorf("cluster: the journal of region %d: %w", number, err)
	}
	found.chunks = append(chunks, claim.Chunks...)
	return found, nil
}

func (w *worker) restore(number uint16, term uint64, found *image) {
	r := &region{
		number: number, touches: nowhere, term: term, claim: store.Last(found.chunks), chunks: found.chunks, unpopulated: !found.Whole,
		entries: replica.Set{Purpose: replica.InRegion}, urgent: replica.Set{Purpose: replica.Urgent},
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
	w.assume(r, found.entities, r.claim, found.Holders)
	w.removeFixedWalls(found.RemovedWalls)
	for _, wall := range found.Walls {
		w.keepWall(wall)
	}
	w.allStale = true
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
		w.world.Abandon(slices.Clone(r.entries.List()))
		w.forgetRegion(r)
		w.busyUntil[r.number] = w.tick + w.heartbeat
	}
}

func (w *worker) forgetRegion(r *region) {
	w.dropKeptWalls(r)
	w.byNumber[r.number], w.held = nil, slices.DeleteFunc(w.held, func(other *region) bool { return other == r })
}
