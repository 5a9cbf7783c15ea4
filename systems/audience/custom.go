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
	circles   []circle
	numbers   dense.Table[uint32] // by slot
	free      []uint32
	dirty     []ecs.Entity
	due       dense.Set          // of numbers
	refreshes []scheduledRefresh // in order of tick, since every wait is the same
	past      int                // how many of those have been taken
	edges
	// These are for the circle in hand.
	admitted, nearby []ecs.PlayerID
}

// A circle is one entity's audience: its members, and for a rule with a reach, the disc in which they must be.
type circle struct {
	members []ecs.PlayerID // ascending
	dueAt   uint64
	slot    snapshot.Slot
	// These are kept for a rule with a reach.
	nearby []ecs.PlayerID // those whose pawns are within it, ascending
	place  snapshot.Place
	hint   spatial.Hint
}

type scheduledRefresh struct {
	number uint32
	tick   uint64
}

func (c *custom) members(slot snapshot.Slot) []ecs.PlayerID {
	return dense.At(c.circles, c.numbers.Get(slot)).members
}

func (c *custom) admits(slot snapshot.Slot, player ecs.PlayerID) bool {
	return contains(c.members(slot), player)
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
		c.index.Remove(number)
	}
}

func (c *custom) takeRefreshes(now uint64) {
	for ; c.past < len(c.refreshes) && c.refreshes[c.past].tick <= now; c.past++ {
		if next := c.refreshes[c.past]; c.circles[next.number].dueAt == next.tick {
			c.due.Add(next.number)
		}
	}
	if 2*c.past > len(c.refreshes) {
		c.refreshes, c.past = slices.Delete(c.refreshes, 0, c.past), 0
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
	c.rule, c.settings, c.refreshes, c.past = rule, chosen, nil, 0
	c.changedAt = s.snap.Tick + 1
	for _, kept := range c.circles {
		c.dirty = append(c.dirty, s.snap.Nodes[kept.slot].Entity)
	}
	return nil
}

// MarkDirty has all of an entity's Custom audiences evaluated at the next commit.
func (s *System) MarkDirty(e ecs.Entity) {
	if s.Shared != nil {
		s.Shared.Marked(e)
	}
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
		c.carriers.Remove(slot)
	}
	for _, e := range c.dirty {
		if number := c.numbers.Get(s.snap.SlotOf(e)); number != 0 {
			c.due.Add(number)
		}
	}
	c.dirty = c.dirty[:0]
	c.takeRefreshes(s.snap.Tick)
	defer c.due.Clear()
	if c.rule == nil && c.numbers.Len() > 0 {
		return fmt.Errorf("%s has the %v audience but no rule, so it reaches nobody: call SetRule", c.column.Name, Custom)
	}
	if c.limited && c.numbers.Len() > 0 {
		s.findCrossings(c)
	}
	defer c.crossed.Clear()
	for _, number := range c.due.Keys() {
		s.evaluate(c, number)
	}
	for _, number := range c.crossed.Keys() {
		if !c.due.Has(number) {
			s.followCrossing(c, number)
		}
	}
	return nil
}

func (s *System) ask(c *custom, slot snapshot.Slot, p *snapshot.Player) bool {
	pawn := s.Pawns.Of(p)
	return pawn != 0 && c.rule(s.snap.Nodes[slot].Entity, p.ID, s.snap.Nodes[pawn].Entity)
}

// gather fills c.admitted with the candidates that pass, up to the cap, and notes who is within reach.
func (s *System) gather(c *custom, kept *circle, passes func(*snapshot.Player) bool) {
	c.admitted, c.nearby = c.admitted[:0], c.nearby[:0]
	for _, p := range s.candidates(c, s.snap.Nodes[kept.slot].Top, &kept.hint) {
		if passes(p) {
			c.admitted = append(c.admitted, p.ID)
		}
		if c.limited {
			c.nearby = append(c.nearby, p.ID)
		}
	}
	kept.nearby = append(kept.nearby[:0], c.nearby...)
	if c.cap > 0 && len(c.admitted) > c.cap {
		if !c.warned {
			c.warned = true
			s.snap.Fault(kept.slot, fmt.Errorf("the rule of %s admitted %d players, so only the first %d have it; "+
				"this is reported once", c.column.Name, len(c.admitted), c.cap))
		}
		c.admitted = c.admitted[:c.cap]
	}
}

// share tells a cluster of c.admitted.
func (s *System) share(c *custom, kept *circle) {
	if s.Shared != nil {
		s.Shared.Evaluated(s.snap.Nodes[kept.slot].Entity, c.column, c.admitted)
	}
}

// admit makes c.admitted the members.
func (s *System) admit(c *custom, kept *circle) {
	for _, members := range [...][]ecs.PlayerID{kept.members, c.admitted} {
		for _, member := range members {
			s.reviewBy(member, kept.slot)
		}
	}
	kept.members = append(kept.members[:0], c.admitted...)
}

func (s *System) evaluate(c *custom, number uint32) {
	kept := &c.circles[number]
	if !s.given(c, s.snap.Nodes[kept.slot].Entity) {
		s.gather(c, kept, func(p *snapshot.Player) bool { return s.ask(c, kept.slot, p) })
		s.share(c, kept)
	}
	if !slices.Equal(kept.members, c.admitted) {
		s.admit(c, kept)
	}
	if c.refresh > 0 {
		kept.dueAt = s.snap.Tick + uint64(c.refresh)
		c.refreshes = append(c.refreshes, scheduledRefresh{number, kept.dueAt})
	}
}

func (s *System) candidates(c *custom, top snapshot.Slot, hint *spatial.Hint) []*snapshot.Player {
	if !c.limited {
		return s.snap.Roster.Players
	}
	if place := &s.snap.Places[top]; place.Valid {
		return s.Pawns.NearHinted(hint, place.Layer, place.Point, c.reach)
	}
	return nil
}
