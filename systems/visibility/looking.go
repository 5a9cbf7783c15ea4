package visibility

import (
	"math"
	"slices"

	"github.com/sightline/sightline/ecs"
	"github.com/sightline/sightline/internal/shadow"
	"github.com/sightline/sightline/spatial"
)

// Obstacle is what keeps one source from seeing one top.
type Obstacle uint8

// The obstacles, from the farthest from seeing to the nearest.
const (
	NoSource    Obstacle = iota // the player has no source of sight that has a place
	NoPlace                     // the top has no finite position
	OtherLayer                  // it is on another layer
	OutOfRange                  // it is past the radius
	OutsideCone                 // it is outside the view cone
	BehindWall                  // a wall is in the way
	Refused                     // the game's own test said no
	InSight                     // nothing does
)

// looking tests what the index found in range of one source against all else that can hide it.
type looking struct {
	*sight
	group  *group
	from   *source
	eye    spatial.Point
	wedge  shadow.Wedge
	aimed  bool
	sieve  spatial.Sieve
	points []spatial.Point
}

func (l *looking) init(s *sight) { l.sight, l.sieve = s, l.sift }

// isRound reports whether nothing but walls can hide what the index finds for a source.
func (s *sight) isRound(from *source) bool {
	return s.options.Margin == 0 && s.options.Test == nil && !from.Sphere && from.Angle == 0
}

// aim returns nil where the radius is all that counts.
func (l *looking) aim(g *group, from *source) spatial.Sieve {
	if l.walls.Len() == 0 && l.isRound(from) {
		return nil
	}
	l.turnTo(g, from)
	return l.sieve
}

// seeOwnTops goes first, to spare each of a group's sources the long lines to all the others.
func (t *thread) seeOwnTops(g *group) {
	for i := range g.sources {
		from := &g.sources[i]
		t.followLayer(g, from)
		if !t.index.Has(from.top) || from.Sphere || t.options.Test != nil {
			continue
		}
		t.looking.turnTo(g, from)
		if _, blocked := t.walls.Blocker(from.layer, t.looking.eye, t.snap.Places[from.top].Point); !blocked {
			t.scan.Include(&t.index, from.top)
		}
	}
}

// sift tests the lines to all the centres at once, which settles most tops, and then looks closer at the rest.
func (l *looking) sift(tops []slot, seen []bool) {
	round, open, sized := l.isRound(l.from), l.walls.Len() == 0, l.index.HasSizes()
	peeking := !open && l.options.LookAhead > 0
	if peeking { // the search round corners finds a direct line too
		clear(seen)
	} else if !open {
		places, points := l.snap.Places, slices.Grow(l.points[:0], len(tops))[:len(tops)]
		for i, top := range tops {
			points[i] = places[top].Point
		}
		l.points = points
		l.shade(0).ClearEach(points, seen)
	}
	if round && !sized && !peeking {
		return
	}
	for i, top := range tops {
		if direct := open || seen[i]; direct && !round || peeking || sized && l.index.Size(top) > 0 {
			seen[i] = l.geometry(top, direct) == InSight && l.allows(top)
		}
	}
}

func (l *looking) turnTo(g *group, from *source) {
	l.group, l.from, l.aimed, l.eye, l.wedge = g, from, false, l.snap.Places[from.top].Point, shadow.Wedge{}
	l.eye.Height += from.EyeHeight
	if from.Angle != 0 {
		l.wedge = shadow.Cone(l.cone()).Wedge()
	}
}

func (l *looking) cone() spatial.Cone {
	return spatial.Cone{Facing: l.from.Facing, Angle: l.from.Angle}
}

// shade is aimed only once something is in range. It reaches the centre of a target of that size.
func (l *looking) shade(size float64) *spatial.Shade {
	if l.from.shade == nil {
		l.from.shade = &sourceShade{}
	}
	shade := l.from.shade
	if !l.aimed || size > shade.largestSize {
		l.aimed, shade.largestSize = true, max(shade.largestSize, size)
		shade.Aim(l.walls, l.from.layer, l.eye, l.from.Radius+l.options.Margin+shade.largestSize)
	}
	return &shade.Shade
}

type sourceShade struct {
	spatial.Shade
	largestSize float64
}

func (l *looking) allows(top slot) bool {
	return l.options.Test == nil ||
		l.options.Test(Sighting{l.snap.Nodes[l.from.at].Entity, l.snap.Nodes[top].Entity, l.eye, l.snap.Places[top].Point, l.from.layer})
}

// geometry is the obstacle, the game's own test aside. direct says that no wall blocks the line to the top's centre.
// With a look-ahead it may be false though none does.
func (l *looking) geometry(top slot, direct bool) Obstacle {
	at, size, radius := l.snap.Places[top].Point, l.index.Size(top), l.from.Radius
	if l.options.Margin > 0 && (size > 0 || !l.reaches(at, size, radius)) && l.group.view.Has(&l.index, top) && l.softens(top) {
		radius += l.options.Margin
	}
	if !l.reaches(at, size, radius) {
		return OutOfRange
	}
	return l.shapeObstacle(at, size, radius, direct)
}

// softens reports whether the margin and the linger time apply to what is in the index. A new layer or scope acts at
// once. They never apply to a remembered place or to a top of another scope: how long those have been in the index
// depends on hidden things.
func (s *sight) softens(top slot) bool {
	node := &s.snap.Nodes[top]
	return node.Alive && node.Scope == ecs.ScopeSight && !s.snap.Relayered.Has(top) && !s.snap.Restructured.Has(top)
}

func (l *looking) reaches(at spatial.Point, size, radius float64) bool {
	if rise := at.Height - l.eye.Height; l.from.Sphere && size == 0 {
		return at.GroundDistanceSquared(l.eye)+float64(rise*rise) <= radius*radius
	}
	reach := l.groundRadius(at, radius) + size
	return at.GroundDistanceSquared(l.eye) <= reach*reach
}

// groundRadius is the radius at a target's height. It is NaN, which reaches nothing, above or below a sphere.
func (l *looking) groundRadius(at spatial.Point, radius float64) float64 {
	if rise := at.Height - l.eye.Height; l.from.Sphere {
		return math.Sqrt(float64(radius*radius) - float64(rise*rise))
	}
	return radius
}

func (l *looking) shapeObstacle(at spatial.Point, size, radius float64, direct bool) Obstacle {
	inCone := l.wedge.Contains(shadow.Point(l.eye), shadow.Point(at))
	switch {
	case inCone && direct && (size == 0 || l.walls.Len() == 0):
	case size > 0 && l.shade(size).ClearToDisc(at, size, l.groundRadius(at, radius), l.cone()):
	case !inCone:
		return OutsideCone
	case l.options.LookAhead == 0 || !l.shade(size).Peeks(at, size, l.options.LookAhead):
		return BehindWall
	}
	return InSight
}
