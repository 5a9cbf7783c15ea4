package visibility

import (
	"cmp"
	"maps"
	"slices"

	"github.com/sightline/sightline/ecs"
	"github.com/sightline/sightline/internal/dense"
	"github.com/sightline/sightline/internal/policy"
	"github.com/sightline/sightline/internal/snapshot"
)

// MaxRemembered is the most entities, roots and pieces, that one player remembers. Past it the oldest eighth is forgotten.
const MaxRemembered = 1 << 16

// Forgotten is a remembered object whose place the player has seen again without it, or that had to make room.
type Forgotten struct {
	Birth uint64
	// Destroyed is set only if it died on that very place, and nothing hid it.
	// What became of one that moved away stays hidden.
	Destroyed bool
}

// A lastPlace is where a remembered top stood at a commit. While some player remembers it there, it has a slot of its
// own in the index, so that sight finds it as it finds an entity.
type lastPlace struct {
	snapshot.Place
	size      float64
	birth     uint64
	marker    slot
	players   int
	tombstone *tombstone // shared by all the places of one top
}

// memory keeps the places at which players last saw remembered objects.
type memory struct {
	snap     *snapshot.Snapshot
	viewers  *viewers
	policies *policy.Policies
	sight    *sight
	// wasWithheld are the pieces that did not go with their roots at the commit before.
	wasWithheld *dense.Set

	standing dense.Table[*lastPlace] // by the slot of each remembered top
	places   dense.Table[*lastPlace] // by marker
	// What the index has yet to hear of, and the markers that views may still name.
	added, removed, spent []slot
	hadMemories           bool
}

// memories are one player's.
type memories struct {
	byBirth  map[uint64]recollection
	entities int    // in all of them
	untested []slot // the markers of those that have not yet been tested against sight
	dropped  bool   // the client has none of them any more
	// undelivered are the entities that the client turned out not to keep, until the next commit.
	undelivered map[rememberedEntity]bool
}

type rememberedEntity struct {
	rootBirth uint64
	entity    ecs.Entity
}

// A recollection is one player's memory of one object.
type recollection struct {
	*lastPlace
	entities []ecs.Entity // the root, and the pieces that the player had
	since    uint64
}

// remembers reports whether the player's client keeps a stale copy of an entity, which may be dead.
func (v *Viewer) remembers(e ecs.Entity) bool {
	for kept := range v.memories.kept {
		if kept == e {
			return true
		}
	}
	return false
}

// kept visits the entities of which the client keeps stale copies.
func (m *memories) kept(yield func(ecs.Entity) bool) {
	if m.dropped {
		return
	}
	for birth, one := range m.byBirth {
		for _, e := range one.entities {
			lacks := m.undelivered[rememberedEntity{birth, e}] || m.undelivered[rememberedEntity{birth, one.entities[0]}]
			if !lacks && !yield(e) {
				return
			}
		}
	}
}

// DropMemories is for a client that starts from nothing. The server keeps no frozen state that it could send again.
func (v *Viewer) DropMemories() { v.memories.dropped = len(v.memories.byBirth) > 0 }

// DropMemory is for a remembered root or piece that never reached the client. It touches no other viewer's state.
func (v *Viewer) DropMemory(rootBirth uint64, e ecs.Entity) {
	if v.memories.undelivered == nil {
		v.memories.undelivered = map[rememberedEntity]bool{}
	}
	v.memories.undelivered[rememberedEntity{rootBirth, e}] = true
}

// commitPlaces passes the last commit's markers on to the index, and reports whether there were any.
func (s *memory) commitPlaces() (changed bool) {
	changed = len(s.added)+len(s.removed) > 0
	for _, marker := range s.spent {
		s.snap.FreeSlot(marker)
	}
	for _, marker := range s.added {
		if p := s.places.Get(marker); p != nil {
			s.snap.Places[marker] = p.Place
			_ = s.sight.index.Put(marker, p.Layer, p.Point, p.size) // the snapshot has checked them
		}
	}
	for _, marker := range s.removed {
		s.sight.index.Remove(marker)
	}
	s.spent, s.added, s.removed = append(s.spent[:0], s.removed...), s.added[:0], s.removed[:0]
	return changed
}

func (s *memory) commit() {
	if s.standing.Len()+s.places.Len()+s.snap.Remembered.Len() == 0 && !s.hadMemories {
		return
	}
	s.hadMemories = s.standing.Len()+s.places.Len() > 0
	for _, p := range s.snap.Roster.Left {
		s.forgetAll(s.viewers.of(p))
	}
	for _, p := range s.snap.Roster.Players {
		s.recollect(s.viewers.of(p))
	}
	snap := s.snap
	for _, slots := range [...][]slot{
		snap.Moved, snap.Replaced.Keys(), snap.Relayered.Keys(), snap.Restructured.Keys(), snap.Sizes.Changed.Keys(),
		snap.Remembered.Changed.Keys(),
	} {
		for _, at := range slots {
			s.notePlace(at)
		}
	}
}

