package schema_test

import (
	"reflect"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/sightline/sightline/ecs"
	"github.com/sightline/sightline/internal/schema"
)

type (
	Vec  struct{ X, Y, Z float32 }
	Body struct {
		Mass     int16
		Velocity Vec `sightline:"min=-40,max=40,step=0.33"`
		Place    Vec
		Holders  [2]ecs.Entity
		Secret   int `sightline:"-"`
	}
	Dials struct {
		Zoom  float64    `sightline:"min=0.2,max=4.1,step=0.25"`
		Small [2]float32 `sightline:"min=0,max=0.07,step=0.01"`
		Level int8       `sightline:"min=-2.7,max=9.6"`
		Wide  int64      `sightline:"min=0,max=1e12"`
		Open  bool
	}
	Ledger struct {
		Dials
		Name   string
		Motto  string `sightline:"maxlen=80"`
		Short  int16
		Digest [3]byte
		Owners []ecs.Entity
		ByCell map[[2]int16][]Vec `sightline:"step=0.5"`
		Next   *Ledger
		Older  []Ledger
	}
)

func newDraft() *schema.Draft {
	return &schema.Draft{Transform: schema.Transform{Type: reflect.TypeFor[Body](), Axes: []string{"Place.X", "Place.Z", "Place.Y"}, Precision: 0.01}}
}

func compile(draft *schema.Draft) (*schema.Schema, error) {
	return draft.Compile(reflect.TypeFor[ecs.Owner](), reflect.TypeFor[ecs.Prefab]())
}

// A cluster stores these entries, and refuses a node that has others.
func TestTheDescriptionOfFormat1NeverChanges(t *testing.T) {
	draft := newDraft()
	draft.AddColumn(reflect.TypeFor[Dials](), false, schema.Team)
	draft.AddColumn(reflect.TypeFor[Ledger](), true)
	draft.AddMessage(&draft.Events, reflect.TypeFor[[]Body](), schema.Message{Unreliable: true})
	draft.AddMessage(&draft.Commands, reflect.TypeFor[Dials](), schema.Message{})
	draft.Prefabs = []string{"rocket"}
	s, err := compile(draft)
	require.NoError(t, err)
	require.Equal(t, []schema.Entry{
		{Name: "component Body", Checksum: 0x21105ffa},
		{Name: "component Owner", Checksum: 0x394eeca5},
		{Name: "component Prefab", Checksum: 0xdf84166c},
		{Name: "component Dials", Checksum: 0xe835a33d},
		{Name: "component Ledger", Checksum: 0xc2ea80e1},
		{Name: "event []schema_test.Body", Checksum: 0x3399cb97},
		{Name: "command Dials", Checksum: 0x217c7058},
		{Name: "prefab rocket", Checksum: 0x00000000},
	}, s.Describe())
}
