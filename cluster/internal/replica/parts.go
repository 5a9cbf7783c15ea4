package replica

import (
	"bytes"
	"encoding/binary"
	"iter"
	"slices"

	"github.com/sightline/sightline/ecs"
	"github.com/sightline/sightline/internal/codec"
)

// Parts are an entity's values, by ascending kind. Each is its kind and its length as varints, and then its bytes.
// They are one run of memory, in the form in which they are sent and stored.
type Parts []byte

// at reads the header at an offset, and returns where that part's bytes lie.
func (p Parts) at(head int) (kind uint16, start, end int) {
	if p[head]|p[head+1] < 0x80 {
		return uint16(p[head]), head + 2, head + 2 + int(p[head+1])
	}
	r := codec.Reader{Rest: p[head:]}
	kind, size := uint16(r.Uvarint()), int(r.Uvarint())
	start = len(p) - len(r.Rest)
	return kind, start, start + size
}

func (p Parts) all() iter.Seq2[uint16, []byte] {
	return func(yield func(uint16, []byte) bool) {
		for head := 0; head < len(p); {
			kind, start, end := p.at(head)
			head = end
			if !yield(kind, p[start:end:end]) {
				return
			}
		}
	}
}

// locate returns where a part's header and bytes lie. For one that is missing, all three are where it would go.
func (p Parts) locate(wanted uint16) (head, start, end int) {
	for head < len(p) {
		kind, start, end := p.at(head)
		if kind == wanted {
			return head, start, end
		} else if kind > wanted {
			break
		}
		head = end
	}
	return head, head, head
}

// get returns bytes that are valid until the next put or remove.
func (p Parts) get(kind uint16) (data []byte, found bool) {
	head, start, end := p.locate(kind)
	if head == end {
		return nil, false
	}
	return p[start:end:end], true
}

func (p Parts) has(kind uint16) bool {
	_, found := p.get(kind)
	return found
}

// put copies data.
func (p *Parts) put(kind uint16, data []byte) {
	head, start, end := p.locate(kind)
	if head < end && end-start == len(data) {
		copy((*p)[start:], data)
		return
	}
	var room [2 * binary.MaxVarintLen32]byte
	header := appendHeader(room[:0], kind, len(data))
	*p = slices.Insert(slices.Replace(*p, head, end, data...), head, header...)
}

func (p *Parts) remove(kind uint16) {
	head, _, end := p.locate(kind)
	*p = slices.Delete(*p, head, end)
}

func appendHeader(to []byte, kind uint16, size int) []byte {
	return binary.AppendUvarint(binary.AppendUvarint(to, uint64(kind)), uint64(size))
}

// appendIf appends the parts whose kinds are wanted. to may be p[:0].
func (p Parts) appendIf(to []byte, wanted func(kind uint16) bool) []byte {
	for head := 0; head < len(p); {
		kind, _, end := p.at(head)
		if wanted(kind) {
			to = append(to, p[head:end]...)
		}
		head = end
	}
	return to
}

// parseParts checks bytes from another node, whose kinds must all go as far as some reach, and copies them.
func (ks *kinds) parseParts(data []byte, reach reach) (Parts, error) {
	r := codec.Reader{Rest: data}
	for least := uint64(0); len(r.Rest) > 0; r.Blob() {
		kind := r.Uvarint()
		if kind < least || kind >= uint64(len(ks.all)) || ks.all[kind].goes&reach == 0 {
			r.Fail("a part is out of order, or of no kind that this node takes")
		}
		least = kind + 1
	}
	return bytes.Clone(data), r.Err
}

// above returns the id of the entity's root if it is a piece, and else that of its parent, or 0.
func (p Parts) above() (id uint64, piece bool) {
	for _, kind := range [...]uint16{pieceKind, parentKind} {
		if data, _ := p.get(kind); len(data) == 8 && binary.LittleEndian.Uint64(data) != 0 {
			return binary.LittleEndian.Uint64(data), kind == pieceKind
		}
	}
	return 0, false
}

// player returns the one whom a part starts with.
func (p Parts) player(kind uint16) ecs.PlayerID {
	if data, _ := p.get(kind); len(data) >= 4 {
		return ecs.PlayerID(binary.LittleEndian.Uint32(data))
	}
	return 0
}

// Players returns the entity's own owner, whose pawn it is, and who predicted it. Each may be 0.
func (p Parts) Players() [3]ecs.PlayerID {
	return [...]ecs.PlayerID{p.player(ownerKind), p.player(pawnKind), p.player(keyKind)}
}
