package integration

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/sightline/sightline"
	"github.com/sightline/sightline/sightlinetest"
	"github.com/sightline/sightline/systems/audience"
	"github.com/sightline/sightline/transport"
)

func component[T any](options ...sightline.ReplicateOption) func(*sightline.Schema) {
	return func(s *sightline.Schema) { sightline.Replicate[T](s, options...) }
}

func stored[T any](options ...sightline.ReplicateOption) func(*sightline.Schema) {
	return func(s *sightline.Schema) { sightline.ReplicateStored[T](s, options...) }
}

func functions[T any]() sightline.ReplicateOption {
	return sightline.Functions(func(to []byte, _, _ *T) []byte { return to }, func([]byte, *T, bool) error { return nil })
}

func TestABadRegistrationIsRefusedByName(t *testing.T) {
	type (
		Plain   struct{ N int }
		Sprite  struct{ Frames [2]struct{ Pixels []byte } }
		Timer   struct{ Due time.Time }
		Hook    struct{ Call func() }
		ByWho   struct{ Threat map[sightline.Entity]int }
		ByWhere struct{ Seen map[*int]bool }
		Hollow  struct{ Marks []struct{} }
		Squad   struct {
			Members []struct{ Who sightline.Entity }
		}
		Vast struct{ Cells [2000]uint8 }
		Typo struct {
			N int `sightline:"minimum=0"`
		}
		Half struct {
			N int `sightline:"min=0"`
		}
		Stepless struct {
			N float32 `sightline:"min=0,max=1"`
		}
		Narrow struct {
			N uint8 `sightline:"min=10,max=1000"`
		}
		Backwards struct {
			N int `sightline:"min=5,max=1"`
		}
	)
	for want, register := range map[string]func(*sightline.Schema){
		"Sprite.Frames[0].Pixels is a []uint8":    component[Sprite](),
		"Timer.Due.wall is unexported":            stored[Timer](),
		"Hook.Call is a func()":                   sightline.RegisterEvent[Hook],
		"ByWho.Threat: a map's key":               stored[ByWho](),
		"ByWhere.Seen: a map's key":               sightline.RegisterCommand[ByWhere],
		"Hollow.Marks hold nothing":               stored[Hollow](),
		"Squad.Members[].Who is an entity":        stored[Squad](functions[Squad]()),
		"Plain needs both a write and a read":     component[Plain](functions[Vast]()),
		"Vast.Cells[1024] is past the limit":      component[Vast](),
		`Typo.N: "minimum=0" is not`:              component[Typo](),
		"needs both min and max":                  component[Half](),
		"Stepless.N: a float with a min and max":  component[Stepless](),
		"Narrow.N: a uint8 cannot hold":           component[Narrow](),
		"Backwards.N: want from 1":                component[Backwards](),
		"Plain cannot have the audience Team":     component[Plain](audience.Owner, audience.Team),
		"Position is the position, which goes to": component[sightline.Position](audience.Owner),
		"it takes no other audience or option":    component[sightline.Position](sightline.Unpredicted),
		"Plain is registered twice":               func(s *sightline.Schema) { component[Plain]()(s); stored[Plain]()(s) },
	} {
		schema := sightline.NewSchema()
		register(schema)
		_, err := sightline.NewServer(sightline.NewWorld(), schema)
		require.ErrorContains(t, err, want)
	}
}

func TestEveryKindOfFieldArrives(t *testing.T) {
	type Inner struct {
		Angles [3]float32 `sightline:"step=0.25"`
	}
	type Mixed struct {
		Inner
		Flag     bool
		Small    int8
		Short    int16
		Word     uint32
		Least    int64
		Most     uint64
		Exact    float64
		Ranged   int   `sightline:"min=-3,max=4"`
		Left     int32 `sightline:"-"`
		internal int32 `sightline:"-"`
	}
	schema := sightline.NewSchema()
	sightline.Replicate[Mixed](schema)
	g := sightlinetest.New(t, schema)
	c, e := g.Join(transport.Faults{}), g.Spawn(nil)
	var held sightline.Entity
	c.OnSpawned(func(e sightline.Entity) { held = e })
	for _, value := range []Mixed{
		{Inner{[3]float32{-0.25, 0, 1e6}}, true, -128, -32768, 1<<32 - 1, -1 << 63, 1<<64 - 1, 0.1, -3, 5, 6},
		{Inner{[3]float32{0, 0.25, 1e6}}, false, 127, 32767, 0, 1<<63 - 1, 0, -1e300, 4, 5, 6},
		{},
	} {
		sightline.Set(g, e, value)
		g.Step(1)
		value.Left, value.internal = 0, 0
		require.Equal(t, &value, sightline.Get[Mixed](c, held))
	}
	require.Empty(t, g.TakeFaults())
}
