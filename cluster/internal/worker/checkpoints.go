package worker

import (
	"context"
	"errors"
	"slices"

	"github.com/sightline/sightline/cluster/internal/journal"
	"github.com/sightline/sightline/cluster/internal/node"
	"github.com/sightline/sightline/cluster/internal/replica"
	"github.com/sightline/sightline/cluster/internal/store"
)

// checkpoints stores each region whole from time to time. That keeps its volatile state, and lets the log be shortened.
type checkpoints struct {
	store    *store.Store
	members  *node.Members
	clock    *node.Clock
	format   *replica.Format
	log      *writeAheadLog
	regions  *regions
	claims   *claims
	handover *handover
	recorder *recorder
	// every is the ticks between a region's checkpoints.
	every uint64
}

// write follows the tick's entry of the log.
func (cs *checkpoints) write() {
	covered := cs.log.stored
	for _, r := range slices.Clone(cs.regions.Held) {
		covered = min(covered, r.covered)
		if final := cs.claims.unwanted(r); !r.Writing && r.news != nil && (final || cs.clock.Tick >= r.CheckpointAt) {
			cs.writeRegion(r, final)
		}
	}
	if cs.regions.changing == 0 {
		cs.log.shorten(covered)
	}
}

func (cs *checkpoints) writeRegion(r *region, final bool) {
	// Regions take turns, so that no tick has all the checkpoints.
	r.CheckpointAt, r.Writing = cs.clock.Tick+cs.every-(cs.clock.Tick+uint64(r.Number))%cs.every, true
	c := &journal.Checkpoint{
		Catalog: cs.format.Catalog, Log: cs.log.name, Covers: cs.log.last, Writer: cs.members.Self, Tick: cs.clock.Tick, Serial: cs.recorder.ids.last,
		Section: whole(r), Outbox: cs.recorder.wholeOutbox(),
	}
	c.Records = cs.handover.records(r.Entries.List())
	cs.handover.intact(r.Entries.List())
	if final {
		c.Log, c.Holders = "", cs.handover.holdersOf(r.Entries.List())
		cs.claims.giveUp(r)
	}
	// Stored any sooner, it could have half of what a tick did in two regions.
	cs.log.whenStored(func(sequence uint64) {
		if sequence != 0 {
			cs.append(r, c)
		} else if final {
			cs.claims.end(r.Number, 0)
		}
	})
}

func (cs *checkpoints) append(r *region, c *journal.Checkpoint) {
	after, final := store.Last(r.Chunks), c.Log == ""
	cs.store.Tasks.Go(func(ctx context.Context) func() {
		stored, err := cs.store.Journals.Append(ctx, store.OfRegion(r.Number), after, journal.Marshal(journal.Version, c))
		var key store.Change
		if final {
			key, _ = cs.claims.rewriteKey(ctx, r.Number, 0)
		}
		return func() {
			if final {
				cs.claims.end(r.Number, 0)
				cs.members.FollowRegion(uint64(r.Number), key)
			}
			if err == nil {
				cs.store.Journals.Trim(r.Chunks)
				r.Writing, r.Chunks, r.covered = false, stored.Chunks, c.Covers
			} else if errors.Is(err, store.ErrFenced) {
				cs.claims.Lose(r)
			}
		}
	})
}
