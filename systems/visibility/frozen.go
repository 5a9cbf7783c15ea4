package visibility

import (
	"slices"

	"math"

	"github.com/sightline/sightline/ecs"
	"github.com/sightline/sightline/internal/dense"
	"github.com/sightline/sightline/internal/snapshot"
	"github.com/sightline/sightline/spatial"
)

// Frozen is a copy of a commit, which explains it however the game has gone on. One goroutine at a time may use it.
type Frozen struct {
	Snap  *snapshot.Snapshot
	judge judge
}

// A frozen sight has no index. What a group had in view is listed as lingering until forever.
const forever = math.MaxUint64

// Freeze copies the last commit. It costs by the number of entities and of visible pairs.
func (s *System) Freeze() *Frozen {
	snap := s.snap.Freeze()
	frozen := &sight{snap: snap, viewers: s.sight.freezeViewers(&snap.Roster), options: s.sight.options}
	if index := &s.sight.index; index.HasSizes() {
		frozen.frozenSizes = make([]float64, len(snap.Nodes))
		for at := range frozen.frozenSizes {
			frozen.frozenSizes[at] = index.Size(slot(at))
		}
	}
	return &Frozen{Snap: snap, judge: judge{snap, s.Policies.Freeze(), frozen}}
}

func (s *sight) freezeViewers(roster *snapshot.Roster) *viewers {
	copies, groups := make([]*Viewer, len(s.viewers.byIndex)), map[*group]*group{}
	for _, p := range roster.Players {
		v := s.viewers.of(p)
		if groups[v.group] == nil {
			groups[v.group] = s.freezeGroup(v.group)
		}
		copies[p.Index] = &Viewer{player: p, group: groups[v.group], holds: v.holds.Clone(), memories: v.memories.freeze()}
	}
	for _, p := range roster.Players {
		if watching := s.viewers.of(p).spectator; watching != nil {
			copied := &spectator{Watch: watching.Watch}
			for _, followed := range watching.followed {
				copied.followed = append(copied.followed, copies[followed.player.Index])
			}
			copies[p.Index].spectator = copied
		}
	}
	return &viewers{roster: roster, byIndex: copies}
}

func (s *sight) freezeGroup(g *group) *group {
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
	if len(m.byBirth) == 0 {
		return memories{}
	}
	return memories{byBirth: map[uint64]recollection{0: {entities: slices.Collect(m.kept)}}}
}

// inView is sees without the lingering, for a sight that may be frozen.
func (s *sight) inView(g *group, top slot) bool {
	return g.view.Has(&s.index, top) || g.lingering.Get(top).until == forever
}

// sizeOf is a top's size in the index, for a sight that may be frozen.
func (s *sight) sizeOf(top slot) float64 {
	return max(s.index.Size(top), dense.At(s.frozenSizes, top))
}

// Viewer returns what one of Snap's players received.
func (f *Frozen) Viewer(p *snapshot.Player) *Viewer { return f.judge.sight.viewers.of(p) }

// Explain takes the walls as they were. Its answer has no Components.
func (f *Frozen) Explain(player ecs.PlayerID, e ecs.Entity, walls *spatial.Walls) Explanation {
	f.judge.sight.walls = walls
	return f.judge.explain(player, e, func(*snapshot.Player, slot) uint64 { return 0 })
}

// Words is an explanation's String, with other numbers for the entities.
func (*Frozen) Words(x Explanation, number func(ecs.Entity) uint64) string {
	return wording{x, number}.sentence()
}
