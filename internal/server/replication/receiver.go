package replication

import (
	"cmp"
	"slices"

	"github.com/sightline/sightline/ecs"
	"github.com/sightline/sightline/internal/cache"
	"github.com/sightline/sightline/internal/dense"
	"github.com/sightline/sightline/internal/frame"
	"github.com/sightline/sightline/internal/snapshot"
	"github.com/sightline/sightline/internal/wire"
	"github.com/sightline/sightline/systems/visibility"
)

// Receiver is the server's picture of one client.
type Receiver struct {
	frames frames
	*System
	player *snapshot.Player
	viewer *visibility.Viewer

	table
	news news
	// LostUnacked are the slots that the last commit took away before their spawn was acked.
	LostUnacked []slot
	joined      bool
	// Drawing is set for a client that interpolates. It is told how many ticks each lagging update spans.
	Drawing  bool
	Delivery *Delivery
	partings []parting
	values   values
	refs     references
	stale    staleEntries
	// What few ticks need comes last, from the middle of updates on, so that the others need not fetch it.
	updates updates
	Names   Names
	drawing frame.Drawing
	// revived are the ids of which the client was known to have a stale copy when it received them again.
	revived dense.Bits
}

// NewReceiver starts a client from nothing, at the next Follow.
func (s *System) NewReceiver(player *snapshot.Player, viewer *visibility.Viewer) *Receiver {
	viewer.DropMemories()
	r := &Receiver{System: s, player: player, viewer: viewer, table: newTable()}
	r.Names = Names{snap: s.Snap, viewer: viewer, table: &r.table}
	if s.RewindDepth > 0 {
		r.Delivery = &Delivery{snap: s.Snap, frames: &r.frames, ids: &r.ids, updates: &r.updates, names: &r.Names, depth: s.RewindDepth}
	}
	return r
}

// Backlog counts the entities whose spawn, removal or update waits for a frame, and the notices that wait for an ack.
func (r *Receiver) Backlog() int {
	return r.news.len() + r.news.journal.Len() + r.updates.lagging.overdue()
}

// Player is whom it serves.
func (r *Receiver) Player() *snapshot.Player { return r.player }

// Lost lists what the last commit took from the player.
func (r *Receiver) Lost() []slot { return r.viewer.Lost }

// Len counts the entities that the player receives.
func (r *Receiver) Len() int { return r.ids.Len() }

// IDOf returns 0 for an entity that the player does not receive.
func (r *Receiver) IDOf(e ecs.Entity) netID { return r.ids.Get(r.Snap.SlotOf(e)) }

// AppendHeld appends the slots of set that the player receives.
func (r *Receiver) AppendHeld(slots []slot, set *dense.Set) []slot {
	return dense.AppendShared(&r.ids, slots, set)
}

// Follow takes in the acks that came, and the last commit. With restart, the frames that are not acked count as lost.
// It must be called for every commit, and be followed by a frame or by SkipFrame.
func (r *Receiver) Follow(restart bool, scratch *Scratch) {
	r.settle()
	r.LostUnacked = r.LostUnacked[:0]
	gained, lost := r.viewer.Gained, r.viewer.Lost
	if !r.joined {
		r.Names.Start = r.Snap.Tick
		r.joined, gained, lost = true, inSlotOrder(r.viewer.AppendHeld(nil)), nil
	}
	r.partings = r.partings[:0]
	r.lose(lost, scratch)
	if restart {
		r.partings = r.partings[:0] // the client may lack their spawns
		r.restart(scratch)
	}
	r.joinLateRefs()
	r.gain(gained, scratch)
	r.stale.forget(r, gained)
	reviewing{r, scratch}.review(gained, lost)
	r.updates.hastenOwn(r)
	r.values.refresh(r.Snap, scratch)
}

// inSlotOrder has a large join read the snapshot's tables straight through.
func inSlotOrder(slots []slot) []slot {
	if len(slots) < lookAheadAbove {
		return slots
	}
	var set dense.Bits
	for _, at := range slots {
		set.Add(at)
	}
	return slices.AppendSeq(slots[:0], set.All())
}

// Room is what a frame may take, in bits.
type Room struct {
	// Limit is for the whole frame so far. With 0, the frame carries no news at all.
	Limit int
	// Sustained is what the limit would be in every tick, were nothing saved up.
	Sustained int
}

