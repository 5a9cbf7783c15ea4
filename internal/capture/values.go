package capture

import (
	"errors"
	"fmt"
	"reflect"

	"github.com/sightline/sightline/ecs"
	"github.com/sightline/sightline/internal/codec"
	"github.com/sightline/sightline/internal/scenes"
	"github.com/sightline/sightline/internal/snapshot"
)

type store struct {
	column *snapshot.Column
	values *scenes.Values
	audits
}

type mark struct {
	reader *reader
	entity ecs.Entity
}

// unread is a value whose write function panicked.
type unread struct {
	typ    reflect.Type
	entity ecs.Entity
}

// retryUnread has those values read again at the next commit.
func (c *Capture) retryUnread() {
	for _, value := range c.unread {
		c.Mark(value.typ, value.entity)
	}
	c.unread = c.unread[:0]
}

func (c *Capture) addStore(column *snapshot.Column) {
	values := c.scene.Stores.Of(column.Type)
	values.Track(column.Codec.CheckSize)
	c.stores = append(c.stores, store{column: column, values: values})
}

// Mark has a component or a stored value read at the next commit, if it is one that is sent.
func (c *Capture) Mark(typ reflect.Type, e ecs.Entity) {
	if column := c.snap.Schema.Column(typ); column != nil && column.Stored {
		values := c.scene.Stores.Of(typ)
		if value := values.Find(e); value != nil {
			values.Put(e, value)
		}
	}
	for _, r := range c.readers {
		if r.column != nil && r.column.Type == typ && !r.batched() { // comparison finds all changes of the others
			c.marked = append(c.marked, mark{r, e})
			if c.follower != nil {
				c.follower.Marked(r.id, e)
			}
		}
	}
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
func (c *Capture) readValue(column *snapshot.Column, slot snapshot.Slot, value codec.Pointer) (changed bool) {
	clamped, err := column.Codec.Encode(&c.encoded, value, codec.MaxValueSize)
	if err != nil {
		if errors.Is(err, codec.ErrPanicked) {
			c.unread = append(c.unread, unread{column.Type, c.snap.Nodes[slot].Entity})
		} else {
			c.snap.Fault(slot, fmt.Errorf("%w, so no player has it", err))
		}
		changed = column.Has(slot)
		c.snap.Remove(column, slot)
		return changed
	}
	changed = c.snap.SetValue(column, slot, &c.encoded)
	if changed && clamped != nil {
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
	if !s.column.Manual {
		s.schedule(slot, audited{value, s.column.Values.Get(slot)})
	}
	return changed
}
