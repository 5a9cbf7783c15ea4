package replication

import (
	"github.com/sightline/sightline/internal/dense"
	"github.com/sightline/sightline/internal/snapshot"
	"github.com/sightline/sightline/internal/wire"
)

// chosenUpdates is a frame's list of updates while it is being chosen. Each has a base of its own, which the client
// need not know.
type chosenUpdates struct {
	listSize
	// records has them by their place in the order of choosing, and places has those by id.
	records records
	places  []uint32
	chosen  dense.Bits
	ids     []NetID
	// idCount and header are the receiver's count of ids, and the bits before a list that is not empty.
	idCount, header int
	// encoded lets receivers share an update from the same base. Of two that collide, the later stays.
	encoded *[encodedUpdates]encodedUpdate
}

const encodedUpdates = 1 << 14

type encodedUpdate struct {
	tick   uint64
	at     slot
	base   uint32
	record record
}

// listSize bounds a list's bits, whichever ids it holds.
type listSize struct {
	bits, ofRecords int
	shift           uint
}

func (u *chosenUpdates) start(r *Receiver) {
	if u.encoded == nil {
		u.encoded = new([encodedUpdates]encodedUpdate)
	}
	if u.records.tick != r.Snap.Tick {
		u.records.tick = r.Snap.Tick
		u.records.long.Rewind(0)
	}
	u.listSize = listSize{shift: min(r.idWidth(), 1<<riceShiftBits-1)}
	u.idCount, u.header = len(r.entries), int(r.idWidth())+riceShiftBits
	u.records.bySlot, u.chosen, u.places = u.records.bySlot[:0], u.chosen[:0], dense.Spare(u.places[:0], u.idCount)
	dense.Reach((*[]uint64)(&u.chosen), uint32(u.idCount/64))
}

func (u *chosenUpdates) recordOf(snap *snapshot.Snapshot, at slot, base uint64) record {
	const spread = 0x9e3779b1
	kept := &u.encoded[(at+uint32(base)*spread)%encodedUpdates]
	if kept.tick != snap.Tick || kept.at != at || kept.base != uint32(base) {
		u.records.base = base
		*kept = encodedUpdate{snap.Tick, at, uint32(base), u.records.encode(snap, at, 0)}
	}
	return kept.record
}

// with returns the size after one more record. The gaps shrink as the list grows, and their code with them.
func (u *chosenUpdates) with(encoded record) listSize {
	count, length := len(u.records.bySlot)+1, int(encoded.length())
	if length == longRecord {
		length = int(encoded.bits() >> offsetBits)
	}
	gaps, shift := u.idCount-count, u.shift&(1<<riceShiftBits-1)
	if shift > 0 && gaps>>shift < count {
		shift--
	}
	return listSize{u.header + u.ofRecords + length + count*int(shift+1) + gaps>>shift, u.ofRecords + length, shift}
}

func (u *chosenUpdates) add(id NetID, encoded record, size listSize) {
	u.listSize, u.places[id] = size, uint32(len(u.records.bySlot))
	u.records.bySlot = append(u.records.bySlot, encoded)
	u.chosen[id/64] |= 1 << (id % 64)
}

func (u *chosenUpdates) write(r *Receiver, w *wire.Writer) {
	ids, list := u.ids[:0], u.records.list[:0]
	for id := range u.chosen.All() {
		ids, list = append(ids, id), append(list, u.records.bySlot[u.places[id]])
	}
	if u.ids, u.records.list = ids, list; w.Flag(len(ids) > 0) {
		r.startList(w, len(ids), u.shift)
		writeList(w, ids, u.shift, list, &u.records)
	}
}
