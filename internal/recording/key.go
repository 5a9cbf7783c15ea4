package recording

import (
	"github.com/sightline/sightline/ecs"
	"github.com/sightline/sightline/internal/dense"
	"github.com/sightline/sightline/internal/frame"
	"github.com/sightline/sightline/internal/snapshot"
	"github.com/sightline/sightline/internal/wire"
)

// A key frame is written in slices, so that no tick has all of it: the entities by ascending slot, and then the players'
// views. The first slice is a KeyBlock, and each other ends a tick. A reader that starts at the KeyBlock passes over the
// changes to slots that it does not know yet, and any other reader passes over the slices.

// keying is how far a key frame has been written.
type keying struct {
	underWay bool
	// unkeyed is the first slot that is still to be written, or allSlots. lastPlayer's view was the last that was.
	unkeyed    snapshot.Slot
	lastPlayer ecs.PlayerID
}

// A span is the slots from one up to another. Both are multiples of 64.
type span struct{ from, to snapshot.Slot }

const allSlots = maxSlots

func (sp span) has(at snapshot.Slot) bool { return sp.from <= at && at < sp.to }

// of returns the span's words of a set. They count from its first slot.
func (sp span) of(set dense.Bits) dense.Bits {
	return set[min(int(sp.from/64), len(set)):min(int(sp.to/64), len(set))]
}

// emitKey begins a key frame. The recording's first is whole, so that it can be played from its first tick.
func (e *Encoder) emitKey(whole bool) error {
	if err := e.Flush(); err != nil {
		return err
	}
	e.keyed, e.keying = e.last, keying{}
	e.writeEvents(&e.key)
	e.writeSlice(&e.key, whole)
	return e.emitFrom(&e.key, KeyBlock)
}

func (s *State) readKey(r *wire.Reader) {
	s.bySlot, s.byName, s.active, s.View = dense.Table[*Entity]{}, map[Name]*Entity{}, nil, View{Player: s.View.Player}
	s.keying = keying{}
	s.readEvents(r)
	s.readSlice(r)
}

// continueKey ends a tick. No key frame takes more than a second.
func (e *Encoder) continueKey(w *wire.Writer) {
	if w.Flag(e.keying.underWay) {
		writeSkippable(w, func() { e.writeSlice(w, e.last-e.keyed >= e.tickRate) })
	}
}

func (s *State) continueKey(r *wire.Reader) {
	if r.Flag() {
		readSkippable(r, s.keying.underWay, func() { s.readSlice(r) })
	}
}

// writeSlice gives the entities half a second, and the views as much. With rest it writes all that is left.
func (e *Encoder) writeSlice(w *wire.Writer, rest bool) {
	k, width := &e.keying, e.writeSlotWidth(w)
	share := func(count int) int {
		if rest {
			return count
		}
		return 1 + count/int(max(e.tickRate/2, 1))
	}
	count := snapshot.Slot(len(e.Snap.Nodes))
	slots := span{k.unkeyed, k.unkeyed + snapshot.Slot(share(int(count))+63)&^63}
	if slots.to >= count {
		slots.to = allSlots
	}
	w.Uint(uint64(slots.to / 64))
	for at := slots.from; at < min(slots.to, count); at++ {
		if e.Snap.Nodes[at].Alive {
			e.writeEntity(w, width, at, true, true)
		}
	}
	w.Flag(false)
	writeSet(w, slots.of(e.active))
	k.unkeyed, k.underWay = slots.to, true
	if k.unkeyed < allSlots {
		return
	}
	players := e.Snap.Roster.Players
	waiting := players[firstAfter(players, uint64(k.lastPlayer), func(p *snapshot.Player) uint64 { return uint64(p.ID) }):]
	players = waiting[:min(len(waiting), share(len(players)))]
	e.writeViews(w, width, players, true)
	k.underWay = w.Flag(len(players) < len(waiting))
	if k.underWay {
		k.lastPlayer = players[len(players)-1].ID
	}
}

func (s *State) readSlice(r *wire.Reader) {
	k, width := &s.keying, frame.ReadIDWidth(r)
	slots := span{k.unkeyed, max(k.unkeyed, readBound(r))}
	s.readEntities(r, width)
	clear(slots.of(s.active))
	readSet(r, &s.active, slots.from)
	k.unkeyed, k.underWay = slots.to, true
	if k.unkeyed == allSlots {
		s.readViews(r, width, true)
		k.underWay = r.Flag()
	}
}

func readBound(r *wire.Reader) snapshot.Slot {
	return 64 * snapshot.Slot(r.Below(allSlots/64+1, "the end of a slice"))
}

// writeSplit has a part of a tick written for all slots. During a key frame, those that it has yet to reach come apart.
func (e *Encoder) writeSplit(w *wire.Writer, write func(span)) {
	keyed := span{0, allSlots}
	if w.Flag(e.keying.underWay && e.keying.unkeyed < allSlots) {
		keyed.to = e.keying.unkeyed
		w.Uint(uint64(keyed.to / 64))
		writeSkippable(w, func() { write(span{keyed.to, allSlots}) })
	}
	write(keyed)
}

func (s *State) readSplit(r *wire.Reader, read func(span)) {
	keyed := span{0, allSlots}
	if r.Flag() {
		keyed.to = readBound(r)
		readSkippable(r, !s.keying.underWay, func() { read(span{keyed.to, allSlots}) })
	}
	read(keyed)
}

// lengthBits holds the count of bits in any block.
const lengthBits = 32

func writeSkippable(w *wire.Writer, write func()) {
	at := w.Len()
	w.Put(0, lengthBits)
	write()
	w.Fill(at, uint64(uint32(w.Len()-at-lengthBits)))
}

func readSkippable(r *wire.Reader, wanted bool, read func()) {
	length := r.Bits(lengthBits)
	if wanted {
		read()
	} else {
		r.Skip(uint(min(length, uint64(r.Left())+1)))
	}
}
