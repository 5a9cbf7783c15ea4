package audience

import (
	"math"
	"slices"

	"github.com/sightline/sightline/ecs"
	"github.com/sightline/sightline/internal/dense"
	"github.com/sightline/sightline/internal/pawns"
	"github.com/sightline/sightline/internal/snapshot"
	"github.com/sightline/sightline/spatial"
)

// edges finds the circles whose reach a pawn has entered or left. The work follows what moved: at most one search for
// each pawn, and one for each circle.
type edges struct {
	index spatial.Index // of circles, by number
	// carriers are the tops that have had a circle on or beneath them.
	carriers    dense.Bits
	crossed     dense.Set    // of numbers
	safeRegions []safeRegion // by player index
	// changedAt is the last tick in which an edge came or moved.
	changedAt uint64
	subtree   []snapshot.Slot
}

// A safeRegion is a disc in which a pawn crosses no edge, for as long as no edge changes.
type safeRegion struct {
	centre  snapshot.Place
	radius  float64
	foundAt uint64
	hint    spatial.Hint
}

func (r *safeRegion) holds(at *snapshot.Place) bool {
	return at.Valid && at.Layer == r.centre.Layer && at.GroundDistanceSquared(r.centre.Point) < r.radius*r.radius
}

// findCrossings fills c.crossed. It may name too many.
func (s *System) findCrossings(c *custom) {
	for _, number := range c.due.Keys() {
		s.place(c, number)
	}
	for _, slot := range s.snap.Restructured.Keys() {
		s.place(c, c.numbers.Get(slot))
	}
	for _, tops := range [...][]snapshot.Slot{s.snap.Moved, s.snap.Replaced.Keys(), s.snap.Relayered.Keys()} {
		for _, top := range tops {
			if c.carriers.Has(top) {
				s.placeBeneath(c, top)
			}
		}
	}
	c.index.Settle()
	c.index.EndStep()
	moves := s.Pawns.MovesOfTick()
	for i := range moves {
		move := &moves[i]
		if r := dense.Reach(&c.safeRegions, move.Player.Index); r.foundAt <= c.changedAt || !r.holds(&move.To) {
			c.followPawn(move, r, s.snap.Tick)
		}
	}
}

func (s *System) placeBeneath(c *custom, top snapshot.Slot) {
	c.subtree = s.snap.Tree.AppendSubtree(c.subtree[:0], top)
	for _, slot := range c.subtree {
		s.place(c, c.numbers.Get(slot))
	}
}

// place puts a circle where its top is. The number 0 is no circle.
func (s *System) place(c *custom, number uint32) {
	if number == 0 {
		return
	}
	kept := &c.circles[number]
	top := s.snap.Nodes[kept.slot].Top
	c.carriers.Add(top)
	if now := s.snap.Places[top]; now != kept.place {
		pawns.MoveInIndex(&c.index, number, kept.place, now)
		kept.place, c.changedAt = now, s.snap.Tick
		c.crossed.Add(number)
	}
}

// followPawn looks at the circles around both ends of a move. For a short one, a single wider search covers both, and
// finds a new safe region too.
func (c *custom) followPawn(move *pawns.Move, r *safeRegion, now uint64) {
	from, to := &move.From, &move.To
	step := math.Sqrt(from.GroundDistanceSquared(to.Point))
	beyond := step
	if c.changedAt != now { // while edges move, a safe region would not last
		beyond = max(step, c.reach/2)
	}
	toNearestEdge := beyond
	compare := func(number uint32) bool {
		kept := &c.circles[number]
		squared := to.GroundDistanceSquared(kept.place.Point)
		within := to.Valid && to.Layer == kept.place.Layer && squared <= c.reach*c.reach
		if within != contains(kept.nearby, move.Player.ID) {
			c.crossed.Add(number)
		}
		toNearestEdge = min(toNearestEdge, math.Abs(math.Sqrt(squared)-c.reach))
		return true
	}
	rounding := c.reach * 1e-9
	wider := c.reach + beyond + rounding
	if from.Valid && to.Valid && from.Layer == to.Layer && step <= c.reach && spatial.ValidRadius(wider) {
		c.index.WithinHinted(&r.hint, to.Layer, to.Point, wider, compare)
		r.centre, r.radius, r.foundAt = *to, max(toNearestEdge-rounding, 0), now
		return
	}
	r.radius = 0
	for _, end := range [...]*snapshot.Place{from, to} {
		if end.Valid {
			c.index.WithinHinted(&r.hint, end.Layer, end.Point, c.reach, compare)
		}
	}
}

// followCrossing drops the members who have left a circle's reach, and asks only about those who have entered it.
func (s *System) followCrossing(c *custom, number uint32) {
	kept := &c.circles[number]
	if s.given(c, s.snap.Nodes[kept.slot].Entity) {
		return
	}
	s.gather(c, kept, func(p *snapshot.Player) bool {
		if contains(kept.nearby, p.ID) {
			return contains(kept.members, p.ID)
		}
		return s.ask(c, kept.slot, p)
	})
	if !slices.Equal(kept.members, c.admitted) {
		s.share(c, kept)
		s.admit(c, kept)
	}
}

func contains(ascending []ecs.PlayerID, player ecs.PlayerID) bool {
	_, found := slices.BinarySearch(ascending, player)
	return found
}
