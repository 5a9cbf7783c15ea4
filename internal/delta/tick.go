package delta

import (
	"math/bits"

	"github.com/sightline/sightline/internal/dense"
	"github.com/sightline/sightline/internal/wire"
)

// Records are those of all entities in one tick, by slot. Slot 0 never has one.
type Records struct {
	Tick   uint64
	BySlot []Record
	// Changed has the slots with a record or a Reshaped, and ChangedBefore is the same for the tick before.
	Changed, ChangedBefore dense.Bits
	// Count is the size of Changed, once the tick has been closed.
	Count int
	// Reshaped is set if an entity that a client may hold is.
	Reshaped bool
	Arena

	longest int // in bytes, of any record
	writer  wire.Writer
}

// Admit must be called for each component that can be in a record.
func (rs *Records) Admit(l *Layout) {
	const headBytes, groupBytes = 36, 26
	rs.longest += headBytes + groupBytes*len(l.groups)
}

// Fit makes room for so many slots, a multiple of 64.
func (rs *Records) Fit(slots int) {
	dense.Reach(&rs.BySlot, uint32(slots-1))
	dense.Reach((*[]uint64)(&rs.Changed), uint32(slots/64-1))
	dense.Reach((*[]uint64)(&rs.ChangedBefore), uint32(slots/64-1))
}

// Open drops the records of the last tick, and starts those of a later one.
func (rs *Records) Open(tick uint64) {
	const fewChanged = 4
	for page, changed := range rs.Changed {
		if changed == 0 {
			continue
		}
		records := (*[64]Record)(rs.BySlot[64*page:])
		if bits.OnesCount64(changed) > fewChanged {
			*records = [64]Record{}
			continue
		}
		for bit := range dense.Ones(changed) {
			records[bit] = 0
		}
	}
	rs.Changed, rs.ChangedBefore = rs.ChangedBefore, rs.Changed
	clear(rs.Changed)
	rs.Tick, rs.Reshaped = tick, false
	rs.Reset()
}

// Close counts the changes.
func (rs *Records) Close() { rs.Count = rs.Changed.Len() }

// CanFork reports whether no record is long yet. A fork could not add to one that is.
func (rs *Records) CanFork() bool { return rs.used == 0 }

// Fork prepares part to take the records of some slots on another goroutine. Join must follow.
func (rs *Records) Fork(part *Records) {
	part.Tick, part.BySlot, part.longest, part.Reshaped = rs.Tick, rs.BySlot, rs.longest, false
	part.Changed = append(part.Changed[:0], make([]uint64, len(rs.Changed))...)
	part.Reset()
}

// Join takes in what a fork has recorded.
func (rs *Records) Join(part *Records) {
	offset := Record(rs.used) << payloadShift
	rs.reserve(part.used)
	rs.used += copy(rs.bytes[rs.used:], part.bytes[:part.used])
	rs.Reshaped = rs.Reshaped || part.Reshaped
	for page, changed := range part.Changed {
		rs.Changed[page] |= changed
		for ; changed != 0 && part.used > 0; changed &= changed - 1 {
			record := &rs.BySlot[64*page+bits.TrailingZeros64(changed)]
			*record += offset * (*record & longFlag / longFlag)
		}
	}
}

// Reshape makes a slot's record Reshaped for the rest of the tick.
func (rs *Records) Reshape(slot uint32, mayBeHeld bool) {
	rs.BySlot[slot], rs.Reshaped = Reshaped, rs.Reshaped || mayBeHeld
	rs.Changed.Add(slot)
}

// PlaceAfter returns the place at which a component can still join a slot's record. The reader counts an entity's
// components round and round, so it is the component's ordinal plus some rounds.
func (rs *Records) PlaceAfter(slot uint32, ordinal, components int) int {
	for ordinal < rs.BySlot[slot].passed() {
		ordinal += components
	}
	return ordinal
}

// Copy appends the record of each id in a set, in order, and ends each with a 0. slots is by id, and covers the set.
func (rs *Records) Copy(w *wire.Writer, ids dense.Bits, slots []uint32) {
	if len(ids) > 0 {
		rs.copy(w, ids, slots[:64*len(ids)])
	}
}

func (rs *Records) copyGo(w *wire.Writer, ids dense.Bits, slots []uint32) {
	for id := range ids.All() {
		record := rs.BySlot[slots[id]]
		if record&longFlag == 0 {
			w.Put(uint64(record>>payloadShift), uint(uint8(record))+1)
		} else {
			rs.Write(w, record)
			w.Flag(false)
		}
	}
}

// FindIDs fills a set with the ids whose slots are among some. slots is by id, and covers the set.
func FindIDs(ids dense.Bits, slots []uint32, among dense.Bits) {
	if len(ids) > 0 {
		findIDs(ids, slots[:64*len(ids)], among)
	}
}

func findIDsGo(ids dense.Bits, slots []uint32, among dense.Bits) {
	words := dense.Uncheck(among)
	for word := range ids {
		var found uint64
		for _, slot := range (*[64]uint32)(slots[64*word:]) {
			found = found>>1 | *words.At(slot / 64)>>(slot%64)<<63
		}
		ids[word] = found
	}
}
