package audience

import (
	"fmt"
	"math/bits"
	"slices"

	"github.com/sightline/sightline/ecs"
	"github.com/sightline/sightline/internal/dense"
	"github.com/sightline/sightline/internal/schema"
	"github.com/sightline/sightline/internal/snapshot"
	"github.com/sightline/sightline/spatial"
)

// Rule says whether a player, for whom pawn stands, may have a Custom component of entity.
// It runs during the commit, on the goroutine that called Tick, with the world unlocked.
type Rule func(entity ecs.Entity, player ecs.PlayerID, pawn ecs.Entity) bool

// DefaultRefresh is how many ticks after its last evaluation a Custom audience is evaluated again.
const DefaultRefresh = 30

// Option tunes a Rule.
type Option func(*settings)

type settings struct {
	reach        float64
	limited      bool
	refresh, cap int
}

// Reach asks the rule only about the pawns on the entity's layer within this ground distance. The edge counts.
func Reach(distance float64) Option {
	return func(s *settings) { s.reach, s.limited = distance, true }
}

// Refresh replaces DefaultRefresh. With 0, only marking the audience dirty evaluates it again.
func Refresh(ticks int) Option { return func(s *settings) { s.refresh = ticks } }

// Cap keeps the lowest player ids when the rule admits more than so many. There is none by default.
func Cap(members int) Option { return func(s *settings) { s.cap = members } }

type custom struct {
	settings
	column   *schema.Column
	rule     Rule
	warned   bool
	circles  dense.Table[circle] // by slot
	dirty    []ecs.Entity
	due      dense.Set
	calendar []appointment // in order of tick, since every wait is the same
	admitted []ecs.PlayerID
}

// A circle is the members of one entity's audience.
type circle struct {
	members []ecs.PlayerID // ascending
	dueAt   uint64
}

type appointment struct {
	slot snapshot.Slot
	tick uint64
}

func (c *custom) admits(slot snapshot.Slot, player ecs.PlayerID) bool {
	_, found := slices.BinarySearch(c.circles.Get(slot).members, player)
	return found
}

func (s *System) customFor(column *schema.Column) *custom {
	if column == nil || column.Audience != Custom {
		return nil
	}
	return s.customs[bits.TrailingZeros64(column.Bit)]
}

// SetRule gives a Custom column its rule, or a new one, and has all its audiences evaluated at the next commit.
func (s *System) SetRule(column *schema.Column, rule Rule, options ...Option) error {
	chosen := settings{refresh: DefaultRefresh}
	for _, option := range options {
		option(&chosen)
	}
	c := s.customFor(column)
	switch {
	case c == nil:
		return fmt.Errorf("it is not registered with the %v audience", Custom)
	case rule == nil || !spatial.ValidRadius(chosen.reach) || chosen.refresh < 0 || chosen.cap < 0:
		return fmt.Errorf("it needs a rule, and a reach (%v), refresh (%d) and cap (%d) that are finite and not negative",
			chosen.reach, chosen.refresh, chosen.cap)
	}
	c.rule, c.settings, c.calendar = rule, chosen, nil
	for slot := range c.circles.All() {
		c.dirty = append(c.dirty, s.snap.Nodes[slot].Entity)
	}
	return nil
}

// MarkDirty has all of an entity's Custom audiences evaluated at the next commit.
func (s *System) MarkDirty(e ecs.Entity) {
	for bit := range dense.Ones(s.snap.Nodes[s.snap.SlotOf(e)].Personal & s.masks[Custom]) {
		s.customs[bit].dirty = append(s.customs[bit].dirty, e)
	}
}

// followCustom handles a Custom component that came, went or changed.
func (s *System) followCustom(c *custom, slot snapshot.Slot) {
	for _, member := range c.circles.Get(slot).members {
		s.reviewBy(member, slot)
	}
	if !s.snap.Columns[c.column.Index].Has(slot) {
		c.circles.Delete(slot)
	} else if c.circles.Find(slot) == nil {
		c.circles.Put(slot)
		c.due.Add(slot)
	}
}

func (s *System) commitCustom(c *custom) error {
	for _, slot := range s.snap.Died {
		c.circles.Delete(slot)
	}
	for _, e := range c.dirty {
		if slot := s.snap.SlotOf(e); c.circles.Find(slot) != nil {
			c.due.Add(slot)
		}
	}
	c.dirty = c.dirty[:0]
	for ; len(c.calendar) > 0 && c.calendar[0].tick <= s.snap.Tick; c.calendar = c.calendar[1:] {
		if next := c.calendar[0]; c.circles.Get(next.slot).dueAt == next.tick {
			c.due.Add(next.slot)
		}
	}
	defer c.due.Clear()
	if c.rule == nil && c.circles.Len() > 0 {
		return fmt.Errorf("%s has the %v audience but no rule, so it reaches nobody: call SetRule", c.column.Name, Custom)
	}
	for _, slot := range c.due.Keys() {
		s.evaluate(c, slot)
	}
	return nil
}

// ask fills in those whom the rule admits.
func (s *System) ask(c *custom, slot snapshot.Slot) {
	node := &s.snap.Nodes[slot]
	c.admitted = c.admitted[:0]
	for _, p := range s.candidates(c, node.Top) {
		if pawn := s.Pawns.Of(p); pawn != 0 && c.rule(node.Entity, p.ID, s.snap.Nodes[pawn].Entity) {
			c.admitted = append(c.admitted, p.ID)
		}
	}
	if c.cap > 0 && len(c.admitted) > c.cap {
		if !c.warned {
			c.warned = true
			s.snap.Fault(slot, fmt.Errorf("the rule of %s admitted %d players, so only the first %d have it; "+
				"this is reported once", c.column.Name, len(c.admitted), c.cap))
		}
		c.admitted = c.admitted[:c.cap]
	}
	if s.Shared != nil {
		s.Shared.Evaluated(node.Entity, c.column, c.admitted)
	}
}

func (s *System) evaluate(c *custom, slot snapshot.Slot) {
	if !s.given(c, s.snap.Nodes[slot].Entity) {
		s.ask(c, slot)
	}
	kept := c.circles.Find(slot)
	if !slices.Equal(kept.members, c.admitted) {
		for _, members := range [...][]ecs.PlayerID{kept.members, c.admitted} {
			for _, member := range members {
				s.reviewBy(member, slot)
			}
		}
		kept.members = append(kept.members[:0], c.admitted...)
	}
	if c.refresh > 0 {
		kept.dueAt = s.snap.Tick + uint64(c.refresh)
		c.calendar = append(c.calendar, appointment{slot, kept.dueAt})
	}
}

func (s *System) candidates(c *custom, top snapshot.Slot) []*snapshot.Player {
	if !c.limited {
		return s.snap.Roster.Players
	}
	if place := &s.snap.Places[top]; place.Valid {
		return s.Pawns.Near(place.Layer, place.Point, c.reach)
	}
	return nil
}
