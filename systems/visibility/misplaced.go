package visibility

import (
	"fmt"
	"maps"

	arche "github.com/mlange-42/arche/ecs"

	"github.com/sightline/sightline/ecs"
	"github.com/sightline/sightline/internal/dense"
	"github.com/sightline/sightline/internal/policy"
	"github.com/sightline/sightline/internal/scenes"
	"github.com/sightline/sightline/internal/snapshot"
)

// ErrMisplaced is wrapped by the report of one of Sightline's components on an entity that it cannot apply to.
var ErrMisplaced = policy.ErrMisplaced

// A misplacement is one of Sightline's components on the wrong kind of entity.
type misplacement struct {
	filter arche.CachedFilter
	// judge returns what to report of an entity, or "", and whether the component was meant to hide it.
	judge func(e ecs.Entity) (fault string, hides bool)
	// seenAt has the entities that were reported, so that each is reported once.
	seenAt map[ecs.Entity]uint64
}

// misplacements report Sightline's components where they cannot apply.
type misplacements struct {
	scene     *scenes.Scene
	snap      *snapshot.Snapshot
	query     arche.Query
	misplaced []*misplacement
	// withheld are the pieces that the game tried to hide by themselves. Scopes give them to nobody.
	withheld, wasWithheld dense.Set
}

func (s *misplacements) init(scene *scenes.Scene, snap *snapshot.Snapshot) {
	s.scene, s.snap = scene, snap
	ids := &s.scene.IDs
	add := func(filter arche.Filter, judge func(ecs.Entity) (string, bool)) {
		s.misplaced = append(s.misplaced, &misplacement{s.scene.World.Cache().Register(filter), judge, map[ecs.Entity]uint64{}})
	}
	onPiece := func(component ecs.ID, judge func(ecs.Entity) (string, bool)) {
		add(new(arche.All(ids.Replicated, ids.Piece, component)), func(e ecs.Entity) (string, bool) {
			if !s.snap.Nodes[s.snap.SlotOf(e)].Piece {
				return "", false
			}
			return judge(e)
		})
	}
	always := func(fault string) func(ecs.Entity) (string, bool) {
		return func(ecs.Entity) (string, bool) { return fault, false }
	}
	onPiece(ids.Scope, s.judgeScopeOfPiece)
	onPiece(ids.Parent, s.judgeParentOfPiece)
	onPiece(ids.Remembered, always("Remembered on a piece: set it on the root"))
	onPiece(ids.Size, always("a Size on a piece: set it on the root"))
	add(new(arche.All(ids.Sight).Without(ids.Replicated)), always("a Sight on an entity that is not replicated: Spawn or Adopt it"))
	add(new(arche.All(ids.Pawn).Without(ids.Replicated)), always("a Pawn on an entity that is not replicated: Spawn or Adopt it"))
}

func (s *misplacements) judgeScopeOfPiece(e ecs.Entity) (fault string, hides bool) {
	at, scope := s.snap.SlotOf(e), s.scene.Scope(e)
	root := &s.snap.Nodes[rootOf(s.snap, at)]
	switch {
	case scope == 0, scope == root.Scope && (scope != ecs.ScopeTeam || s.snap.Nodes[at].Owner == root.Owner):
		return "", false // it asks for what the root's gives anyway
	case scope == ecs.ScopeEveryone:
		return "a Scope on a piece: set it on the root", false
	default:
		return "a Scope on a piece, which is kept from all but its owner: set it on the root, or Attach a root in its place", true
	}
}

func (s *misplacements) judgeParentOfPiece(e ecs.Entity) (fault string, hides bool) {
	if parent := scenes.Get[ecs.Parent](s.scene, e); parent == nil || parent.Entity.IsZero() {
		return "", false
	}
	return "a Parent on a piece, which is kept from all but its owner: call Attach, which moves the whole object", true
}

func (s *misplacements) commit() {
	s.withheld, s.wasWithheld = s.wasWithheld, s.withheld
	s.withheld.Clear()
	for _, m := range s.misplaced {
		s.findMisplaced(m)
	}
	for _, set := range [...]*dense.Set{&s.withheld, &s.wasWithheld} {
		for _, at := range set.Keys() {
			if s.withheld.Has(at) != s.wasWithheld.Has(at) {
				s.snap.Restructured.Add(at)
			}
		}
	}
}

func (s *misplacements) findMisplaced(m *misplacement) {
	for s.query = s.scene.World.Query(&m.filter); s.query.Next(); {
		e := s.query.Entity()
		fault, hides := m.judge(e)
		if fault == "" {
			continue
		}
		if hides {
			s.withheld.Add(s.snap.SlotOf(e))
		}
		if m.seenAt[e] == 0 {
			s.snap.FaultOf(e, fmt.Errorf("%w %s", ErrMisplaced, fault))
		}
		m.seenAt[e] = s.snap.Tick
	}
	if len(m.seenAt) > 0 {
		maps.DeleteFunc(m.seenAt, func(_ ecs.Entity, tick uint64) bool { return tick != s.snap.Tick })
	}
}
