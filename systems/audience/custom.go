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

type custom struct {
	settings
	column *schema.Column
	rule   Rule
	warned bool
	// circles are numbered from 1, and lie in the order in which they come due, more or less.
	circles  []circle
	numbers  dense.Table[uint32] // by slot
	free     []uint32
	dirty    []ecs.Entity
	due      dense.Set     // of numbers
	calendar []appointment // in order of tick, since every wait is the same
	past     int           // how many of those have been taken
	admitted []ecs.PlayerID
}

// A circle is the members of one entity's audience.
type circle struct {
	members []ecs.PlayerID // ascending
	dueAt   uint64
	slot    snapshot.Slot
	hint    spatial.Hint
}

type appointment struct {
	number uint32
	tick   uint64
}

func (c *custom) members(slot snapshot.Slot) []ecs.PlayerID {
	return dense.At(c.circles, c.numbers.Get(slot)).members
}

func (c *custom) admits(slot snapshot.Slot, player ecs.PlayerID) bool {
	_, found := slices.BinarySearch(c.members(slot), player)
	return found
}

func (c *custom) open(slot snapshot.Slot) {
	number := uint32(max(1, len(c.circles)))
	if len(c.free) > 0 {
		number = dense.Pop(&c.free)
	}
	*dense.Reach(&c.circles, number), *c.numbers.Put(slot) = circle{slot: slot}, number
	c.due.Add(number)
}

func (c *custom) close(slot snapshot.Slot) {
	if number := c.numbers.Get(slot); number != 0 {
		c.circles[number], c.free = circle{}, append(c.free, number)
		c.numbers.Delete(slot)
		c.due.Keep(number, false)
	}
}

func (c *custom) takeAppointments(now uint64) {
	for ; c.past < len(c.calendar) && c.calendar[c.past].tick <= now; c.past++ {
		if next := c.calendar[c.past]; c.circles[next.number].dueAt == next.tick {
			c.due.Add(next.number)
		}
	}
	if 2*c.past > len(c.calendar) {
		c.calendar, c.past = slices.Delete(c.calendar, 0, c.past), 0
	}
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
	c.rule, c.settings, c.calendar, c.past = rule, chosen, nil, 0
	for _, kept := range c.circles {
		c.dirty = append(c.dirty, s.snap.Nodes[kept.slot].Entity)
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
	for _, member := range c.members(slot) {
		s.reviewBy(member, slot)
	}
	if !s.snap.Columns[c.column.Index].Has(slot) {
		c.close(slot)
	} else if c.numbers.Find(slot) == nil {
		c.open(slot)
	}
}

func (s *System) commitCustom(c *custom) error {
	for _, slot := range s.snap.Died {
		c.close(slot)
	}
	for _, e := range c.dirty {
		if number := c.numbers.Get(s.snap.SlotOf(e)); number != 0 {
			c.due.Add(number)
		}
	}
	c.dirty = c.dirty[:0]
	c.takeAppointments(s.snap.Tick)
	defer c.due.Clear()
	if c.rule == nil && c.numbers.Len() > 0 {
		return fmt.Errorf("%s has the %v audience but no rule, so it reaches nobody: call SetRule", c.column.Name, Custom)
	}
	for _, number := range c.due.Keys() {
		s.evaluate(c, number)
	}
	return nil
}

// ask fills in those whom the rule admits.
func (s *System) ask(c *custom, slot snapshot.Slot, hint *spatial.Hint) {
	node := &s.snap.Nodes[slot]
	c.admitted = c.admitted[:0]
	for _, p := range s.candidates(c, node.Top, hint) {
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

func (s *System) evaluate(c *custom, number uint32) {
	kept := &c.circles[number]
	slot := kept.slot
	if !s.given(c, s.snap.Nodes[slot].Entity) {
		s.ask(c, slot, &kept.hint)
	}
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
		c.calendar = append(c.calendar, appointment{number, kept.dueAt})
	}
}

func (s *System) candidates(c *custom, top snapshot.Slot, hint *spatial.Hint) []*snapshot.Player {
	if !c.limited {
		return s.snap.Roster.Players
	}
	if place := &s.snap.Places[top]; place.Valid {
		return s.Pawns.near(hint, place.Layer, place.Point, c.reach)
	}
	return nil
}
