package replica

import (
	"encoding/binary"
	"math/bits"

	"github.com/sightline/sightline/internal/codec"
	"github.com/sightline/sightline/internal/dense"
	"github.com/sightline/sightline/internal/layout"
	"github.com/sightline/sightline/internal/wire"
)

// A packet's state is a run of operations, each of which starts with one of these as a varint. All but a change go on
// with an Identity. A whole record then has a handle, and its parts. A change has its handle added to its code, and
// goes on with the changes of its parts.
const (
	wholeOp = iota
	dropOp  // the receiver no longer needs it
	deadOp  // it was despawned
	movedOp // it is on its way to the region, whose worker will speak for it
	changeOp
)

type operation struct {
	code, handle uint64
	Identity
	parts []byte
}

func (op *operation) read(r *codec.Reader) {
	op.code = r.Uvarint()
	if op.code >= changeOp {
		op.code, op.handle, op.parts = changeOp, op.code-changeOp, r.Blob()
		return
	}
	op.Identity = Identity{r.Uint64(), r.Uvarint(), uint16(r.Uvarint())}
	if op.ID == 0 {
		r.Fail("an operation names no entity")
	} else if op.code == wholeOp {
		op.handle, op.parts = r.Uvarint(), r.Blob()
	}
}

// The change of a part starts with 4 × its kind + one of these.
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

func appendOp(to []byte, code byte, of Identity) []byte {
	to = binary.LittleEndian.AppendUint64(append(to, code), of.ID)
	return binary.AppendUvarint(binary.AppendUvarint(to, of.Epoch), uint64(of.Region))
}

func appendChange(to []byte, kind uint16, old []byte, had bool, now []byte, present bool) []byte {
	head := func(mode uint64) []byte { return binary.AppendUvarint(to, partModes*uint64(kind)+mode) }
	switch {
	case !present:
		return head(removedPart)
	case had && len(now) > mostMasked:
		return codec.AppendBlob(head(patchedPart), wire.AppendPatch(nil, old, now))
	case !had || len(old) != len(now):
		return codec.AppendBlob(head(wholePart), now)
	}
	to = head(maskedPart)
	mask := layout.DifferingBytes(now, old)
	to = binary.LittleEndian.AppendUint64(to, mask)[:len(to)+(len(now)+7)/8]
	for i := range dense.Ones(mask) {
		to = append(to, now[i])
	}
	return to
}

// readChange applies the change of one part, and returns what that then holds.
func readChange(r *codec.Reader, parts *Parts, kind uint16, mode uint64) (now []byte) {
	old, had := parts.get(kind)
	switch {
	case mode == removedPart:
		parts.remove(kind)
		return nil
	case mode == wholePart:
		now = r.Blob()
	case !had || mode == maskedPart && len(old) > mostMasked:
		r.Fail("a change is to a part that is not there")
	case mode == maskedPart:
		readMasked(r, old)
		return old
	default:
		var err error
		now, err = wire.ApplyPatch(old, r.Blob(), maxPartSize)
		if err != nil {
			r.Fail(err.Error())
		}
	}
	if r.Err == nil {
		parts.put(kind, now)
	}
	return now
}

func readMasked(r *codec.Reader, into []byte) {
	var mask uint64
	for i, b := range r.Take(uint64(len(into)+7) / 8) {
		mask |= uint64(b) << (8 * i)
	}
	if bits.Len64(mask) > len(into) {
		r.Fail("a change is past the end of its part")
	}
	for _, b := range r.Take(uint64(bits.OnesCount64(mask))) {
		into[bits.TrailingZeros64(mask)], mask = b, mask&(mask-1)
	}
}
