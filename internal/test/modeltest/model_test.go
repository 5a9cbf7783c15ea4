package modeltest

import (
	"slices"

	"github.com/sightline/sightline"
	"github.com/sightline/sightline/systems/audience"
)

// The model works out everything from scratch at each commit, in the words of the rules.

// label counts entities from 1, and is never used again.
type label uint32

// thing is the model's entity.
type thing struct {
	label  label
	entity entity // zero while its spawn waits for a query to end
	above  *thing
	piece  bool
	dead   bool
	diedAt int

	owner, pawnOf *player
	scope         sightline.Scope
	layer         int
	radius        int // of its sight, or 0
	facts         [kindCount]fact
	course        course

	hidden, listed, opened map[*player]bool
	acquired               map[*player]int
	dirty                  bool
	circles                [kindCount]*circle
}

// fact is one component or stored value.
type fact struct {
	Present bool
	Value   int64
	Ref     label
}

// circle is a Custom audience, as it was last evaluated.
type circle struct {
	members, nearby []*player
	at              int
}

// state is an entity as one player may know it.
type state struct {
	Root, Parent label
	Owner        sightline.PlayerID
	Facts        [kindCount]fact
}

type player struct {
	id    sightline.PlayerID
	team  sightline.TeamID
	left  bool
	views map[int][]*state // by tick, then by label
}

// at returns nil unless the player received the entity at a tick's commit.
func (p *player) at(tick int, l label) *state {
	if view := p.views[tick]; int(l) < len(view) {
		return view[l]
	}
	return nil
}

type model struct {
	kinds        [kindCount]kind
	tick         int
	defaultScope sightline.Scope
	things       []*thing // by label
	living       []*thing
	players      []*player
}

func (t *thing) root() *thing {
	if t.piece {
		return t.above
	}
	return t
}

func (t *thing) top() *thing {
	for t.above != nil {
		t = t.above
	}
	return t
}

func (t *thing) isBeneath(other *thing) bool {
	return t != nil && (t == other || t.above.isBeneath(other))
}

func (t *thing) ownedBy() *player {
	if t.owner != nil && !t.owner.left {
		return t.owner
	}
	if t.piece {
		return t.above.ownedBy()
	}
	return nil
}

func (t *thing) place() place {
	top := t.top()
	at := poseOf(top.facts[position].Value)
	return place{top.facts[position].Present, top.layer, at.x, at.y}
}

// place is in units.
type place struct {
	valid       bool
	layer, x, y int
}

func (a place) within(metres int, b place) bool {
	dx, dy, distance := a.x-b.x, a.y-b.y, metres*unitsPerMetre
	return a.valid && b.valid && a.layer == b.layer && dx*dx+dy*dy <= distance*distance
}

func (p *player) isAllyOf(other *player) bool {
	return other == p || other != nil && p.team != 0 && p.team == other.team
}

func (m *model) kill(doomed *thing) {
	m.living = slices.DeleteFunc(m.living, func(t *thing) bool {
		if t.isBeneath(doomed) {
			t.dead, t.diedAt = true, m.tick
		}
		return t.dead
	})
}

func (m *model) scopeOf(root *thing) sightline.Scope {
	if root.scope == 0 {
		return m.defaultScope
	}
	return root.scope
}

// excludes is the policy whose change HideFrom, ShowTo and ResetVisibility report.
func (m *model) excludes(root *thing, p *player) bool {
	return root.hidden[p] || m.scopeOf(root) == sightline.ScopeListed && !root.listed[p]
}

func (m *model) denies(root *thing, p *player, sources []*thing) bool {
	switch scope := m.scopeOf(root); {
	case m.excludes(root, p):
		return true
	case scope == sightline.ScopeSight:
		return !slices.ContainsFunc(sources, func(s *thing) bool { return s.place().within(s.radius, root.place()) })
	default:
		return scope == sightline.ScopeTeam && !p.isAllyOf(root.ownedBy())
	}
}

func (m *model) sourcesOfSight(p *player) (sources []*thing) {
	for _, t := range m.living {
		if t.radius > 0 && p.isAllyOf(t.ownedBy()) {
			sources = append(sources, t)
		}
	}
	return sources
}

// receivedRoots is by label.
func (m *model) receivedRoots(p *player) []bool {
	sources, received := m.sourcesOfSight(p), make([]bool, len(m.things))
	for _, t := range m.living {
		blocked, forced := false, t.ownedBy() == p || t.acquired[p] > 0
		for above := t; above != nil; above = above.root().above {
			blocked = blocked || m.denies(above.root(), p, sources)
			if forced {
				received[above.root().label] = true
			}
		}
		if !blocked {
			received[t.root().label] = true
		}
	}
	return received
}

func (m *model) pawn(p *player) *thing {
	for _, t := range m.living {
		if t.pawnOf == p {
			return t
		}
	}
	return nil
}

func (m *model) evaluate(t *thing, k int) {
	rule, kept := m.kinds[k].rule, t.circles[k]
	if !t.facts[k].Present {
		t.circles[k] = nil
		return
	}
	due := kept == nil || t.dirty || rule.refresh != 0 && m.tick >= kept.at+rule.refresh
	if !due && rule.reach == 0 {
		return
	}
	next := &circle{at: m.tick}
	if !due {
		next.at = kept.at
	}
	for _, p := range m.players {
		if pawn := m.pawn(p); pawn == nil || rule.reach != 0 && !pawn.place().within(rule.reach, t.place()) {
			continue
		}
		admitted := t.admits(p)
		if !due && slices.Contains(kept.nearby, p) {
			admitted = slices.Contains(kept.members, p)
		}
		next.nearby = append(next.nearby, p)
		if admitted && (rule.cap == 0 || len(next.members) < rule.cap) {
			next.members = append(next.members, p)
		}
	}
	t.circles[k] = next
}

// admits is the game's rule. It starts out true for most pairs.
func (t *thing) admits(p *player) bool { return t.opened[p] == ((int(t.label)+int(p.id))%3 == 0) }

func (m *model) grants(t *thing, k int, p *player) bool {
	switch m.kinds[k].audience {
	case audience.Everyone:
		return true
	case audience.Owner:
		return t.ownedBy() == p
	case audience.Team:
		return p.isAllyOf(t.ownedBy())
	case audience.Custom:
		return t.circles[k] != nil && slices.Contains(t.circles[k].members, p)
	default:
		return false
	}
}

func (m *model) commit() {
	for _, t := range m.living {
		for k := range kindCount {
			if m.kinds[k].audience == audience.Custom {
				m.evaluate(t, k)
			}
		}
		t.dirty = false
	}
	for _, p := range m.players {
		p.views[m.tick] = m.view(p)
	}
}

func (m *model) view(p *player) []*state {
	roots, view := m.receivedRoots(p), make([]*state, len(m.things))
	receives := func(t *thing) bool { return t != nil && !t.dead && roots[t.root().label] }
	for _, t := range m.living {
		if !receives(t) {
			continue
		}
		s := state{Root: t.root().label}
		if parent := t.root().above; parent != nil {
			s.Parent = parent.label
		}
		if owner := t.ownedBy(); owner != nil {
			s.Owner = owner.id
		}
		for k, f := range t.facts {
			if f.Present && m.grants(t, k, p) {
				s.Facts[k] = f
				if !receives(m.things[f.Ref]) {
					s.Facts[k].Ref = 0
				}
			}
		}
		view[t.label] = p.at(m.tick-1, t.label)
		if view[t.label] == nil || *view[t.label] != s {
			view[t.label] = new(s)
		}
	}
	return view
}
