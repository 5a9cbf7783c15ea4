package replica

import (
	"encoding/binary"

	"github.com/sightline/sightline/cluster/internal/exact"
	"github.com/sightline/sightline/internal/dense"
	"github.com/sightline/sightline/internal/wire"
)

// A packet's state is a run of operations. Each has its code and an entity's id. All but a change then have the epoch
// and the region. A whole record and a change end with the length of their parts, and those.
const (
	wholeOp = iota
	changeOp
	dropOp  // the receiver no longer needs it
	deadOp  // it was despawned
	movedOp // it is on its way to the region, whose worker will speak for it
	ops
)

// Each part starts with 4 × its kind + one of these.
const (
	removedPart = iota
	wholePart
	maskedPart  // a bit for each byte, and then the bytes that changed
	patchedPart // a wire patch
	partModes

	// mostMasked is the size above which a patch is shorter than a mask.
	mostMasked = 64
	// maxPartSize bounds what a patch may make.
	maxPartSize = 64 << 20
)

func appendEnd(to []byte, op byte, r *Record) []byte {
	to = binary.LittleEndian.AppendUint64(append(to, op), r.ID)
	return binary.AppendUvarint(binary.AppendUvarint(to, r.Epoch), uint64(r.Region))
}

func appendChange(to []byte, kind uint16, old []byte, had bool, now []byte, present bool) []byte {
	head := func(mode uint64) []byte { return binary.AppendUvarint(to, partModes*uint64(kind)+mode) }
	switch {
	case !present:
		return head(removedPart)
	case had && len(now) > mostMasked:
		return exact.AppendBlob(head(patchedPart), wire.AppendPatch(nil, old, now))
	case !had || len(old) != len(now):
		return exact.AppendBlob(head(wholePart), now)
	}
	to = head(maskedPart)
	var mask uint64
	for i := range now {
		if now[i] != old[i] {
			mask |= 1 << i
		}
	}
	to = binary.LittleEndian.AppendUint64(to, mask)[:len(to)+(len(now)+7)/8]
	for i := range dense.Ones(mask) {
		to = append(to, now[i])
	}
	return to
}

// readParts applies changes to a record, and tells changed of each.
func (w *World) readParts(parts []byte, record *Record, changed func(*Kind)) error {
	r := exact.Reader{Rest: parts}
	for len(r.Rest) > 0 {
		head := r.Uvarint()
		index, mode := head/partModes, head%partModes
		if index >= uint64(len(w.all)) || w.all[index].goes&w.receives() == 0 {
			r.Fail("a part is of no kind that this node takes")
		} else if readPart(&r, record, uint16(index), mode); r.Err == nil && changed != nil {
			changed(w.all[index])
		}
	}
	return r.Err
}

func (w *World) receives() reach { return (&Feed{Gateway: w.Gateway}).reach() }

func readPart(r *exact.Reader, record *Record, kind uint16, mode uint64) {
	old, had := record.part(kind)
	switch {
	case mode == removedPart:
		record.remove(kind)
	case mode == wholePart:
		record.put(kind, r.Blob())
	case !had || mode == maskedPart && len(old) > mostMasked:
		r.Fail("a change is to a part that is not there")
	case mode == patchedPart:
		now, err := wire.ApplyPatch(old, r.Blob(), maxPartSize)
		if err != nil {
			r.Fail(err.Error())
			return
		}
		record.put(kind, now)
	default:
		var mask [8]byte
		copy(mask[:], r.Take(uint64(len(old)+7)/8))
		for i := range dense.Ones(binary.LittleEndian.Uint64(mask[:])) {
			if taken := r.Take(1); taken != nil && i < len(old) {
				old[i] = taken[0]
			}
		}
	}
}