// recollect starts and ends one player's memories.
func (s *memory) recollect(v *Viewer) {
	v.Remembered, v.Forgotten = v.Remembered[:0], v.Forgotten[:0]
	if v.memories.dropped {
		s.forgetAll(v)
	}
	s.forgetUndelivered(v)
	if len(v.memories.byBirth) > 0 {
		for _, at := range v.Gained {
			if place := v.memories.byBirth[s.snap.Nodes[at].Birth].lastPlace; place != nil {
				s.forget(v, place)
			}
		}
		s.revisit(v)
	}
	v.memories.untested = v.memories.untested[:0]
	if v.spectator != nil || v.spectatedAt == s.snap.Tick {
		return // what it loses, it had only through the eyes of others
	}
	for _, at := range v.Lost {
		if place := s.standing.Get(at); place != nil && place.Valid && s.snap.Nodes[at].Alive {
			s.remember(v, at, place)
			v.Remembered = append(v.Remembered, at)
		}
	}
	if v.memories.entities > MaxRemembered {
		s.forgetOldest(v)
	}
}

// revisit ends the memories whose places are in sight. Only a change of team has it look at them all.
func (s *memory) revisit(v *Viewer) {
	if v.player.Team != v.player.FormerTeam {
		for _, m := range v.memories.byBirth {
			v.memories.untested = append(v.memories.untested, m.marker)
		}
	}
	for _, markers := range [...][]slot{v.memories.untested, v.group.sawPlaces} {
		for _, marker := range markers {
			place := s.places.Get(marker)
			if place != nil && v.memories.byBirth[place.birth].lastPlace == place && v.group.view.Has(&s.sight.index, marker) {
				v.Forgotten = append(v.Forgotten, Forgotten{place.birth, s.showsDeath(v, place)})
				s.forget(v, place)
			}
		}
	}
}

// forgetOldest makes room for many more, so that the sorting is seldom. Its order depends on nothing hidden.
func (s *memory) forgetOldest(v *Viewer) {
	oldestFirst := slices.SortedFunc(maps.Values(v.memories.byBirth), func(a, b recollection) int {
		return cmp.Or(cmp.Compare(a.since, b.since), cmp.Compare(a.birth, b.birth))
	})
	for i := 0; v.memories.entities > MaxRemembered-MaxRemembered/8; i++ {
		v.Forgotten = append(v.Forgotten, Forgotten{Birth: oldestFirst[i].birth})
		s.forget(v, oldestFirst[i].lastPlace)
	}
}

func (s *memory) remember(v *Viewer, root slot, place *lastPlace) {
	place.players++
	if place.players == 1 {
		place.marker = s.snap.NewSlot()
		*s.places.Put(place.marker), s.added = place, append(s.added, place.marker)
	}
	if v.memories.byBirth == nil {
		v.memories.byBirth = map[uint64]recollection{}
	}
	entities := []ecs.Entity{s.snap.Nodes[root].Entity}
	for at := s.snap.Tree.FirstChild(root); at != 0; at = s.snap.Tree.NextSibling(at) {
		if node := &s.snap.Nodes[at]; node.Piece && !node.Newborn && !s.wasWithheld.Has(at) {
			entities = append(entities, node.Entity)
		}
	}
	v.memories.byBirth[place.birth] = recollection{place, entities, s.snap.Tick}
	v.memories.entities += len(entities)
	v.memories.untested = append(v.memories.untested, place.marker)
}

func (s *memory) forget(v *Viewer, place *lastPlace) {
	v.memories.entities -= len(v.memories.byBirth[place.birth].entities)
	delete(v.memories.byBirth, place.birth)
	place.players--
	if place.players == 0 {
		s.places.Delete(place.marker)
		s.removed = append(s.removed, place.marker)
	}
}

func (s *memory) forgetUndelivered(v *Viewer) {
	for lacking := range v.memories.undelivered {
		m := v.memories.byBirth[lacking.rootBirth]
		if at := slices.Index(m.entities, lacking.entity); at == 0 {
			s.forget(v, m.lastPlace)
		} else if at > 0 {
			m.entities = slices.Delete(m.entities, at, at+1)
			v.memories.byBirth[lacking.rootBirth] = m
			v.memories.entities--
		}
	}
	v.memories.undelivered = nil
}

func (s *memory) forgetAll(v *Viewer) {
	for _, place := range v.memories.byBirth {
		s.forget(v, place.lastPlace)
	}
	v.memories.dropped = false
}

// notePlace records where a slot stands now, for those who lose it at the next commit.
func (s *memory) notePlace(at slot) {
	node := &s.snap.Nodes[at]
	if s.snap.Remembered.Find(at) == nil || node.Top != at {
		s.standing.Delete(at)
		return
	}
	now, kept := lastPlace{Place: s.snap.Places[at], size: s.snap.Sizes.Get(at).Radius, birth: node.Birth}, s.standing.Put(at)
	if *kept == nil {
		*kept = &lastPlace{tombstone: &tombstone{}}
	}
	now.tombstone = (*kept).tombstone
	switch {
	case (*kept).players == 0:
		**kept = now
	case (*kept).Place != now.Place || (*kept).size != now.size:
		*kept = new(now)
	}
}