// WriteEntities appends the entities' part of this tick's frame. WriteValues and then EndFrame must follow.
func (r *Receiver) WriteEntities(w *wire.Writer, room Room, scratch *Scratch) {
	const endMarks = 4 // of the two lists of notices, of the runs, and of the active ids
	scratch.encoder.begin(r.System)
	if room.Limit > 0 {
		room.Limit = max(1, room.Limit-endMarks)
	}
	r.idWidth().Write(w)
	scratch.filling.writeFairShares(r, w, room.Limit, scratch)
	r.updates.write(r, w, room, scratch)
	scratch.filling.writeRest()
}

// EndFrame records that this tick's frame was written, and reports whether it left out some news for lack of room.
func (r *Receiver) EndFrame(scratch *Scratch) (full bool) {
	for _, id := range scratch.joined {
		r.Delivery.endDelay(id, r.entries[id].slot)
		r.updates.add(id, r.entries[id].slot)
	}
	if r.Delivery != nil {
		r.Delivery.noteUnshown(r, scratch.joined)
		r.Delivery.noteFrame()
	}
	scratch.joined = scratch.joined[:0]
	r.frames.add(r.Snap.Tick)
	return r.news.len() > 0 || r.updates.lagging.isShort() || r.values.backlog > 0
}

// SkipFrame records that this tick has no frame.
func (r *Receiver) SkipFrame(scratch *Scratch) { r.updates.skip(r, scratch) }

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
	gains := slices.Grow(scratch.gains[:0], len(gained))
	for _, at := range gained {
		gains = append(gains, gain{r.Snap.Nodes[at].Birth, at})
	}
	scratch.gains = gains
	if len(gains) > nearestFirstAbove {
		r.reserve(len(gains))
		gains = scratch.nearest.sort(r, gains)
	} else if len(gains) > 1 {
		slices.SortFunc(gains, byBirth)
	}
	for i, g := range gains {
		if len(gains) > lookAheadAbove {
			next := gains[min(i+lookAhead, len(gains)-1)].slot
			cache.FetchAll(&r.Snap.Nodes[next])
			dense.Fetch(&r.ids, next)
		}
		id, news := r.stale.revive(r, g.birth)
		if id == 0 {
			id, news = r.newID(), unannounced
		}
		e := &r.entries[id]
		e.slot, e.since, *r.ids.Put(g.slot) = g.slot, r.Snap.Tick, id
		r.owe(id, spawnNews|news)
	}
}

// reserve leaves room to spare after a join, so that a steady tick does not allocate.
func (r *Receiver) reserve(gains int) {
	room := gains + gains/4 + 64
	if all := len(r.Snap.Nodes); 6*gains > all { // one who has so much of the world may well come to have it all
		room = all + all/8
	}
	r.table.reserve(gains, room)
	r.updates.reserve(room)
	for i := range r.news.queues {
		r.news.queues[i].ids = slices.Grow(r.news.queues[i].ids, 1+room/64)
	}
}

// owe queues news of an id.
func (r *Receiver) owe(id netID, news newsFlags) {
	e := &r.entries[id]
	e.owed |= news
	if news&(spawnNews|linkNews|fateNews) != 0 {
		r.Delivery.awaitNotice(id, e.slot)
		r.updates.remove(id) // its state goes with the notice, or not at all
	}
	if c := r.classOf(id, e); c != e.class {
		r.news.move(id, e, c)
	}
}

func (r *Receiver) classOf(id netID, e *entry) class {
	spawning := e.owed&spawnNews != 0
	switch {
	case e.slot == 0:
		return removalClass
	case r.Snap.Nodes[e.slot].Owner == r.player.ID:
		return urgentClass
	case spawning && (r.isKeyed(e.slot) || r.Snap.Priorities.Get(e.slot).Weight > 1):
		return urgentClass
	case spawning:
		return spawnClass
	case e.owed&(linkNews|wholeNews) != 0 || r.news.columns.Get(id).whole&^e.granted != 0:
		return urgentClass
	}
	return personalClass
}

func (r *Receiver) isKeyed(at slot) bool { return r.Snap.Keys.Get(at).Player == r.player.ID }

// WriteID appends an id. Mirror.ReadID reads it.
func (r *Receiver) WriteID(w *wire.Writer, id netID) { r.idWidth().WriteID(w, id) }
