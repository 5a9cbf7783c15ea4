package worker

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"time"

	"github.com/sightline/sightline/cluster/internal/journal"
	"github.com/sightline/sightline/cluster/internal/node"
	"github.com/sightline/sightline/cluster/internal/replica"
	"github.com/sightline/sightline/cluster/internal/store"
)

const never = ^uint64(0)

// claims takes the regions of a worker's share, and drops those that others have taken.
type claims struct {
	store     *store.Store
	members   *node.Members
	clock     *node.Clock
	format    *replica.Format
	authority *replica.Authority
	regions   *regions
	deferred  *deferred
	walls     *walls
	cursors   *cursors
	report    func(error)
	log       *writeAheadLog
	restore   func(term uint64, found *journal.Image)
	// lost is called when the worker has had to drop all its regions.
	lost func()

	// share is as of the Version sharedAt of the members.
	share    share
	sharedAt uint64
	// busyUntil has the tick before which a region is not to be claimed.
	busyUntil []uint64
	// term is the lease's. After a new one, the regions of other workers are left alone until waitUntil.
	term, waitUntil uint64
	// failure is a fault in what JetStream holds, which ends the worker.
	failure error
}

// secure reports that no other worker can have any of this one's regions.
func (c *claims) secure() bool {
	term, held := c.members.Lease.Term()
	return held && !slices.ContainsFunc(c.regions.Held, func(r *region) bool { return r.term != term })
}

// unwanted reports a region that its next checkpoint should give up.
func (c *claims) unwanted(r *region) bool { return !c.share.doubtful && !c.share.has(int(r.Number)) }

// Update comes before each tick. It starts the claims that are due, and finishes the claims and handovers that can be.
func (c *claims) Update() {
	if c.sharedAt != c.members.Version {
		c.share, c.sharedAt = shareOf(c.members), c.members.Version
	}
	c.deferred.runDue()
	term, held := c.members.Lease.Term()
	if !held {
		return
	}
	for _, r := range c.regions.Held {
		if r.term != term && r.term != 0 {
			c.reassert(r, term)
		}
	}
	if term != c.term { // if NATS was away, the other workers are about to renew their leases too
		c.term, c.waitUntil = term, c.clock.Tick+c.clock.Ticks(min(c.store.Lease, time.Minute))
	}
	for number, holder := range c.members.Holders {
		if !c.regions.holds(uint16(number)) && c.clock.Tick >= c.busyUntil[number] && c.shouldClaim(number, holder) {
			c.claim(uint16(number), term)
		}
	}
}

// shouldClaim counts a region outside the share whose claim was left half done, since only this worker can give it up.
func (c *claims) shouldClaim(number int, holder uint64) bool {
	return holder == c.members.Self || c.share.has(number) && (holder == 0 || !c.members.Alive(holder) && c.clock.Tick >= c.waitUntil)
}

// begin and end bracket a claim or a release. No other starts for that region before the tick retryAt.
func (c *claims) begin(number uint16) {
	c.busyUntil[number] = never
	c.regions.changing++
}

func (c *claims) end(number uint16, retryAt uint64) {
	c.busyUntil[number] = retryAt
	c.regions.changing--
}

func (c *claims) claim(number uint16, term uint64) {
	c.begin(number)
	self, log, covers := c.members.Self, c.log.name, c.log.last
	c.store.Tasks.Go(func(ctx context.Context) func() {
		key, err := c.store.Values.Edit(ctx, node.RegionKey(number), func(old []byte) ([]byte, bool) {
			holder := store.ParseNumber(old)
			return strconv.AppendUint(nil, self, 10), holder == 0 || holder == self || c.store.Leases.Lapsed(ctx, node.LeaseKey(holder))
		})
		var found *journal.Image
		if err == nil && store.ParseNumber(key.Value) == self {
			found, err = c.load(ctx, number, log, covers)
		}
		return func() {
			c.members.FollowRegion(uint64(number), key)
			if found == nil || c.members.Holders[number] != self {
				c.end(number, c.clock.Tick+c.clock.Heartbeat)
				c.failure = cmp.Or(c.failure, err)
				return
			}
			c.deferred.after(found.Tick, func() {
				c.end(number, 0)
				if log == c.log.name && c.members.Holders[number] == self {
					c.restore(term, found)
					c.regions.find(number).covered = covers
				}
			})
		}
	})
}

// load reads a region, and stores it as a checkpoint that goes on in this worker's log. That shuts its last writer out.
// It returns nothing if that one wrote first.
func (c *claims) load(ctx context.Context, number uint16, log store.Journal, covers uint64) (*journal.Image, error) {
	found, err := journal.Load(ctx, c.store.Journals, c.format, number, log)
	if errors.Is(err, journal.ErrGap) { // the log is sealed now, so it is not shortened again
		found, err = journal.Load(ctx, c.store.Journals, c.format, number, log)
	}
	var claim store.Page
	if err == nil {
		first := found.Checkpoint()
		first.Log, first.Covers, first.Outbox = log, covers, found.Outbox
		claim, err = c.store.Journals.Append(ctx, store.OfRegion(number), store.Last(found.Chunks), journal.Marshal(journal.Version, first))
	}
	switch {
	case errors.Is(err, store.ErrFenced) || ctx.Err() != nil:
		return nil, nil
	case err != nil:
		return nil, fmt.Errorf("cluster: the journal of region %d: %w", number, err)
	}
	found.Chunks = append(found.Chunks, claim.Chunks...)
	return found, nil
}

// rewriteKey stores a holder for a region that is still this worker's. Any goroutine may call it.
func (c *claims) rewriteKey(ctx context.Context, number uint16, holder uint64) (store.Change, error) {
	return c.store.Values.Edit(ctx, node.RegionKey(number), func(old []byte) ([]byte, bool) {
		return strconv.AppendUint(nil, holder, 10), store.ParseNumber(old) == c.members.Self
	})
}

// reassert follows a lease that expired. Writing the region's key again makes any claim that is under way fail.
func (c *claims) reassert(r *region, term uint64) {
	r.term = 0
	c.store.Tasks.Go(func(ctx context.Context) func() {
		key, err := c.rewriteKey(ctx, r.Number, c.members.Self)
		return func() {
			c.members.FollowRegion(uint64(r.Number), key)
			if err == nil {
				r.term = term
			}
		}
	})
}

// Lose is for a region that another worker has taken.
func (c *claims) Lose(r *region) {
	if c.regions.find(r.Number) == r {
		c.loseAll()
	}
}

// loseAll drops every region, since the ticks that were not stored may have changed them together. The worker then
// claims those that are still its own again, as the log has them.
func (c *claims) loseAll() {
	c.report(errors.New("a region was taken from this worker, whose lease had expired, so it goes back to its last stored tick"))
	for _, r := range slices.Clone(c.regions.Held) {
		c.authority.Abandon(slices.Clone(r.Entries.List()))
		c.drop(r)
		c.begin(r.Number) // news of who has it now may be on its way
		c.deferred.add(c.clock.Tick+c.clock.Heartbeat, func() { c.end(r.Number, 0) })
	}
	c.authority.Doubt()
	c.lost()
}

// giveUp begins the release of a region, whose entities stay as ghosts until its next worker speaks for them.
func (c *claims) giveUp(r *region) {
	for _, e := range slices.Clone(r.Entries.List()) {
		c.authority.Yield(e, r.Number)
	}
	c.drop(r)
	c.begin(r.Number)
}

func (c *claims) drop(r *region) {
	c.walls.dropRegion(r.Number)
	c.cursors.dropRegion(r)
	c.regions.remove(r)
}
