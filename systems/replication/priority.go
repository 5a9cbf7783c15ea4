package replication

import (
	"math"

	"github.com/sightline/sightline/internal/dense"
)

// A class of news has a share of a full frame to itself, so that no class starves another.
type class uint16

const (
	urgentClass   class = iota // links, removals, clears, and the player's own entities
	personalClass              // updates with something for this player alone
	spawnClass
	publicClass
	repeatClass // what a frame that may yet be acked has carried: it takes only room that nothing else wants
	classes
)

// A rank orders the news of one frame, lowest first: by class, and then by claim. Equal ranks go by id.
type rank uint16

// A claim is the logarithm of a weighted wait, in few enough steps to sort by counting. Those of removals and links
// lie above every wait: a child leaves its parent before the parent is removed.
const (
	stepBits     = 3 // eight steps for each doubling
	shortestWait = 1.0 / 256
	removalClaim = 32 << stepBits
	deepestClaim = 64
	linkClaim    = removalClaim + deepestClaim + 1
	claims       = linkClaim + 1

	ranks    = rank(classes) * claims
	unranked = ranks
)

func (c class) rank(claim int) rank { return rank(int(c+1)*claims - 1 - claim) }

func claimOf(wait float32) int {
	const dropped = 23 - stepBits // of a float32's fraction
	return min(max(int(math.Float32bits(wait)>>dropped)-int(math.Float32bits(shortestWait)>>dropped), 1), removalClaim-1)
}

// claimSince grows with the wait, so that nothing waits for ever.
func (r *Receiver) claimSince(since uint64, at slot) int {
	wait := float32(int64(r.Snap.Tick - since + 1))
	if r.Snap.Priorities.Len() > 0 {
		if priority := r.Snap.Priorities.Find(at); priority != nil && priority.Weight > 0 {
			wait *= priority.Weight
		}
	}
	return claimOf(wait)
}

// isPublic reports whether all that an exception has to tell is the update that any receiver would get.
func (x *exception) isPublic() bool { return x.op == updateOp && x.newsAt <= x.base }

// hasNews reports whether something is not in any frame that may yet be acked. With no room to spare, the rest wait to
// learn their fate, and a large join moves on at the speed of the link rather than one frame per round trip.
func (r *Receiver) hasNews(x *exception) bool {
	if !x.sent.inFlight(r.acked) || x.newsAt > x.sent.newest {
		return true
	}
	return x.op == updateOp && r.changedAfter(x.id, x.sent.newest)
}

// waitingSince does not count a frame that is known to be lost, so an update in it need not wait a whole turn again.
func (r *Receiver) waitingSince(x *exception) uint64 {
	if x.base < x.sent.newest && !x.sent.inFlight(r.acked) {
		return x.base
	}
	return x.since
}

func (r *Receiver) rankPublic(id NetID, at slot, since uint64, hasNews bool, near *nearest) rank {
	switch {
	case r.Snap.Nodes[at].Owner == r.player.ID:
		return urgentClass.rank(r.claimSince(since, at))
	case !hasNews || r.Intervals != nil && !near.isDue(r.Intervals, id, at, since):
		return unranked
	}
	return publicClass.rank(r.claimSince(since, at))
}

func (r *Receiver) rankPersonal(x *exception) rank {
	e, hasNews := &r.entries[x.id], r.hasNews(x)
	switch {
	case e.slot == 0 && hasNews:
		return urgentClass.rank(removalClaim + r.depth(x.id))
	case e.slot == 0:
		return urgentClass.rank(0) // so short that it is repeated in every frame
	case x.op == updateOp && x.linkAt > x.base:
		return urgentClass.rank(linkClaim)
	}
	claim := r.claimSince(x.since, e.slot)
	_, keyed := r.keyOf(e.slot)
	switch urgent := keyed && x.op == spawnOp || x.regranted&^e.granted != 0 || r.Snap.Nodes[e.slot].Owner == r.player.ID; {
	case urgent && hasNews:
		return urgentClass.rank(claim)
	case urgent:
		return urgentClass.rank(0)
	case !hasNews && x.op == spawnOp && x.sent.recent>>(x.sent.newest-r.acked.newest) != 0:
		return spawnClass.rank(0) // it was lost once, and must not wait for another round trip
	case !hasNews:
		return repeatClass.rank(claim)
	case x.op == spawnOp:
		return spawnClass.rank(claim)
	}
	return personalClass.rank(claim)
}

func (r *Receiver) depth(id NetID) (depth int) {
	for ; depth < deepestClaim && int(id) < len(r.entries) && r.entries[id].above != 0; depth++ {
		id = r.entries[id].above
	}
	return depth
}

// queues has each class's ids in order of rank.
type queues struct {
	byClass [classes][]NetID
	ranks   []rank // by id
	ranked  dense.Bits
	sorted  []NetID
	ends    [ranks + 1]uint32
}

// fill ranks the exceptions, and the changed ids that follow the baseline. One of those that is not due becomes an
// exception. Exceptions lie in an order that hidden things affect, which sorting by rank and id wipes out.
func (q *queues) fill(r *Receiver, changed []NetID, near *nearest) {
	q.ranks, q.ranked = dense.Spare(q.ranks[:0], len(r.entries)), q.ranked[:0]
	dense.Reach((*[]uint64)(&q.ranked), uint32(len(r.entries)/64))
	clear(q.ends[:])
	if r.Intervals != nil {
		near.start(r)
	}
	for i := range r.exceptions {
		if x := &r.exceptions[i]; x.isPublic() {
			q.add(x.id, r.rankPublic(x.id, r.entries[x.id].slot, r.waitingSince(x), r.hasNews(x), near))
		} else {
			q.add(x.id, r.rankPersonal(x))
		}
	}
	for _, id := range changed {
		if q.add(id, r.rankPublic(id, r.watch[id], r.LastFrame(), true, near)); q.ranks[id] == unranked {
			r.except(id)
		}
	}
	q.sort()
}

func (q *queues) add(id NetID, rank rank) {
	q.ranks[id] = rank
	q.ends[rank]++
	q.ranked[id/64] |= 1 << (id % 64)
}

func (q *queues) sort() {
	var total uint32
	for rank, count := range &q.ends {
		q.ends[rank], total = total, total+count
	}
	q.sorted = dense.Spare(q.sorted[:0], int(total))
	for c := range q.byClass {
		q.byClass[c] = q.sorted[q.ends[c*claims]:q.ends[(c+1)*claims]]
	}
	for id := range q.ranked.All() {
		end := &q.ends[q.ranks[id]]
		q.sorted[*end] = id
		*end++
	}
}
