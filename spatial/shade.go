package spatial

import (
	"unsafe"

	"github.com/sightline/sightline/internal/shadow"
)

// Shade answers what the walls hide from one eye. Keep one for each source of sight, and use it from one goroutine at a
// time. What it remembers changes only its speed, never its answers. The zero value sees nothing until it is aimed.
type Shade struct{ shade shadow.Shade }

// Aim puts the eye in its place. Call it every tick, and after any change to the walls before asking again.
// It returns false if the eye and the reach are as before and no wall near them came or went: what the Shade has said
// of targets within reach then still holds.
//
// An eye that is not finite, or has a negative or NaN reach, sees nothing. Walls may be nil.
func (s *Shade) Aim(walls *Walls, layer Layer, eye Point, reach float64) (changed bool) {
	return s.shade.Aim(walls.on(layer), shadow.Point(eye), reach)
}

// Clear reports whether no wall blocks the line from the eye to target. It agrees with Walls.Blocker for every target,
// and is fast for those within reach.
func (s *Shade) Clear(target Point) bool { return s.shade.Clear(shadow.Point(target)) }

// ClearEach sets answers[i] to Clear(targets[i]), faster than a loop. answers must be at least as long as targets.
func (s *Shade) ClearEach(targets []Point, answers []bool) {
	s.shade.ClearEach(asPoints[shadow.Point](targets), answers)
}

// ClearToDisc reports whether the eye sees any point of a level disc whose radius is size, within radius and the cone.
// A radius beyond the reach counts as the reach. It misses a part that has almost no width.
func (s *Shade) ClearToDisc(centre Point, size, radius float64, cone Cone) bool {
	return s.shade.ClearToDisc(shadow.Point(centre), size, radius, shadow.Cone(cone))
}

// Peeks reports whether the line to target is clear, or would be after the eye moves by up to step, and the target by up to
// step plus its size, with no wall blocking either move. It is never true unless such moves exist, but may miss a narrow gap.
func (s *Shade) Peeks(target Point, size, step float64) bool {
	return s.shade.Peeks(shadow.Point(target), size, step)
}

// Outline appends to dst the corners of the polygon that an eye sees at its own height, anticlockwise, for drawing fog.
// With a cone the first corner is the eye. It appends nothing if the eye sees nothing, as when it stands on a wall.
func (w *Walls) Outline(dst []Point, layer Layer, eye Point, radius float64, cone Cone) []Point {
	if !ValidRadius(radius) {
		return dst
	}
	return asPoints[Point](w.on(layer).Outline(asPoints[shadow.Point](dst), shadow.Point(eye), radius, shadow.Cone(cone)))
}

// asPoints converts a slice without copying it. The constraint holds both types to one layout.
func asPoints[To, From ~struct{ X, Y, Height float64 }](points []From) []To {
	return *(*[]To)(unsafe.Pointer(&points))
}
