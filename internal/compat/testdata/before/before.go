// Package before is a game's types before a patch.
package before

import (
	"github.com/sightline/sightline"
	"github.com/sightline/sightline/systems/audience"
)

type (
	Body struct {
		X, Y   float32
		Facing [4]float32 `sightline:"quaternion,precision=1"`
	}
	Health struct {
		Now    int16
		Target sightline.Entity
	}
	Purse struct{ Gold int }
	Same  struct{ N uint8 }
	Item  struct {
		Name  string
		Maker sightline.Entity
	}
	Bag struct {
		Items []Item
		Worn  map[string]*Item
	}
	Hit   struct{ Damage int }
	Say   struct{ Text string }
	Steer struct{ Speed int8 }
)

// Schema registers them.
func Schema() *sightline.Schema {
	s := sightline.NewSchema(sightline.Transform[Body]("X", "Y", ""), sightline.Precision(0.25))
	sightline.Replicate[Health](s)
	sightline.Replicate[Same](s)
	sightline.Replicate[Purse](s, audience.Owner)
	sightline.ReplicateStored[Bag](s)
	sightline.RegisterEvent[Hit](s)
	sightline.RegisterCommand[Say](s)
	sightline.RegisterInput[Steer](s)
	s.Prefab("bomb")
	return s
}
