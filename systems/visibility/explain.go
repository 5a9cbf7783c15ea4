package visibility

import (
	"cmp"
	"reflect"
	"slices"

	"github.com/sightline/sightline/ecs"
	"github.com/sightline/sightline/internal/schema"
	"github.com/sightline/sightline/internal/snapshot"
	"github.com/sightline/sightline/spatial"
)

// Explanation is why a player did or did not receive an entity at the last commit. Its String is a sentence, which names
// entities by their ids on the server. It tells of hidden things, so it is never for the player's eyes.
type Explanation struct {
	Player ecs.PlayerID
	Entity ecs.Entity
	// Received is the answer. Stale says that the client keeps a remembered copy in its place.
	Received, Stale bool
	// Root is that of the entity's object, and Scope the root's. Root is zero unless the entity was alive and replicated.
	Root  ecs.Entity
	Scope ecs.Scope
	// Denial keeps the object from the player unless there is a Force. Denied is the root that it applies to: Root, or
	// else the nearest above.
	Denial Denial
	Denied ecs.Entity
	// Force overrides any denial. Forced is the entity that it applies to: one in the object, or else one beneath it.
	Force  Force
	Forced ecs.Entity
	// Sight is nil unless the scope of Root or Denied is sight.
	Sight *SightLine
	// Components has every replicated type that the entity has, by name, but for those of the Server audience.
	Components []ComponentExplanation
}

// SightLine is how near a player's sources come to seeing a top.
type SightLine struct {
	// Top is the root whose place counts.
	Top ecs.Entity
	// Obstacle is what stops Source, which comes nearest to seeing. Source is zero if there is none, or if only the
	// game's own test could tell which one sees.
	Obstacle Obstacle
	Source   ecs.Entity
	// Wall goes with BehindWall. It is 0 if the walls have changed since the commit, and none is in the way any more.
	Wall spatial.WallID
	// Lingering says that the top counts as in sight in spite of the obstacle, for a while yet.
	Lingering bool
}

// ComponentExplanation is whether one component is received, which takes both its entity and its audience.
type ComponentExplanation struct {
	Name     string
	Type     reflect.Type `json:"-"`
	Audience schema.Audience
	// Admitted says that the player is in the audience.
	Admitted, Received bool
}

// Explain changes nothing, and calls none of the game's code. granted gives the personal columns whose audience a
// player is in.
func (s *System) Explain(player ecs.PlayerID, e ecs.Entity, granted func(*snapshot.Player, slot) uint64) Explanation {
	return s.judge.explain(player, e, granted)
}

func (j *judge) explain(player ecs.PlayerID, e ecs.Entity, granted func(*snapshot.Player, slot) uint64) Explanation {
	x := Explanation{Player: player, Entity: e}
	p, at := j.snap.Roster.Find(player), j.snap.SlotOf(e)
	if p == nil {
		x.Denial = NoSuchPlayer
		return x
	}
	v := j.sight.viewers.of(p)
	x.Received = v.Holds(at)
	x.Stale = !x.Received && v.remembers(e)
	if at == 0 {
		x.Denial = NotReplicated
		return x
	}
	root := rootOf(j.snap, at)
	x.Root, x.Scope = j.snap.Nodes[root].Entity, j.snap.Nodes[root].Scope
	j.explainDenial(&x, v, root)
	j.explainForce(&x, v, root)
	if !x.Received && v.Holds(root) { // only a piece that is withheld parts from its root
		x.Denial, x.Denied, x.Force, x.Forced = Misplaced, x.Root, NotForced, ecs.Entity{}
	}
	if x.Denial == OutOfSight || x.Scope == ecs.ScopeSight && v.spectator == nil {
		x.Sight = j.sight.explainSight(v.group, j.snap.Nodes[root].Top)
	}
	x.Components = j.explainComponents(at, granted(p, at), x.Received)
	return x
}

func (j *judge) explainDenial(x *Explanation, v *Viewer, root slot) {
	if v.spectator != nil {
		x.Denial, x.Denied = Spectating, x.Root
		return
	}
	for ; root != 0; root = rootOf(j.snap, j.snap.Tree.Parent(root)) {
		x.Denial = j.denial(v, root)
		if x.Denial != NotDenied {
			x.Denied = j.snap.Nodes[root].Entity
			return
		}
	}
}

// explainForce prefers a force on the object itself to one beneath it.
func (j *judge) explainForce(x *Explanation, v *Viewer, root slot) {
	for _, at := range j.snap.Tree.AppendSubtree(nil, root) {
		force, own := j.forced(v, at), rootOf(j.snap, at) == root
		if force != NotForced && (own || x.Force == NotForced) {
			x.Force, x.Forced = force, j.snap.Nodes[at].Entity
			if own {
				return
			}
		}
	}
}

// explainGeometry is geometry without the index, which a frozen system lacks.
func (l *looking) explainGeometry(top slot, seen bool) Obstacle {
	at, size, radius := l.snap.Places[top].Point, l.sizeOf(top), l.from.Radius
	if seen && l.softens(top) {
		radius += l.options.Margin
	}
	if !l.reaches(at, size, radius) {
		return OutOfRange
	}
	return l.shapeObstacle(at, size, radius, l.shade(0).Clear(at))
}

func (j *judge) explainComponents(at slot, granted uint64, received bool) (list []ComponentExplanation) {
	for i := range j.snap.Columns {
		if c := &j.snap.Columns[i]; c.Has(at) {
			admitted := c.Bit&^granted == 0
			list = append(list, ComponentExplanation{c.Name, c.Type, c.Audience, admitted, admitted && received})
		}
	}
	slices.SortFunc(list, func(a, b ComponentExplanation) int { return cmp.Compare(a.Name, b.Name) })
	return list
}

func (s *sight) explainSight(g *group, top slot) *SightLine {
	line, place, seen := &SightLine{Top: s.snap.Nodes[top].Entity}, &s.snap.Places[top], s.inView(g, top)
	line.Lingering = !seen && s.sees(g, top)
	if !place.Valid {
		line.Obstacle = NoPlace
		return line
	}
	var l looking
	var from, eye spatial.Point
	var unobstructed int
	l.init(s)
	shade := &sourceShade{}
	for _, source := range g.sources { // a copy, so that the source's own shade stays as it is
		at := &s.snap.Places[source.top]
		if !at.Valid {
			continue
		}
		source.shade = shade
		obstacle := OtherLayer
		l.turnTo(g, &source)
		if at.Layer == place.Layer {
			obstacle = l.explainGeometry(top, seen)
		}
		if obstacle == InSight {
			unobstructed++
		}
		nearer := at.GroundDistanceSquared(place.Point) < from.GroundDistanceSquared(place.Point)
		if obstacle > line.Obstacle || obstacle == line.Obstacle && nearer {
			line.Obstacle, line.Source, from, eye = obstacle, s.snap.Nodes[source.at].Entity, at.Point, l.eye
		}
	}
	// The commit has the last word: only it asked the game's test, and the walls may have changed since.
	switch tested := s.options.Test != nil; {
	case seen && (line.Obstacle != InSight || tested && unobstructed > 1):
		line.Obstacle, line.Source = InSight, ecs.Entity{}
	case !seen && line.Obstacle == InSight && tested:
		line.Obstacle = Refused
	case !seen && line.Obstacle >= BehindWall:
		line.Obstacle = BehindWall
		line.Wall, _ = s.walls.Blocker(place.Layer, eye, place.Point)
	}
	return line
}
