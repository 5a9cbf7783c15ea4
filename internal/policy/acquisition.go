package policy

import (
	"errors"
	"fmt"

	arche "github.com/mlange-42/arche/ecs"

	"github.com/sightline/sightline/ecs"
	"github.com/sightline/sightline/internal/dense"
	"github.com/sightline/sightline/internal/layout"
	"github.com/sightline/sightline/internal/scenes"
	"github.com/sightline/sightline/internal/snapshot"
)

// ErrMisplaced is that of package visibility.
var ErrMisplaced = errors.New("cannot apply")

// Handle names an acquisition. It holds no pointer, so a component may keep it. The zero value is inert.
type Handle struct{ serial uint64 }

// Acquisitions are entities, which games may also make, change and remove through arche. So the commit reads them from
// the world, as it does everything else.
type Acquisitions struct {
	scene    *scenes.Scene
	snap     *snapshot.Snapshot
	policies *Policies

	epoch   uint32
	filter  arche.CachedFilter
	query   arche.Query
	watcher layout.Watcher[struct{}]
	handles map[Handle]ecs.Entity
	serial  uint64
	records []acquisition // by entity id
	targets dense.Forest  // acquisitions under their roots, by entity id
	left    []ecs.Entity
	void    []ecs.Entity
}

type acquisition struct {
	entity  ecs.Entity
	handle  Handle
	counted ecs.Acquisition // what it adds to a rule, if anything
}

// NewAcquisitions makes those that count in some policies.
func NewAcquisitions(policies *Policies) *Acquisitions {
	scene, snap := policies.scene, policies.snap
	filter := scene.World.Cache().Register(new(arche.All(scene.IDs.Acquisition)))
	return &Acquisitions{scene: scene, snap: snap, policies: policies, filter: filter, handles: map[Handle]ecs.Entity{}}
}

// followEpoch forgets them all once the world has been reset.
func (s *Acquisitions) followEpoch() {
	if epoch := s.scene.Epoch(); epoch != s.epoch {
		s.epoch, s.watcher, s.records, s.targets = epoch, layout.Watcher[struct{}]{}, nil, dense.Forest{}
		clear(s.handles)
	}
}

// Acquire forces e's root into the player's view until the handle is released.
func (s *Acquisitions) Acquire(player ecs.PlayerID, e ecs.Entity) Handle {
	root := s.scene.Hierarchy.Root(e)
	if root.IsZero() && s.scene.Alive(e) {
		s.snap.FaultOf(e, fmt.Errorf("%w AcquireVisibility to an entity that is not replicated: Adopt it first", ErrMisplaced))
	}
	if root.IsZero() || !s.snap.Roster.Known(player) {
		return Handle{}
	}
	s.followEpoch()
	s.serial++
	handle := Handle{s.serial}
	s.scene.Deferred.Do(func() {
		made := s.scene.World.NewEntity(s.scene.IDs.Acquisition)
		*(*ecs.Acquisition)(s.scene.World.GetUnchecked(made, s.scene.IDs.Acquisition)) = ecs.Acquisition{Player: player, Target: root}
		s.handles[handle], s.record(made).handle = made, handle
	})
	return handle
}

// Release ends an acquisition, unless it has ended already.
func (s *Acquisitions) Release(handle Handle) {
	s.followEpoch()
	s.scene.Deferred.Do(func() { s.end(s.handles[handle]) })
}

// record returns e's record, after closing that of any earlier entity with the same id.
func (s *Acquisitions) record(e ecs.Entity) *acquisition {
	a := dense.Reach(&s.records, e.ID())
	if a.entity != e {
		s.close(a)
		a.entity = e
	}
	return a
}

func (s *Acquisitions) close(a *acquisition) {
	s.count(a, ecs.Acquisition{})
	delete(s.handles, a.handle)
	*a = acquisition{}
}

// count makes a record stand for wanted in the rules.
func (s *Acquisitions) count(a *acquisition, wanted ecs.Acquisition) {
	if a.counted == wanted {
		return
	}
	if old := a.counted; s.scene.IsReplicated(old.Target) && s.snap.Roster.Known(old.Player) {
		s.policies.edit(old.Target, old.Player).acquisitions--
	}
	a.counted = wanted
	if !wanted.Target.IsZero() {
		s.policies.edit(wanted.Target, wanted.Player).acquisitions++
	}
	s.targets.SetParent(a.entity.ID(), wanted.Target.ID())
}

// end removes an acquisition's entity, or only the component if the game has put others beside it.
func (s *Acquisitions) end(e ecs.Entity) {
	if e.IsZero() {
		return
	}
	if a := dense.Reach(&s.records, e.ID()); a.entity == e {
		s.close(a)
	}
	if !s.scene.Alive(e) {
		return
	}
	if s.scene.World.Mask(e) == arche.All(s.scene.IDs.Acquisition) {
		s.scene.World.RemoveEntity(e)
	} else {
		s.scene.Drop(e, s.scene.IDs.Acquisition)
	}
}

// Commit must come before that of the policies.
func (s *Acquisitions) Commit() {
	s.followEpoch()
	s.query = s.scene.World.Query(&s.filter)
	s.watcher.Scan(&s.query, (*acquisitionVisitor)(s))
	for _, e := range s.left {
		if a := dense.Reach(&s.records, e.ID()); a.entity == e && scenes.Get[ecs.Acquisition](s.scene, e) == nil {
			s.close(a)
		}
	}
	for _, at := range s.snap.Died {
		dead := s.snap.Nodes[at].Entity
		for id := s.targets.FirstChild(dead.ID()); id != 0; id = s.targets.NextSibling(id) {
			if a := &s.records[id]; a.counted.Target == dead && s.snap.SlotOf(dead) == 0 {
				s.void = append(s.void, a.entity)
			}
		}
	}
	if len(s.snap.Roster.Left) > 0 {
		for i := range s.records {
			if a := &s.records[i]; a.counted.Player != 0 && !s.snap.Roster.Known(a.counted.Player) {
				s.void = append(s.void, a.entity)
			}
		}
	}
	for _, e := range s.void {
		s.end(e)
	}
	s.left, s.void = s.left[:0], s.void[:0]
}

type (
	acquisitionVisitor Acquisitions
	acquisitionTable   = layout.Watched[struct{}]
)

func (v *acquisitionVisitor) Open(t *acquisitionTable, _ *arche.Query) {
	t.Columns = []layout.Column{layout.NewColumn(v.scene.World, v.scene.IDs.Acquisition)}
}

func (v *acquisitionVisitor) Left(t *acquisitionTable, row int) {
	v.left = append(v.left, t.Entities[row])
}

func (v *acquisitionVisitor) Arrived(*acquisitionTable, int) {}

func (v *acquisitionVisitor) Changed(t *acquisitionTable, _ int, rows dense.Bits) {
	s, column := (*Acquisitions)(v), &t.Columns[0]
	for row := range rows.All() {
		e, wanted := t.Entities[row], *(*ecs.Acquisition)(column.Row(column.Start, int(row)))
		if root := s.scene.Hierarchy.Root(wanted.Target); !root.IsZero() && s.snap.Roster.Known(wanted.Player) {
			s.count(s.record(e), ecs.Acquisition{Player: wanted.Player, Target: root})
		} else if wanted == (ecs.Acquisition{}) { // the game has yet to fill it in
			s.count(s.record(e), wanted)
		} else {
			s.void = append(s.void, e)
		}
	}
}
