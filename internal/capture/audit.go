package capture

import (
	"fmt"
	"hash/crc32"

	"github.com/sightline/sightline/internal/codec"
	"github.com/sightline/sightline/internal/dense"
	"github.com/sightline/sightline/internal/snapshot"
)

// AuditTicks is how often each stored value is compared with what was sent, to catch edits that went round the store.
const AuditTicks = 32

// audits says in which tick of AuditTicks each value is audited. The turn follows from the value's own bytes, so that
// the timing of a late send tells nothing else.
type audits struct {
	turns  dense.Table[uint8]
	byTurn [AuditTicks]dense.Table[audited]
	differ []snapshot.Slot
}

// audited spares an audit the way through the store and the snapshot. Each Set or Edit renews it.
type audited struct {
	value codec.Pointer
	sent  *codec.Encoded // nil while the value is past the limit
}

func (a *audits) schedule(slot snapshot.Slot, entry audited) {
	turn := a.turns.Put(slot)
	a.byTurn[*turn].Delete(slot)
	*turn = 0
	if entry.sent != nil {
		*turn = uint8(crc32.ChecksumIEEE(entry.sent.Bytes) % AuditTicks)
	}
	*a.byTurn[*turn].Put(slot) = entry
}

func (a *audits) unschedule(slot snapshot.Slot) {
	if turn := a.turns.Find(slot); turn != nil {
		a.byTurn[*turn].Delete(slot)
		a.turns.Delete(slot)
	}
}

func (c *Capture) audit(s *store) {
	s.differ = s.differ[:0]
	for slot, entry := range s.byTurn[c.snap.Tick%AuditTicks].All() {
		_, err := s.column.Codec.Encode(&c.encoded, entry.value, codec.MaxValueSize)
		if err != nil || entry.sent == nil || !entry.sent.Equal(&c.encoded) {
			s.differ = append(s.differ, slot)
		}
	}
	for _, slot := range s.differ {
		if c.readStored(s, slot) {
			c.snap.Fault(slot, fmt.Errorf("its %s was changed without Store.Edit, so it is sent late", s.column.Name))
		}
	}
}
