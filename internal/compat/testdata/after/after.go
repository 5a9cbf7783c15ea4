// Package after is the types of package before, once a patch has added some types and fields of each kind.
package after

import (
	"github.com/sightline/sightline"
	"github.com/sightline/sightline/systems/audience"
)

type (
	Body struct {
		Lean   float32 `sightline:"angle=degrees,precision=1"`
		X, Y   float32
		Facing [4]float32 `sightline:"quaternion,precision=1"`
	}
	Health struct {
		Healer sightline.Entity
		Shield float64
		Now    int16
		Target sightline.Entity
	}
	Purse struct{ Gems, Gold int }
	Same  struct{ N uint8 }
	Item  struct {
		Tags  []string
		Name  string
		Aim   [4]float64 `sightline:"quaternion,precision=1"`
		Maker sightline.Entity
	}
	Bag struct {
		Weight float32
		Worn   map[string]*Item
		Items  []Item
	}
	Hit struct {
		Critical bool
		Damage   int
	}
	Say struct {
		Channel string `sightline:"default=all"`
		Text    string
		To      []sightline.Entity `sightline:"default"`
	}
	Steer struct {
		Boost float32 `sightline:"min=1,max=4,step=0.5,default=1.5"`
		Speed int8
	}

	Aura struct {
		Glow float32
		From sightline.Entity
	}
	Ammo     struct{ Left int }
	Album    struct{ Pages []string }
	Confetti struct{ Colour string }
	Flash    struct{}
	Emote    struct{ N int }
	Aim      struct{ Pitch int }
)

// Schema registers them.
func Schema() *sightline.Schema {
	s := sightline.NewSchema(sightline.Transform[Body]("X", "Y", ""), sightline.Precision(0.25))
	sightline.Replicate[Health](s)
	sightline.Replicate[Same](s)
	sightline.Replicate[Aura](s)
	sightline.Replicate[Purse](s, audience.Owner)
	sightline.Replicate[Ammo](s, audience.Owner)
	sightline.ReplicateStored[Bag](s)
	sightline.ReplicateStored[Album](s)
	sightline.RegisterEvent[Hit](s)
	sightline.RegisterEvent[Confetti](s)
	sightline.RegisterUnreliableEvent[Flash](s)
	sightline.RegisterCommand[Say](s)
	sightline.RegisterCommand[Emote](s)
	sightline.RegisterInput[Steer](s)
	sightline.RegisterInput[Aim](s)
	s.Prefab("bomb")
	s.Prefab("mine")
	return s
}
