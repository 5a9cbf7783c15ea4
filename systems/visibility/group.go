package visibility

import (
	"slices"

	"github.com/sightline/sightline/ecs"
	"github.com/sightline/sightline/internal/dense"
	"github.com/sightline/sightline/spatial"
)

// A group shares one sight, which is worked out once: a team, or a player without one.
type group struct {
	view    spatial.View
	sources []source
	crowd   *sourceCrowd // nil unless it has had many sources
	members []*Viewer
	team    ecs.TeamID
	// lingering are out of view, but count as in sight for a while yet.
	lingering dense.Table[lingerer]
	// leftLayers are the layers that a source left in this commit, by a change of layer or team. Nothing lingers there.
	leftLayers []spatial.Layer
	sighted    []slot // the roots whose sight changed in this commit
	order      [2]float64
	sawPlaces  []slot // the markers of the remembered places that came into view in this commit
	memberLeft bool   // a member left in this commit
}

type source struct {
	at, top slot
	layer   spatial.Layer
	ecs.Sight
	eye   spatial.Eye
	shade *sourceShade
}

// sourcePlace is where a source is kept.
type sourcePlace struct {
	group *group
	index int
}

func (s *sight) sees(g *group, top slot) bool {
	return g.view.Has(&s.index, top) || g.lingering.Find(top) != nil
}

func (s *sight) newGroup(team ecs.TeamID) *group {
	g := &group{team: team}
	s.groups = append(s.groups, g)
	return g
}

func (s *sight) teamGroup(team ecs.TeamID) *group {
	if s.teamGroups[team] == nil {
		s.teamGroups[team] = s.newGroup(team)
	}
	return s.teamGroups[team]
}

// regroup follows a player who joined, left or changed team. Their sources follow in commit.
func (s *sight) regroup(v *Viewer) {
	if old := v.group; old != nil {
		last := dense.Pop(&old.members)
		if last != v {
			old.members[v.memberIndex], last.memberIndex = last, v.memberIndex
		}
		v.group, old.memberLeft, s.groupsShrank = nil, true, true
	}
	switch {
	case v.player.Gone:
		return
	case v.player.Team == 0:
		v.group = s.newGroup(0)
	default:
		v.group = s.teamGroup(v.player.Team)
	}
	v.memberIndex, v.group.members = len(v.group.members), append(v.group.members, v)
}

// resyncSources has the sources of the players who left a group looked at again. It passes each group once.
func (s *sight) resyncSources() {
	for i := 0; i < len(s.groups) && s.groupsShrank; i++ {
		g := s.groups[i]
		for j := 0; j < len(g.sources) && g.memberLeft; j++ {
			at := g.sources[j].at
			if s.groupFor(at, &g.sources[j].Sight) != g {
				s.snap.Sights.Changed.Add(at)
			}
		}
		g.memberLeft = false
	}
}

func (s *sight) groupFor(at slot, sight *ecs.Sight) *group {
	if sight == nil {
		return nil
	}
	owner := s.snap.Nodes[at].Owner
	if player := s.snap.Roster.Find(owner); player != nil {
		return s.viewers.of(player).group
	}
	if owner == 0 && sight.Team != 0 { // what an absent player owns sees for nobody
		return s.teamGroup(sight.Team)
	}
	return nil
}

// syncSource makes the groups agree with whatever sight a slot now gives.
func (s *sight) syncSource(at slot) {
	sight, kept := s.snap.Sights.Find(at), s.sources.Get(at)
	if sight == nil && kept.group == nil {
		return
	}
	s.sightChanged = true
	if wanted := s.groupFor(at, sight); wanted != kept.group {
		if kept.group != nil {
			s.removeSource(kept, sight != nil)
		}
		if wanted == nil {
			return
		}
		kept = sourcePlace{wanted, len(wanted.sources)}
		*s.sources.Put(at) = kept
		wanted.sources = append(wanted.sources, source{at: at, layer: s.snap.Places[s.snap.Nodes[at].Top].Layer})
	}
	if kept.group != nil {
		kept.group.sources[kept.index].top, kept.group.sources[kept.index].Sight = s.snap.Nodes[at].Top, *sight
		s.updateCrowd(kept.group, kept.index)
	}
}

func (s *sight) removeSource(kept sourcePlace, changedSides bool) {
	g, gone := kept.group, &kept.group.sources[kept.index]
	if changedSides {
		g.leftLayers = append(g.leftLayers, gone.layer)
	}
	s.sources.Delete(gone.at)
	last := dense.Pop(&g.sources)
	if kept.index < len(g.sources) {
		*gone, *s.sources.Find(last.at) = last, kept
		s.updateCrowd(g, kept.index)
	}
	s.groupsShrank = s.groupsShrank || len(g.sources) == 0 && len(g.members) == 0
}

func (s *sight) dropEmptyGroups() {
	s.groups = slices.DeleteFunc(s.groups, func(g *group) bool {
		empty := len(g.members)+len(g.sources) == 0
		if empty {
			delete(s.teamGroups, g.team)
		}
		return empty
	})
	s.groupsShrank = false
}
