package sightline

import (
	"fmt"

	"github.com/sightline/sightline/internal/codec"
	"github.com/sightline/sightline/internal/dense"
	"github.com/sightline/sightline/internal/schema"
	"github.com/sightline/sightline/spatial"
)

// Seen returns a component of a living entity as a player drew it at [Input.ViewTick]. It reports false unless the
// player had it then. The type is the position, or was registered with [Compensated].
//
// A server needs [LagCompensation], and looks back as far as that says. A client answers from the frames that it has,
// so that a shared system gets the same answer.
func Seen[T any](side Side, player PlayerID, e Entity, viewTick float64) (value T, seen bool) {
	s := side.sim()
	column := componentColumn[T](s)
	if column == nil {
		return value, false
	}
	if err := column.CheckRewindable(); err != nil { // even the position may hold an entity
		s.misused(err)
	} else if at, _ := s.lookBack(player, e, viewTick, column); at != nil {
		return *(*T)(at), true
	}
	return value, false
}

// SeenAt is [Seen] for the axes of the position, as [Client.DrawAt] gave them.
func (s *Sim) SeenAt(player PlayerID, e Entity, viewTick float64) (spatial.Point, bool) {
	if position, _ := s.lookBack(player, e, viewTick, s.schema.Position); position != nil {
		return s.space.Place(position), true
	}
	return spatial.Point{}, false
}

// SeenInWorld is [Sim.SeenAt] for the place that [Client.DrawInWorld] gave. It reports false if something that e hung
// from then has since been despawned.
func (s *Sim) SeenInWorld(player PlayerID, e Entity, viewTick float64) (at spatial.Point, seen bool) {
	const deepest = 1 << 10 // links that came in different frames may form a ring
	for depth := 0; !e.IsZero(); depth++ {
		if !s.scene.Alive(e) || depth == deepest {
			return spatial.Point{}, false
		}
		position, parent := s.lookBack(player, e, viewTick, s.schema.Position)
		if position != nil {
			at, seen = s.space.Outside(at, position), true
		}
		e = parent
	}
	return at, seen
}

// scratch returns room for one value of a component.
func (s *Sim) scratch(column *schema.Column) codec.Pointer {
	value := dense.Reach(&s.scratchValues, uint32(column.Index))
	if *value == nil {
		*value = column.New()
	}
	return *value
}

// lookBack returns the value that a player saw, or nil, and what the entity hung from then.
func (s *Sim) lookBack(player PlayerID, e Entity, tick float64, column *schema.Column) (value codec.Pointer, parent Entity) {
	if !s.schema.IsCompensated(column) {
		s.misused(fmt.Errorf("the past of %s is not kept: register it with the option Compensated", column.Name))
		return nil, parent
	}
	value = s.scratch(column)
	seen, parent := s.side.readPast(player, e, tick, column, value)
	if !seen {
		return nil, parent
	}
	return value, parent
}
