package layout

import (
	"unsafe"

	arche "github.com/mlange-42/arche/ecs"
)

// EntityOf undoes an entity's ID and Generation.
func EntityOf(id, generation uint32) arche.Entity {
	return *(*arche.Entity)(unsafe.Pointer(&[2]uint32{id, generation}))
}
