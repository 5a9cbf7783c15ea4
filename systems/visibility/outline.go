package visibility

import (
	"github.com/sightline/sightline/ecs"
	"github.com/sightline/sightline/internal/schema"
	"github.com/sightline/sightline/spatial"
)

// AppendOutline appends the polygon that a source sees. It reads a scene and no snapshot, so it works on a client too.
func AppendOutline(corners []spatial.Point, scene *ecs.Scene, s *schema.Schema, walls *spatial.Walls, source ecs.Entity) []spatial.Point {
	sight, top := ecs.Get[ecs.Sight](scene, source), scene.Top(source)
	position, known := scene.LookUp(s.Position.Type)
	if sight == nil || !sight.Valid() || top.IsZero() || !known || !scene.World.Has(top, position) {
		return corners
	}
	var eye spatial.Point
	var layer spatial.Layer
	eye.X, eye.Y, eye.Height = s.Place(scene.World.Get(top, position))
	if on := ecs.Get[ecs.Layer](scene, top); on != nil {
		layer = on.ID
	}
	eye.Height += sight.EyeHeight
	return walls.Outline(corners, layer, eye, sight.Radius, spatial.Cone{Facing: sight.Facing, Angle: sight.Angle})
}
