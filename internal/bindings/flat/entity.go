package flat

import (
	"encoding/binary"

	"github.com/sightline/sightline"
	"github.com/sightline/sightline/internal/bindings/description"
	"github.com/sightline/sightline/internal/codec"
	"github.com/sightline/sightline/internal/layout"
)

// idBits is how many of the low bits of an entity's number are its id. The rest are its generation, which leaves the
// number exact in JavaScript until one id has been used 2^29 times.
const idBits = 24

func numberOf(e sightline.Entity) uint64 {
	if e.IsZero() {
		return 0
	}
	return uint64(e.Generation())<<idBits | uint64(e.ID())
}

func entityOf(number uint64) sightline.Entity {
	id := uint32(number & (1<<idBits - 1))
	if id == 0 || number>>(idBits+32) != 0 {
		return sightline.Entity{}
	}
	return layout.EntityOf(id, uint32(number>>idBits))
}

// entityNumbers is the [codec.Refs] for values that cross the interface.
type entityNumbers struct{}

func (entityNumbers) RefID(e sightline.Entity) uint64          { return numberOf(e) }
func (entityNumbers) RefEntity(number uint64) sightline.Entity { return entityOf(number) }

// doToEntity takes an entity that a system has despawned ahead of the server, so that OnRemoved can still read it.
func (c *client) doToEntity(r Request, reply []byte) ([]byte, error) {
	e := entityOf(r.Entity)
	if e.IsZero() {
		return nil, fail("dead", "%d is no entity: a reference is 0 while its target is not received", r.Entity)
	}
	if !layout.Alive(c.World, e) {
		return nil, fail("dead", "entity %d is dead: it has left this client's world", r.Entity)
	}
	switch r.Op {
	case OpFacts:
		return codec.Marshal(reply, &facts{
			Root: numberOf(c.Root(e)), Parent: numberOf(c.Parent(e)), Owner: uint32(c.Owner(e)),
			Pending: has[sightline.Pending](c, e), Stale: has[sightline.Stale](c, e), Predicted: has[sightline.Predicted](c, e),
		}, nil), nil
	case OpSet:
		return reply, c.set(e, r)
	case OpDiscard:
		return reply, c.Discard(e)
	case OpPredict:
		if len(r.Data) != 1 {
			return nil, wrongArgument("whether to predict is one byte, not %d", len(r.Data))
		}
		c.Predict(e, r.Data[0] != 0)
		return reply, nil
	case OpDrawnParent:
		return binary.LittleEndian.AppendUint64(reply, numberOf(c.DrawnParent(e))), nil
	case OpIsDrawn:
		return appendFlag(reply, c.guest.Drawer.IsDrawn(e)), nil
	case OpDrawInWorld:
		if at, placed := c.guest.Drawer.NearestInWorld(e); placed {
			return codec.Marshal(appendFlag(reply, true), &at, nil), nil
		}
		return appendFlag(reply, false), nil
	case OpOutline:
		return codec.Marshal(reply, new(c.SightOutline(nil, e)), nil), nil
	}
	return c.appendValue(reply, e, r)
}

func has[T any](c *client, e sightline.Entity) bool { return sightline.Get[T](c, e) != nil }

// appendValue appends a flag, and the value if e has one.
func (c *client) appendValue(reply []byte, e sightline.Entity, r Request) ([]byte, error) {
	t, err := c.typeFor(r.Type, description.Component, description.Stored)
	if err != nil {
		return nil, err
	}
	value := c.find(t, e)
	if r.Op == OpGetDrawn && t.Is(description.Component) {
		value = nil
		if c.guest.Drawer.ReadNearest(t.column, e, t.drawn) {
			value = t.drawn
		}
	}
	reply = appendFlag(reply, value != nil)
	if value == nil {
		return reply, nil
	}
	return t.Codec.Append(reply, value, entityNumbers{})
}

func (c *client) find(t *boundType, e sightline.Entity) codec.Pointer {
	if t.Is(description.Stored) {
		return c.guest.Scene.Stores.Of(t.column.Type).Find(e)
	}
	return c.World.Get(e, t.id)
}

func (c *client) set(e sightline.Entity, r Request) error {
	t, err := c.typeFor(r.Type, description.Component, description.Stored)
	if err != nil {
		return err
	}
	value, err := t.decode(r.Data)
	switch {
	case err != nil:
		return err
	case !has[sightline.Pending](c, e):
		return wrongArgument("entity %d is the server's: only a pending one can be given a %s", r.Entity, t.name)
	case c.World.IsLocked():
		return errInQuery
	case t.Is(description.Stored):
		c.guest.Scene.Stores.Of(t.column.Type).Put(e, value)
	default:
		t.copy(c.guest.Scene.Ensure(e, t.id), value)
	}
	return nil
}
