package visibility

import (
	"slices"

	"github.com/sightline/sightline/ecs"
	"github.com/sightline/sightline/internal/dense"
	"github.com/sightline/sightline/internal/snapshot"
	"github.com/sightline/sightline/spatial"
)

// SightOptions soften sight, or narrow it. The zero value does neither.
type SightOptions struct {
	// Margin is how far past a source's radius something that is in sight stays so.
	Margin float64
	// LingerTicks is how long something counts as in sight after it last was.
	LingerTicks int
	// LookAhead is how far a source and a target may each move within a round trip. A target that could come round a
	// corner by then is in sight.
	LookAhead float64
	// Test is the game's last word on a pair that is otherwise in sight.
	Test func(Sighting) bool
}

// Sighting is a source and something within its range. Target is the zero entity when what is asked about is the place
// where a remembered object stood.
type Sighting struct {
	Source, Target ecs.Entity
	From, To       spatial.Point
	Layer          spatial.Layer
}

// sight works out what each group of players sees.
type sight struct {
	snap    *snapshot.Snapshot
	viewers *viewers
	options SightOptions
	// index holds the tops that something in the sight scope depends on, and the places that players remember.
	index        spatial.Index
	groups       []*group
	teamGroups   map[ecs.TeamID]*group
	sources      dense.Table[sourcePlace]
	watched      dense.Bits // the tops that belong in the index, if they have a place
	walls        *spatial.Walls
	wallsVersion uint64
	frozenSizes  []float64 // by top, in place of the index's

	sightChanged, groupsShrank bool
}

type lingerer struct {
	until uint64
	layer spatial.Layer
}

// commit brings the index and the sources up to date.
func (s *sight) commit(placesChanged bool) {
	snap := s.snap
	s.sightChanged = s.walls.Version() != s.wallsVersion || s.options.Test != nil || placesChanged ||
		len(snap.Moved)+len(snap.Died)+snap.Replaced.Len()+snap.Relayered.Len()+snap.Restructured.Len() > 0
	s.wallsVersion = s.walls.Version()
	for _, at := range snap.Died {
		s.watched.Remove(at)
		s.index.Remove(at)
	}
	s.index.MoveAll(snap.Moved, snap.MovedTo)
	s.followWatched()
	for _, changed := range [...]*dense.Set{&snap.Replaced, &snap.Relayered, &snap.Sizes.Changed} {
		for _, at := range changed.Keys() {
			s.reindex(at)
		}
	}
	s.index.Settle()

	for _, changed := range [...]*dense.Set{&snap.Sights.Changed, &snap.Restructured} {
		for _, at := range changed.Keys() {
			s.syncSource(at)
		}
	}
	for _, change := range snap.Reowned {
		s.syncSource(change.Slot)
	}
	if s.groupsShrank {
		s.dropEmptyGroups()
	}
}

// followWatched keeps out of the index the tops that no sight scope depends on. One with children stays in once it is
// there, which saves counting the scopes beneath it.
func (s *sight) followWatched() {
	snap := s.snap
	for _, at := range snap.Restructured.Keys() {
		if node := &snap.Nodes[at]; s.watched.Has(at) &&
			(node.Top != at || node.Scope != ecs.ScopeSight && snap.Tree.FirstChild(at) == 0) {
			s.watched.Remove(at)
			s.index.Remove(at)
		}
	}
	for _, at := range snap.Restructured.Keys() {
		if node := &snap.Nodes[at]; node.Alive && node.Scope == ecs.ScopeSight && !node.Piece && !s.watched.Has(node.Top) {
			s.watched.Add(node.Top)
			if !snap.Replaced.Has(node.Top) {
				s.reindex(node.Top)
			}
		}
	}
}

func (s *sight) reindex(at slot) {
	s.sightChanged = true
	if place := &s.snap.Places[at]; place.Valid && s.watched.Has(at) {
		_ = s.index.Put(at, place.Layer, place.Point, s.snap.Sizes.Get(at).Radius) // the snapshot has checked them
	} else {
		s.index.Remove(at)
	}
}

// updateSight looks through a group's sources, and lists the roots for which that changed something.
func (t *thread) updateSight(g *group) {
	first := len(t.sighted)
	g.sawPlaces = g.sawPlaces[:0]
	var gained, lost []slot
	if t.sightChanged {
		t.lookFromAll(g)
		gained, lost = t.scan.Update(&t.index, &g.view)
	}
	for _, top := range gained {
		t.sighted = t.appendSighted(t.sighted, top)
		if t.memory.places.Find(top) != nil {
			g.sawPlaces = append(g.sawPlaces, top)
		}
	}
	if t.options.LingerTicks > 0 {
		lost = t.linger(g, gained, lost)
	}
	for _, top := range lost {
		t.sighted = t.appendSighted(t.sighted, top)
	}
	g.sighted, g.leftLayers = t.sighted[first:], g.leftLayers[:0]
}

func (t *thread) look(g *group, from *source) {
	place := &t.snap.Places[from.top]
	t.followLayer(g, from)
	if place.Valid {
		t.scan.Look(&t.index, &from.eye, place.Layer, place.Point, from.Radius+t.options.Margin, t.looking.aim(g, from))
	}
}

// appendSighted appends the roots whose answer depends on whether a top is in sight.
func (s *sight) appendSighted(slots []slot, top slot) []slot {
	if s.snap.Tree.FirstChild(top) == 0 {
		return append(slots, top)
	}
	return s.snap.Tree.AppendSubtree(slots, top)
}

func (t *thread) queueAllInSight(g *group) {
	for top := range g.view.All(&t.index) {
		t.queue = append(t.queue, top)
	}
	for top := range g.lingering.All() {
		t.queue = append(t.queue, top)
	}
}

// linger puts off what was lost, and returns what is lost for good.
func (t *thread) linger(g *group, gained, lost []slot) []slot {
	for _, top := range gained {
		g.lingering.Delete(top)
	}
	for _, top := range lost {
		*g.lingering.Put(top) = lingerer{t.snap.Tick + uint64(t.options.LingerTicks), t.snap.Places[top].Layer}
	}
	t.touched = t.touched[:0]
	for top, l := range g.lingering.All() {
		if t.snap.Tick >= l.until || !t.index.Has(top) || !t.softens(top) || slices.Contains(g.leftLayers, l.layer) {
			t.touched = append(t.touched, top)
		}
	}
	for _, top := range t.touched {
		g.lingering.Delete(top)
	}
	lost, t.touched = t.touched, t.touched[:0]
	return lost
}
