package replication

import (
	"slices"

	"github.com/sightline/sightline/internal/wire"
)

// A class of exceptions has a share of a full frame to itself, so that no class starves another.
type class uint8

const (
	urgentClass class = iota // links, removals, clears, and the player's own entities
	updateClass
	spawnClass
	classes
)

// waiting is an exception's claim to room in a frame.
type waiting struct {
	claim float32
	id    NetID
}

func (a waiting) beats(b waiting) bool { return a.claim > b.claim || a.claim == b.claim && a.id < b.id }

// Within the urgent class, these claims outrank any wait. A child leaves its parent before the parent is removed.
const (
	removalClaim = 1 << 20
	linkClaim    = 1 << 23
	deepestClaim = 64
)

func (r *Receiver) classify(x *exception) (class, float32) {
	e, waited := &r.entries[x.id], float32(min(r.Snap.Tick-x.since+1, removalClaim/2))
	switch {
	case e.slot == 0:
		return urgentClass, removalClaim + float32(r.depth(x.id))
	case x.op == updateOp && x.linkAt > x.base:
		return urgentClass, linkClaim
	}
	if _, keyed := r.keyOf(e.slot); keyed && x.op == spawnOp ||
		x.regranted&^e.granted != 0 || r.Snap.Nodes[e.slot].Owner == r.player.ID {
		return urgentClass, waited
	}
	if priority := r.Snap.Priorities.Find(e.slot); priority != nil && priority.Weight > 0 {
		waited *= priority.Weight
	}
	if x.op == spawnOp {
		return spawnClass, waited
	}
	return updateClass, waited
}

func (r *Receiver) depth(id NetID) (depth int) {
	for ; depth < deepestClaim && int(id) < len(r.entries) && r.entries[id].above != 0; depth++ {
		id = r.entries[id].above
	}
	return depth
}

// hasNews reports whether something is not in any frame that may yet be acked. With no room to spare, the rest wait to
// learn their fate, and a large join moves on at the speed of the link rather than one frame per round trip.
func (r *Receiver) hasNews(x *exception) bool {
	if !x.sent.inFlight(r.acked) || x.newsAt > x.sent.newest {
		return true
	}
	return x.op == updateOp && r.changedAfter(x.id, x.sent.newest)
}

// writeMostPressing fills the frame with the exceptions that have the best claims.
func (r *Receiver) writeMostPressing(w *wire.Writer, limit int, scratch *Scratch) {
	queues := &scratch.queues
	for c := range queues {
		queues[c] = queues[c][:0]
	}
	for i := range r.exceptions {
		x := &r.exceptions[i]
		if c, claim := r.classify(x); (r.hasNews(x) || c == urgentClass && x.op <= spawnOp) && r.isDue(x.id) {
			queues[c] = append(queues[c], waiting{claim, x.id})
		}
	}
	for _, queue := range queues {
		for i := len(queue)/2 - 1; i >= 0; i-- {
			siftDown(queue, i)
		}
	}
	limit-- // for the bit that ends the list
	room := filling{start: w.Len(), limit: limit}
	// First each class takes up to its share of what is left, and then whatever the others did not need.
	for _, shares := range [...][classes]int{{3, 2, 4}, {4, 4, 4}} {
		for c := range queues {
			r.drain(w, &queues[c], room, w.Len()+(limit-w.Len())*shares[c]/4, scratch)
		}
	}
	w.Flag(false)
}

// filling is the room for exceptions. The first may pass the limit, since otherwise a large one would never go.
type filling struct{ start, limit int }

func (r *Receiver) drain(w *wire.Writer, queue *[]waiting, room filling, until int, scratch *Scratch) {
	for heap := *queue; len(heap) > 0 && (w.Len() < until || w.Len() == room.start); *queue = heap {
		if !r.writeWithAncestors(w, heap[0].id, room, scratch) {
			return
		}
		heap[0], heap = heap[len(heap)-1], heap[:len(heap)-1]
		siftDown(heap, 0)
	}
}

func siftDown(heap []waiting, at int) {
	for child := 2*at + 1; child < len(heap); at, child = child, 2*child+1 {
		if child+1 < len(heap) && heap[child+1].beats(heap[child]) {
			child++
		}
		if !heap[child].beats(heap[at]) {
			return
		}
		heap[at], heap[child] = heap[child], heap[at]
	}
}

