package visibility

import (
	"math"
	"slices"

	"github.com/sightline/sightline/ecs"
	"github.com/sightline/sightline/internal/dense"
	"github.com/sightline/sightline/internal/snapshot"
	"github.com/sightline/sightline/spatial"
)

// Frozen is a copy of a commit, which explains it however the game has gone on. One goroutine at a time may use it.
type Frozen struct {
	Snap   *snapshot.Snapshot
	system System
}

// A frozen system has no index. What a group had in view is listed as lingering until forever.
const forever = math.MaxUint64

// Freeze copies the last commit. It costs by the number of entities and of visible pairs.
func (s *System) Freeze() *Frozen {
	f := &Frozen{Snap: s.snap.Freeze()}
	f.system.snap, f.system.options = f.Snap, s.options
	f.system.bySlot = make([]*policy, len(s.bySlot))
	for at, p := range s.bySlot {
		if p != nil {
			f.system.bySlot[at] = &policy{rules: slices.Clone(p.rules)}
		}
	}
	if s.index.HasSizes() {
		f.system.frozenSizes = make([]float64, len(s.snap.Nodes))
		for at := range f.system.frozenSizes {
			f.system.frozenSizes[at] = s.index.Size(slot(at))
		}
	}
	f.system.viewers = s.freezeViewers(&f.Snap.Roster)
	return f
}

func (s *System) freezeViewers(roster *snapshot.Roster) []*Viewer {
	viewers, groups := make([]*Viewer, len(s.viewers)), map[*group]*group{}
	for _, p := range roster.Players {
		v := s.viewers[p.Index]
		if groups[v.group] == nil {
			groups[v.group] = s.freezeGroup(v.group)
		}
		viewers[p.Index] = &Viewer{player: p, group: groups[v.group], holds: v.holds.Clone(), memories: v.memories.freeze()}
	}
	for _, p := range roster.Players {
		if watching := s.viewers[p.Index].spectator; watching != nil {
			copied := &spectator{Watch: watching.Watch}
			for _, followed := range watching.followed {
				copied.followed = append(copied.followed, viewers[followed.player.Index])
			}
			viewers[p.Index].spectator = copied
		}
	}
	return viewers
}

func (s *System) freezeGroup(g *group) *group {
	frozen := &group{lingering: g.lingering.Clone()}
	for _, from := range g.sources {
		frozen.sources = append(frozen.sources, source{at: from.at, top: from.top, layer: from.layer, Sight: from.Sight})
	}
	for top := range g.view.All(&s.index) {
		frozen.lingering.Put(top).until = forever
	}
	return frozen
}

// freeze keeps only which entities are remembered, as one recollection.
func (m *memories) freeze() memories {
	if len(m.byBirth) == 0 || m.dropped {
		return memories{}
	}
	var all recollection
	for _, one := range m.byBirth {
		all.entities = append(all.entities, one.entities...)
	}
	return memories{byBirth: map[uint64]recollection{0: all}}
}

// inView is sees without the lingering, for a system that may be frozen.
func (s *System) inView(g *group, top slot) bool {
	return g.view.Has(&s.index, top) || g.lingering.Get(top).until == forever
}

// sizeOf is a top's size in the index, for a system that may be frozen.
func (s *System) sizeOf(top slot) float64 {
	return max(s.index.Size(top), dense.At(s.frozenSizes, top))
}

// Viewer returns what one of Snap's players received.
func (f *Frozen) Viewer(p *snapshot.Player) *Viewer { return f.system.Viewer(p) }

// Explain takes the walls as they were. Its answer has no Components.
func (f *Frozen) Explain(player ecs.PlayerID, e ecs.Entity, walls *spatial.Walls) Explanation {
	f.system.walls = walls
	return f.system.Explain(player, e, func(*snapshot.Player, slot) uint64 { return 0 })
}

// Words is an explanation's String, with other numbers for the entities.
func (*Frozen) Words(x Explanation, number func(ecs.Entity) uint64) string {
	return wording{x, number}.sentence()
}
