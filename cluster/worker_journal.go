package cluster

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"

	"github.com/sightline/sightline/cluster/internal/exact"
	"github.com/sightline/sightline/cluster/internal/replica"
	"github.com/sightline/sightline/cluster/internal/store"
)

// writeJournals ends a tick. A region has one write under way at a time; meanwhile its entities go on being simulated.
func (w *worker) writeJournals() {
	departures := w.findDepartures()
	for _, r := range slices.Clone(w.held) {
		if w.resendParcels(r); r.writing || r.unpopulated || r.news == nil {
			continue
		}
		e := page{Fingerprint: w.fingerprint, Writer: w.id, Tick: w.tick, Serial: w.lastSerial, Received: r.received}
		e.Final = w.unwanted(r)
		if e.Whole = e.Final || w.tick >= r.checkpointAt; e.Whole {
			for _, sent := range r.parcels {
				e.Parcels = append(e.Parcels, sent.parcel)
			}
		}
		var leaving []parcel
		if !e.Final {
			leaving = w.pack(r, departures[r])
		}
		if e.Parcels = append(e.Parcels, leaving...); e.Whole {
			w.checkpoint(r, &e)
		} else if len(leaving) > 0 || r.urgent.Len() > 0 || !maps.Equal(r.received, r.stored) {
			e.Records = w.records(w.urgentObjects(r))
		} else {
			r.urgentSince = 0
			continue
		}
		r.urgent.Clear()
		r.urgentSince, r.writingSince = 0, r.urgentSince
		w.write(r, &e, leaving)
	}
}

// hurry has an object stored at the end of the tick. Going back to a checkpoint would otherwise undo a hide, or bring
// back an acquisition whose handle is gone.
func (w *worker) hurry(e *replica.Entry) {
	if e.Region != replica.NoRegion {
		r := w.byNumber[e.Region]
		r.urgent.Add(e)
		r.urgentSince = cmp.Or(r.urgentSince, w.tick)
	}
}

// stored reports that all that was hurried up to a tick is in the journals.
func (w *worker) stored(tick uint64) bool {
	owed := func(since uint64) bool { return since != 0 && since <= tick }
	return !slices.ContainsFunc(w.held, func(r *region) bool { return owed(r.urgentSince) || owed(r.writingSince) })
}

// urgentObjects lists whole trees, so that none is restored without what it hangs from. It empties r.urgent.
func (w *worker) urgentObjects(r *region) (entries []*replica.Entry) {
	for e := range r.urgent.All {
		w.tree = w.world.AppendTree(w.tree[:0], cmp.Or(w.world.Of(w.inner.Scene.Top(e.Entity)), e))
		for _, member := range w.tree {
			if r.urgent.Remove(member); member.Own && member.Region == r.number {
				entries = append(entries, member)
			}
		}
	}
	return entries
}

func (w *worker) checkpoint(r *region, e *page) {
	// Regions take turns, so that no tick has all the checkpoints.
	every := w.ticks(w.config.Checkpoint)
	r.checkpointAt = w.tick + every - (w.tick+uint64(r.number))%every
	if e.Records = w.records(r.entries.List()); e.Final {
		e.Holders = w.holdersOf(r.entries.List())
	}
	e.Walls, e.RemovedWalls = w.lastingWalls(r), w.removed[r.number]
	w.intact(r.entries.List())
}

// intact follows records. It has the tick fail, and reports false, if those left something out.
func (w *worker) intact(entries []*replica.Entry) bool {
	err := w.world.LeftOut(entries)
	w.misuse = cmp.Or(w.misuse, err)
	return err == nil
}

func (w *worker) records(entries []*replica.Entry) []byte {
	w.recording = w.recording[:0]
	for e := range replica.Fetched(entries) {
		var mail []byte
		if heard := w.heard[e]; heard != nil {
			mail = exact.Marshal(nil, new(heard), nil)
		}
		w.recording = w.world.AppendRecord(w.recording, e, mail)
	}
	return bytes.Clone(w.recording)
}

// holdersOf counts this worker, which keeps ghosts of what it gives up.
func (w *worker) holdersOf(entries []*replica.Entry) []uint64 {
	holders := []uint64{w.id}
	for _, e := range entries {
		e.Holders(func(feed *replica.Feed) {
			if !slices.Contains(holders, feed.Node) {
				holders = append(holders, feed.Node)
			}
		})
	}
	return holders
}

func (w *worker) write(r *region, e *page, leaving []parcel) {
	data, after, received, whole, final := exact.Marshal(versioned(), e, nil), store.Last(r.chunks), maps.Clone(r.received), e.Whole, e.Final
	if r.writing = true; final {
		for _, entity := range slices.Clone(r.entries.List()) {
			w.world.Yield(entity, r.number)
		}
		w.forgetRegion(r)
		w.underWay, w.busyUntil[r.number] = w.underWay+1, never
	}
	subjects := make([]string, len(leaving))
	for i, p := range leaving {
		subjects[i] = w.subject(w.holders[p.To].node)
	}
	w.store.Go(func(ctx context.Context) func() {
		stored, err := w.store.Append(ctx, int(r.number), after, data)
		var rushed uint64
		if err == nil {
			rushed = w.rush(leaving, subjects, store.Last(stored.Chunks))
		}
		var lease store.Change
		if final {
			lease, _ = w.store.Edit(ctx, regionKey(r.number), func(old []byte) ([]byte, bool) { return []byte("0"), parseNumber(old) == w.id })
		}
		return func() {
			if w.stats.BytesSent += rushed; rushed > 0 {
				w.published++
			}
			if final {
				w.underWay, w.busyUntil[r.number] = w.underWay-1, 0
				w.followRegion(uint64(r.number), lease)
			}
			if err == nil && whole {
				w.store.Trim(r.chunks)
				r.chunks = nil
			}
			if err == nil {
				w.written(r, stored.Chunks, received, leaving)
			} else if errors.Is(err, store.ErrFenced) {
				w.lose(r)
			}
		}
	})
}

func (w *worker) written(r *region, chunks []uint64, received map[uint16]uint64, leaving []parcel) {
	r.writing, r.writingSince, r.chunks = false, 0, append(r.chunks, chunks...)
	for from, last := range received {
		if r.stored[from] != last {
			w.sendReceipt(receipt{from, r.number, last})
		}
	}
	r.stored = received
	for _, p := range leaving {
		p.Sequence = store.Last(chunks)
		if r.parcels[p.To] = (&outgoing{p, w.tick + min(w.heartbeat, receiptTicks)}); !w.fitsOneMessage(&p) {
			r.parcels[p.To].resendAt = 0
		}
	}
}
