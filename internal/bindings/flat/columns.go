package flat

import (
	"encoding/binary"
	"unsafe"

	arche "github.com/mlange-42/arche/ecs"

	"github.com/sightline/sightline"
	"github.com/sightline/sightline/ecs"
	"github.com/sightline/sightline/internal/bindings/description"
	"github.com/sightline/sightline/internal/layout"
)

// eachTable visits the entities that have a component, an archetype at a time, with the first of their values.
func (c *client) eachTable(component sightline.ID, visit func(entities []sightline.Entity, first unsafe.Pointer)) {
	filter := arche.All(component).Without(c.despawned)
	query := c.World.Query(&filter)
	for more := query.Next(); more; {
		_, entities := layout.Table(&query)
		visit(entities, query.Get(component))
		more = query.Step(len(entities))
	}
}

// appendEntities appends the numbers of those that have a type.
func (c *client) appendEntities(reply []byte, index uint32) (_ []byte, err error) {
	var t *boundType
	if index != NoType {
		t, err = c.typeFor(index, description.Component, description.Stored)
	}
	if err != nil {
		return nil, err
	}
	c.eachTable(sightline.ComponentID[ecs.Replicated](c), func(entities []sightline.Entity, _ unsafe.Pointer) {
		for _, e := range entities {
			if t == nil || c.find(t, e) != nil {
				reply = binary.LittleEndian.AppendUint64(reply, numberOf(e))
			}
		}
	})
	return reply, nil
}

// appendColumn appends a count, so many entities' numbers, and then their values.
func (c *client) appendColumn(reply []byte, r Request) ([]byte, error) {
	t, err := c.typeFor(r.Type, description.Component)
	if err != nil {
		return nil, err
	}
	start, count := len(reply), 0
	reply = binary.LittleEndian.AppendUint64(reply, 0)
	c.eachTable(t.id, func(entities []sightline.Entity, _ unsafe.Pointer) {
		for _, e := range entities {
			reply = binary.LittleEndian.AppendUint64(reply, numberOf(e))
		}
		count += len(entities)
	})
	binary.LittleEndian.PutUint64(reply[start:], uint64(count))
	c.eachTable(t.id, func(entities []sightline.Entity, first unsafe.Pointer) {
		if r.Op == OpColumnDrawn {
			first = c.drawnRows(t, entities, first)
		}
		reply = t.appendRows(reply, first, len(entities))
	})
	return reply, nil
}

// appendRows appends components that lie one after another.
func (t *boundType) appendRows(reply []byte, first unsafe.Pointer, count int) []byte {
	size := int(t.Codec.Type().Size())
	if t.Codec.Raw() {
		return append(reply, unsafe.Slice((*byte)(first), count*size)...)
	}
	for i := range count {
		reply, _ = t.Codec.Append(reply, unsafe.Add(first, i*size), entityNumbers{}) // only what holds a pointer can fail
	}
	return reply
}
