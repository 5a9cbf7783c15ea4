package visibility

import (
	"math"

	"github.com/sightline/sightline/ecs"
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
	*System
	group *group
	from  *source
	eye   spatial.Point
	wedge spatial.Wedge
	aimed bool
	keep  func(slot) bool
}

func (l *looking) init(s *System) {
	l.System, l.keep = s, func(top slot) bool { return l.obstacle(top) == InSight }
}

// aim returns nil where the radius is all that counts.
func (l *looking) aim(g *group, from *source) func(slot) bool {
	if l.options.Margin == 0 && l.options.Test == nil && l.walls.Len() == 0 && !from.Sphere && from.Angle == 0 {
		return nil
	}
	l.turnTo(g, from)
	return l.keep
}

func (l *looking) turnTo(g *group, from *source) {
	l.group, l.from, l.aimed, l.eye, l.wedge = g, from, false, l.snap.Places[from.top].Point, spatial.Wedge{}
	if l.eye.Height += from.EyeHeight; from.Angle != 0 {
		l.wedge = l.cone().Wedge()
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

func (l *looking) obstacle(top slot) Obstacle {
	if blocked := l.geometry(top); blocked != InSight {
		return blocked
	}
	if test := l.options.Test; test != nil &&
		!test(Sighting{l.snap.Nodes[l.from.at].Entity, l.snap.Nodes[top].Entity, l.eye, l.snap.Places[top].Point, l.from.layer}) {
		return Refused
	}
	return InSight
}

// geometry is the obstacle, the game's own test aside.
func (l *looking) geometry(top slot) Obstacle {
	at, size, radius := l.snap.Places[top].Point, l.index.Size(top), l.from.Radius
	if l.options.Margin > 0 && !l.reaches(at, size, radius) && l.group.view.Has(top) && l.softens(top) {
		radius += l.options.Margin
	}
	if !l.reaches(at, size, radius) {
		return OutOfRange
	}
	return l.shapeObstacle(at, size, radius)
}

// softens reports whether the margin and the linger time apply to what is in the index. A new layer or scope acts at
// once. They never apply to a remembered place or to a top of another scope: how long those have been in the index
// depends on hidden things.
func (s *System) softens(top slot) bool {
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

func (l *looking) shapeObstacle(at spatial.Point, size, radius float64) Obstacle {
	inCone := l.wedge.Contains(l.eye, at)
	switch {
	case inCone && (l.walls.Len() == 0 || size == 0 && l.shade(size).Clear(at)):
	case size > 0 && l.shade(size).ClearToDisc(at, size, l.groundRadius(at, radius), l.cone()):
	case !inCone:
		return OutsideCone
	case l.options.LookAhead == 0 || !l.shade(size).Peeks(at, size, l.options.LookAhead):
		return BehindWall
	}
	return InSight
}
