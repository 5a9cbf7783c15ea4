package replication

import (
	"cmp"
	"slices"

	"github.com/sightline/sightline/ecs"
	"github.com/sightline/sightline/internal/dense"
	"github.com/sightline/sightline/internal/snapshot"
	"github.com/sightline/sightline/systems/visibility"
)

// Receiver is the server's knowledge of one client. The client has every entity as of the baseline, the newest frame
// that it acked, except those with an exception.
type Receiver struct {
	// These come first, so that an ack touches one cache line.
	frames, acked ticks
	firstFrame    uint64
	newAcks       bool
	parts         int

	*System
	// watch has, by id, the slot of each entity that follows the baseline, and else 0. Finding changes reads only this.
	watch     []slot
	entries   []entry
	ids       dense.Table[NetID] // by slot
	used      dense.Bits
	maybeFree NetID // no lower id is free

	excepted   dense.Bits
	exceptions []exception
	roomyFor   int // acks for which exceptions has been mostly empty

	player *snapshot.Player
	viewer *visibility.Viewer
	joined bool
	// lastUpdates counts those of the last frame. It chooses between ways of writing the same bits.
	lastUpdates int

	fingerprints dense.Table[uint64] // by id: of its references, in this client's ids
	referrers    dense.Set           // the ids whose components or values hold references
	values       values
	stale        map[uint64]staleEntry // by birth
	departed     departures
	// LostUnacked are the slots that the last commit took away before their spawn was acked.
	LostUnacked []slot
	// FullFrames counts the frames that left out some news that is not acked yet.
	FullFrames uint64
	leftOut    bool // by the frame being written
	full       bool // the last frame put news off for lack of room
}

type entry struct {
	slot      slot   // 0 once it is no longer received
	exception uint32 // 1 + its place in exceptions
	above     NetID  // what it hangs from
	piece     bool
	since     uint64
	granted   uint64 // the personal columns that the player has
}

// initialParts bounds frames until the client has said what its link bears.
const initialParts = 8

// NewReceiver starts a client from nothing, at the next Follow.
func (s *System) NewReceiver(player *snapshot.Player, viewer *visibility.Viewer) *Receiver {
	viewer.DropMemories()
	return &Receiver{
		System: s, player: player, viewer: viewer, parts: initialParts,
		watch: []slot{0}, entries: []entry{{}}, used: dense.Bits{1},
	}
}

// Baseline is the newest frame acked, or 0.
func (r *Receiver) Baseline() uint64 { return r.acked.newest }

// LastFrame is the newest frame written, or 0.
func (r *Receiver) LastFrame() uint64 { return r.frames.newest }

// Parts is how many packets a frame should have at most.
func (r *Receiver) Parts() int { return r.parts }

// Backlog counts the entities whose state, spawn or removal waits for a frame or an ack.
func (r *Receiver) Backlog() int { return len(r.exceptions) }

// Player is whom it serves.
func (r *Receiver) Player() *snapshot.Player { return r.player }

// Lost lists what the last commit took from the player.
func (r *Receiver) Lost() []slot { return r.viewer.Lost }

// Len counts the entities that the player receives.
func (r *Receiver) Len() int { return r.ids.Len() }

// IDOf returns 0 for an entity that the player does not receive.
func (r *Receiver) IDOf(e ecs.Entity) NetID { return r.ids.Get(r.Snap.SlotOf(e)) }

// AppendHeld appends the slots of set that the player receives.
func (r *Receiver) AppendHeld(slots []slot, set *dense.Set) []slot {
	return dense.AppendShared(&r.ids, slots, set)
}

// Follow takes in the acks that came, and the last commit. It must be called for every commit.
func (r *Receiver) Follow(scratch *Scratch) {
	r.settle()
	r.LostUnacked = r.LostUnacked[:0]
	gained, lost := r.viewer.Gained, r.viewer.Lost
	if !r.joined {
		r.joined, gained, lost = true, r.viewer.AppendHeld(nil), nil
	}
	r.lose(lost, scratch)
	r.gain(gained, scratch)
	r.forget(gained)
	r.review(gained, lost, scratch)
	r.values.refresh(r, scratch)
}

// gain is a slot with what orders it among the others.
type gain struct {
	birth uint64
	slot  slot
}

func byBirth(a, b gain) int { return cmp.Compare(a.birth, b.birth) }

// nearestFirstAbove is the count of gains that may need several frames, so that their order matters.
const nearestFirstAbove = 64

func (r *Receiver) gain(gained []slot, scratch *Scratch) {
	if len(gained) == 0 {
		return
	}
	gains := scratch.gains[:0]
	for _, at := range gained {
		gains = append(gains, gain{r.Snap.Nodes[at].Birth, at})
	}
	if scratch.gains = gains; len(gains) > nearestFirstAbove {
		r.reserve(len(gains))
		gains = scratch.nearest.sort(r, gains)
	} else {
		slices.SortFunc(gains, byBirth)
	}
	for _, g := range gains {
		id, revived := r.revive(g.birth)
		if !revived {
			id = r.newID()
			r.entries[id] = entry{since: r.Snap.Tick}
		}
		r.entries[id].slot, *r.ids.Put(g.slot) = g.slot, id
		x := r.except(id)
		x.become(spawnOp, r.Snap.Tick)
		x.announced, x.revived, x.spawning = revived, revived, g.slot
	}
}

// reserve leaves room to spare after a join, so that a steady tick does not allocate.
func (r *Receiver) reserve(gains int) {
	dense.Reserve(&r.ids, r.ids.Len()+gains)
	room := gains + gains/4
	if all := len(r.Snap.Nodes); 6*gains > all { // one who has so much of the world may well come to have it all
		room = all + all/8
	}
	r.watch, r.entries = slices.Grow(r.watch, room), slices.Grow(r.entries, room)
	r.exceptions, r.used, r.excepted = slices.Grow(r.exceptions, gains), slices.Grow(r.used, room/64), slices.Grow(r.excepted, 1+room/64)
}

func (r *Receiver) newID() NetID {
	id := r.used.FirstAbsent(r.maybeFree)
	r.maybeFree = id
	r.used.Add(id)
	dense.Reach(&r.watch, id)
	dense.Reach(&r.entries, id)
	return id
}

// freeID is safe once the removal is acked: the client then ignores every frame that could still name the id.
func (r *Receiver) freeID(id NetID) {
	r.dropException(id)
	r.used.Remove(id)
	r.fingerprints.Delete(id)
	r.entries[id], r.maybeFree = entry{}, min(r.maybeFree, id)
	for last := NetID(len(r.watch) - 1); !r.used.Has(last); last-- {
		r.watch, r.entries = r.watch[:last], r.entries[:last]
	}
}
