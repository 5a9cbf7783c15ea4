package visibility

import (
	"github.com/sightline/sightline/ecs"
	"github.com/sightline/sightline/internal/scenes"
	"github.com/sightline/sightline/internal/schema"
	"github.com/sightline/sightline/spatial"
)

// AppendOutline appends the polygon that a source sees. It reads a scene and no snapshot, so it works on a client too.
func AppendOutline(corners []spatial.Point, scene *scenes.Scene, s *schema.Schema, walls *spatial.Walls, source ecs.Entity) []spatial.Point {
	eye, layer, placed := scene.Place(s, source)
	sight := scenes.Get[ecs.Sight](scene, source)
	if !placed || sight == nil || !sight.Valid() {
		return corners
	}
	eye.Height += sight.EyeHeight
	return walls.Outline(corners, layer, eye, sight.Radius, spatial.Cone{Facing: sight.Facing, Angle: sight.Angle})
}
