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

// eachRun visits the entities that All would, in runs whose components lie one after another.
func (c *client) eachRun(component sightline.ID, size uintptr, visit func(entities []sightline.Entity, first unsafe.Pointer)) {
	query := c.World.Query(arche.All(component))
	for more := query.Next(); more; {
		_, entities := layout.Table(&query)
		first, from := query.Get(component), 0
		for to := range len(entities) + 1 {
			if to < len(entities) && c.erased.Listed(entities[to]) {
				continue
			}
			if from < to {
				visit(entities[from:to], unsafe.Add(first, uintptr(from)*size))
			}
			from = to + 1
		}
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
	c.eachRun(sightline.ComponentID[ecs.Replicated](c), 0, func(entities []sightline.Entity, _ unsafe.Pointer) {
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
	if r.Op == OpColumnDrawn {
		entities, first := c.erased.AllDrawn(t.Codec.Type())
		reply = binary.LittleEndian.AppendUint64(reply, uint64(len(entities)))
		return t.appendRows(appendNumbers(reply, entities), first, len(entities)), nil
	}
	start, size := len(reply), t.Codec.Type().Size()
	reply = binary.LittleEndian.AppendUint64(reply, 0)
	c.eachRun(t.id, size, func(entities []sightline.Entity, _ unsafe.Pointer) { reply = appendNumbers(reply, entities) })
	binary.LittleEndian.PutUint64(reply[start:], uint64(len(reply)-start)/8-1)
	c.eachRun(t.id, size, func(entities []sightline.Entity, first unsafe.Pointer) {
		reply = t.appendRows(reply, first, len(entities))
	})
	return reply, nil
}

func appendNumbers(reply []byte, entities []sightline.Entity) []byte {
	for _, e := range entities {
		reply = binary.LittleEndian.AppendUint64(reply, numberOf(e))
	}
	return reply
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
