package sightline

import (
	"fmt"
	"iter"
	"reflect"

	"github.com/sightline/sightline/internal/dense"
	"github.com/sightline/sightline/internal/schema"
	"github.com/sightline/sightline/spatial"
)

// Drawn returns a replicated component as it is to be drawn: between its last two ticks if e is predicted, and else at
// [Client.DrawnTick]. Floats glide, angles and quaternions take the short way, and all else changes at its tick.
//
// It reports false if e lacks the component at that moment, or is not to be drawn: its spawn lies ahead of the moment,
// it is [Despawned], or it is being removed. For those three it still returns the nearest value that it has.
//
// The first call for a type starts its history. The first call for drawing of any kind also has spawns, removals and
// events wait for the drawn moment.
func Drawn[T any](c *Client, e Entity) (value T, drawn bool) {
	if column := componentColumn[T](c.Sim); column != nil {
		at := c.scratch(column)
		drawn = c.guest.Drawer.Read(column, e, at)
		value = *(*T)(at)
	}
	return value, drawn
}

// AllDrawn visits each entity for which [Drawn] reports true, with that value. It is faster than asking for each.
// The values are copies, which the next AllDrawn of the same type overwrites.
func AllDrawn[T any](c *Client) iter.Seq2[Entity, *T] {
	return func(yield func(Entity, *T) bool) {
		column := componentColumn[T](c.Sim)
		if column == nil {
			return
		}
		c.scene.Deferred.Flush()
		entities, packed := c.guest.Drawer.ReadAll(column)
		values := dense.Elements[T](packed, len(entities))
		for i, e := range entities {
			if !yield(e, &values[i]) {
				return
			}
		}
	}
}

// DrawAt is [Drawn] for the axes of the position. For an entity with a [Client.DrawnParent], they count from that.
func (c *Client) DrawAt(e Entity) (spatial.Point, bool) { return c.guest.Drawer.Place(e) }

// DrawInWorld is [Client.DrawAt], taken through the drawn positions of all that e rides on or is a piece of. A position
// with exactly one quaternion or angle turns what hangs from it. An entity with no position is where its parent is.
func (c *Client) DrawInWorld(e Entity) (spatial.Point, bool) { return c.guest.Drawer.PlaceInWorld(e) }

// DrawnParent returns what e's drawn position counts from: the parent of a root, the root of a piece, or the zero entity.
func (c *Client) DrawnParent(e Entity) Entity { return c.guest.Drawer.Parent(e) }

// DrawnTick is the moment, in the server's ticks, at which all that the client does not predict is drawn. It moves at
// the end of Update or Advance, and never backwards within a session.
func (c *Client) DrawnTick() float64 { return c.guest.Drawer.Tick() }

// componentColumn returns nil, and has the tick or update fail, for a type that is not a replicated component.
func componentColumn[T any](s *Sim) *schema.Column {
	switch column := s.schema.Column(reflect.TypeFor[T]()); {
	case column == nil:
		s.misused(unregistered[T]("Replicate"))
	case column.Audience == schema.Server:
		s.misused(fmt.Errorf("%s has the audience Server, so no client has it to draw", column.Name))
	case column.Stored:
		s.misused(fmt.Errorf("%s is a stored value, and only components have a past: read it with StoreOf", column.Name))
	default:
		return column
	}
	return nil
}
