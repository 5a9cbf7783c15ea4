package worker

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"

	"github.com/sightline/sightline/cluster/internal/journal"
	"github.com/sightline/sightline/cluster/internal/node"
	"github.com/sightline/sightline/cluster/internal/replica"
	"github.com/sightline/sightline/cluster/internal/store"
)

// journals stores the regions. Each has one write under way at a time; meanwhile its entities go on being simulated.
type journals struct {
	store    *store.Store
	members  *node.Members
	clock    *node.Clock
	index    *replica.Index
	regions  *regions
	claims   *claims
	handover *handover
	walls    *walls
	ids      *ids
	// every is the ticks between a region's checkpoints.
	every uint64
}

// write ends a tick.
func (j *journals) write() {
	departures := j.handover.departures()
	for _, r := range slices.Clone(j.regions.Held) {
		j.handover.resend(r)
		if !r.Writing && !r.unpopulated && r.news != nil {
			j.writeRegion(r, departures[r])
		}
	}
}

func (j *journals) writeRegion(r *region, departures map[uint16][]*replica.Entry) {
	page := journal.Page{Fingerprint: j.index.Fingerprint, Writer: j.members.Self, Tick: j.clock.Tick, Serial: j.ids.last, Received: r.received}
	page.Final = j.claims.unwanted(r)
	page.Whole = page.Final || j.clock.Tick >= r.CheckpointAt
	var leaving []journal.Parcel
	if !page.Final {
		leaving = j.handover.pack(r, departures)
	}
	switch {
	case page.Whole:
		j.checkpoint(r, &page)
	case len(leaving) > 0 || r.urgent.Len() > 0 || !maps.Equal(r.received, r.stored):
		page.Records = j.handover.records(j.urgentObjects(r))
	default:
		r.urgentSince = 0
		return
	}
	page.Parcels = append(page.Parcels, leaving...)
	r.urgent.Clear()
	r.urgentSince, r.writingSince = 0, r.urgentSince
	j.append(r, &page, leaving)
}

// urgentObjects lists whole trees, so that none is restored without what it hangs from. It empties r.urgent.
func (j *journals) urgentObjects(r *region) (entries []*replica.Entry) {
	var tree []*replica.Entry
	for e := range r.urgent.All {
		tree = j.index.AppendTree(tree[:0], cmp.Or(j.index.Top(e), e))
		for _, member := range tree {
			r.urgent.Remove(member)
			if member.Own && member.Region == r.Number {
				entries = append(entries, member)
			}
		}
	}
	return entries
}

func (j *journals) checkpoint(r *region, page *journal.Page) {
	// Regions take turns, so that no tick has all the checkpoints.
	r.CheckpointAt = j.clock.Tick + j.every - (j.clock.Tick+uint64(r.Number))%j.every
	for _, sent := range r.Parcels {
		page.Parcels = append(page.Parcels, sent.Parcel)
	}
	page.Records = j.handover.records(r.Entries.List())
	j.handover.intact(r.Entries.List())
	if page.Final {
		page.Holders = j.handover.holdersOf(r.Entries.List())
	}
	page.Walls, page.RemovedWalls = j.walls.lasting(r.Number, r.walls), j.walls.removed[r.Number]
}

func (j *journals) append(r *region, page *journal.Page, leaving []journal.Parcel) {
	data, after, received, whole, final := journal.Marshal(page), store.Last(r.Chunks), maps.Clone(r.received), page.Whole, page.Final
	r.Writing = true
	if final {
		j.claims.giveUp(r)
	}
	workers := make([]uint64, len(leaving))
	for i, p := range leaving {
		workers[i] = j.members.Holders[p.To]
	}
	j.store.Go(func(ctx context.Context) func() {
		stored, err := j.store.Append(ctx, int(r.Number), after, data)
		var rushed uint64
		if err == nil {
			rushed = j.handover.rush(leaving, workers, store.Last(stored.Chunks))
		}
		var key store.Change
		if final {
			key, _ = j.claims.rewriteKey(ctx, r.Number, 0)
		}
		return func() {
			j.handover.network.Count(rushed)
			if final {
				j.claims.end(r.Number, 0)
				j.members.FollowRegion(uint64(r.Number), key)
			}
			if err == nil {
				j.written(r, stored.Chunks, whole)
				j.handover.stored(r, store.Last(stored.Chunks), leaving, received)
			} else if errors.Is(err, store.ErrFenced) {
				j.claims.Lose(r)
			}
		}
	})
}

func (j *journals) written(r *region, chunks []uint64, whole bool) {
	if whole {
		j.store.Trim(r.Chunks)
		r.Chunks = nil
	}
	r.Writing, r.writingSince, r.Chunks = false, 0, append(r.Chunks, chunks...)
}
