package flat

import (
	"encoding/binary"

	arche "github.com/mlange-42/arche/ecs"

	"github.com/sightline/sightline"
	"github.com/sightline/sightline/ecs"
	"github.com/sightline/sightline/internal/bindings/description"
	"github.com/sightline/sightline/internal/layout"
)

// eachRun visits the entities that All would, in runs whose components lie one after another.
func (c *client) eachRun(component sightline.ID, visit func([]sightline.Entity)) {
	query := c.World.Query(arche.All(component))
	for entities := range layout.Tables(&query) {
		from := 0
		for to := range len(entities) + 1 {
			if to < len(entities) && !c.guest.Unannounced(entities[to]) {
				continue
			}
			if from < to {
				visit(entities[from:to])
			}
			from = to + 1
		}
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
	c.eachRun(sightline.ComponentID[ecs.Replicated](c), func(entities []sightline.Entity) {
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
		entities, values := c.guest.Drawer.ReadAll(t.column)
		reply = binary.LittleEndian.AppendUint64(reply, uint64(len(entities)))
		return t.Codec.AppendRows(appendNumbers(reply, entities), values.At(0), len(entities), entityNumbers{})
	}
	start := len(reply)
	reply = binary.LittleEndian.AppendUint64(reply, 0)
	c.eachRun(t.id, func(entities []sightline.Entity) { reply = appendNumbers(reply, entities) })
	binary.LittleEndian.PutUint64(reply[start:], uint64(len(reply)-start)/8-1)
	c.eachRun(t.id, func(entities []sightline.Entity) {
		// Only what holds a pointer can fail.
		reply, _ = t.Codec.AppendRows(reply, c.World.GetUnchecked(entities[0], t.id), len(entities), entityNumbers{})
	})
	return reply, nil
}

func appendNumbers(reply []byte, entities []sightline.Entity) []byte {
	for _, e := range entities {
		reply = binary.LittleEndian.AppendUint64(reply, numberOf(e))
	}
	return reply
}