// placesItself reports whether an exception that this frame has not carried tells where its entity hangs.
func (r *Receiver) placesItself(x *exception) bool {
	return x != nil && x.sent.newest != r.Snap.Tick && (x.op == spawnOp || x.op == updateOp && x.linkAt > x.base)
}

// writeWithAncestors sends a link only along with every unacked link above it. So the client always has the parent,
// and never sees a cycle of old links and new.
func (r *Receiver) writeWithAncestors(w *wire.Writer, id NetID, room filling, scratch *Scratch) bool {
	scratch.path = append(scratch.path[:0], id)
	for above := r.entries[id].above; above != 0 && r.placesItself(r.exception(id)); above = r.entries[above].above {
		if x := r.exception(above); r.placesItself(x) {
			scratch.path = append(scratch.path, above)
		} else if x != nil && x.sent.newest == r.Snap.Tick && (x.op == spawnOp || x.linkAt > x.base) {
			break // it has brought its own ancestors
		}
	}
	for i := len(scratch.path) - 1; i >= 0; i-- {
		if !r.writeIfRoom(w, r.exception(scratch.path[i]), room, scratch) {
			return false
		}
	}
	return true
}

func (r *Receiver) writeIfRoom(w *wire.Writer, x *exception, room filling, scratch *Scratch) bool {
	if x.sent.newest == r.Snap.Tick {
		return true
	}
	start := w.Len()
	r.writeException(w, x, room.limit)
	pieces := r.predictedPieces(x, scratch)
	for i, piece := range pieces {
		if w.Len()-start > MaxFrameParts*wire.PartSize {
			pieces = pieces[:i]
			break
		}
		r.writeException(w, r.exception(piece), room.limit)
	}
	if w.Len() > room.limit && start > room.start {
		w.Rewind(start)
		return false
	}
	r.markSent(x)
	for _, piece := range pieces {
		r.markSent(r.exception(piece))
	}
	return true
}

// predictedPieces lists the pieces that must come with the spawn of a root that this player predicted, by id.
func (r *Receiver) predictedPieces(x *exception, scratch *Scratch) []NetID {
	root := r.entries[x.id].slot
	if _, keyed := r.keyOf(root); !keyed || x.op != spawnOp {
		return nil
	}
	scratch.slots = r.Snap.Tree.AppendChildren(scratch.slots[:0], root)
	pieces := scratch.slots[:0]
	for _, child := range scratch.slots {
		if id := r.ids.Get(child); r.entries[id].piece && r.placesItself(r.exception(id)) {
			pieces = append(pieces, id)
		}
	}
	slices.Sort(pieces)
	return pieces
}

// slowDown makes exceptions of the changed entities that are too far off for an update in every frame.
func (r *Receiver) slowDown(changed []NetID) []NetID {
	focus, near := r.focus(), changed[:0]
	for _, id := range changed {
		if r.interval(focus, id) > 1 {
			r.except(id)
		} else {
			near = append(near, id)
		}
	}
	return near
}

func (r *Receiver) interval(focus slot, id NetID) int {
	at := r.entries[id].slot
	if r.Snap.Nodes[at].Owner == r.player.ID {
		return 1
	}
	return r.Intervals.at(r.distance(focus, at))
}

// isDue holds back only plain changes of far entities. The id spreads their turns over the ticks.
func (r *Receiver) isDue(id NetID) bool {
	if r.Intervals == nil {
		return true
	}
	x := r.exception(id)
	if x.op != updateOp || x.newsAt > x.base {
		return true
	}
	every := uint64(r.interval(r.focus(), id))
	return (r.Snap.Tick+uint64(id))%every == 0 || r.Snap.Tick-x.since > every
}

// Interval slows the updates of entities beyond a distance from the player's pawn to one in so many ticks.
type Interval struct {
	Beyond float64
	Ticks  int
}

// Intervals may be in any order. The slowest that applies counts.
type Intervals []Interval

func (list Intervals) at(distance float64) int {
	ticks := 1
	for _, interval := range list {
		if distance > interval.Beyond {
			ticks = max(ticks, interval.Ticks)
		}
	}
	return ticks
}
