package capture

import (
	"fmt"
	"hash/crc32"
	"reflect"
	"unsafe"

	"github.com/sightline/sightline/ecs"
	"github.com/sightline/sightline/internal/dense"
	"github.com/sightline/sightline/internal/schema"
	"github.com/sightline/sightline/internal/snapshot"
)

// AuditTicks is how often each stored value is compared with what was sent, to catch edits that went round the store.
const AuditTicks = 32

type store struct {
	column *snapshot.Column
	values ecs.Values
	// turns says in which tick of AuditTicks each value is audited. The turn follows from the value's own bytes, so
	// that the timing of a late send tells nothing else.
	turns  dense.Table[uint8]
	byTurn [AuditTicks]dense.Table[struct{}]
	due    []snapshot.Slot
}

func (s *store) unschedule(slot snapshot.Slot) {
	s.byTurn[s.turns.Get(slot)].Delete(slot)
	s.turns.Delete(slot)
}

func (s *store) schedule(slot snapshot.Slot, sent []byte) {
	turn := s.turns.Put(slot)
	s.byTurn[*turn].Delete(slot)
	*turn = uint8(crc32.ChecksumIEEE(sent) % AuditTicks)
	s.byTurn[*turn].Put(slot)
}

type mark struct {
	reader *reader
	entity ecs.Entity
}

func (c *Capture) addStore(column *snapshot.Column) {
	values := c.scene.Values(column.Type)
	values.Track(column.Codec.CheckSize)
	c.stores = append(c.stores, store{column: column, values: values})
}

// Mark has a component read at the next commit. It reports false if typ is not a replicated component.
func (c *Capture) Mark(typ reflect.Type, e ecs.Entity) bool {
	for _, r := range c.readers {
		if r.column != nil && r.column.Type == typ {
			c.marked = append(c.marked, mark{r, e})
			return true
		}
	}
	return false
}

// Teleport has the next commit tell clients not to draw e on its way to where it then is.
func (c *Capture) Teleport(e ecs.Entity) { c.teleported = append(c.teleported, e) }

func (c *Capture) readMarked() {
	for _, e := range c.teleported {
		if slot := c.snap.SlotOf(e); slot != 0 {
			c.snap.Teleport(slot)
		}
	}
	c.teleported = c.teleported[:0]
	for _, m := range c.marked {
		if slot := c.snap.SlotOf(m.entity); slot != 0 {
			c.read(m.reader, slot, c.scene.World.GetUnchecked(m.entity, m.reader.id))
		}
	}
	c.marked = c.marked[:0]
}

// readValue withholds a value that is past a limit, rather than leave clients with an old one.
func (c *Capture) readValue(column *snapshot.Column, slot snapshot.Slot, value unsafe.Pointer) (changed bool) {
	clamped, err := column.Codec.Encode(&c.encoded, value, schema.MaxValueSize)
	if err != nil {
		c.snap.Fault(slot, fmt.Errorf("%w, so no player has it", err))
		changed = column.Has(slot)
		c.snap.Remove(column, slot)
		return changed
	}
	if changed = c.snap.SetValue(column, slot, &c.encoded); changed && clamped != nil {
		c.snap.Fault(slot, clamped)
	}
	return changed
}

func (c *Capture) readStores() {
	for i := range c.stores {
		s := &c.stores[i]
		for _, slot := range c.snap.Died {
			s.unschedule(slot)
		}
		for _, slot := range c.snap.Born {
			c.readStored(s, slot)
		}
		for _, e := range s.values.TakeEdited() {
			if slot := c.snap.SlotOf(e); slot != 0 && !c.snap.Nodes[slot].Newborn {
				c.readStored(s, slot)
			}
		}
		c.audit(s)
	}
}

func (c *Capture) readStored(s *store, slot snapshot.Slot) (changed bool) {
	node := &c.snap.Nodes[slot]
	if !node.Alive {
		return false
	}
	value := s.values.Find(node.Entity)
	if value == nil {
		c.snap.Remove(s.column, slot)
		s.unschedule(slot)
		return false
	}
	changed = c.readValue(s.column, slot, value)
	switch kept := s.column.Values.Get(slot); {
	case s.column.Manual:
	case kept == nil: // it is past the limit, and may come to fit
		s.schedule(slot, nil)
	case changed:
		s.schedule(slot, kept.Bytes)
	}
	return changed
}

func (c *Capture) audit(s *store) {
	s.due = s.due[:0]
	for slot := range s.byTurn[c.snap.Tick%AuditTicks].All() {
		s.due = append(s.due, slot)
	}
	for _, slot := range s.due {
		if c.readStored(s, slot) {
			c.snap.Fault(slot, fmt.Errorf("its %s was changed without Store.Edit, so it is sent late", s.column.Name))
		}
	}
}
