package commands

import (
	"reflect"
	"testing"
	"unsafe"

	arche "github.com/mlange-42/arche/ecs"
	"github.com/stretchr/testify/require"

	"github.com/sightline/sightline/ecs"
	"github.com/sightline/sightline/internal/client/mirror"
	"github.com/sightline/sightline/internal/client/sender"
	"github.com/sightline/sightline/internal/message"
	"github.com/sightline/sightline/internal/scenes"
	"github.com/sightline/sightline/internal/schema"
	"github.com/sightline/sightline/internal/server/replication"
	"github.com/sightline/sightline/internal/wire"
	"github.com/sightline/sightline/systems/visibility"
)

type order struct {
	Level   uint8 `sightline:"min=1,max=9"`
	Targets []ecs.Entity
	Notes   map[string]*float32
}

func newParts(t testing.TB) (*schema.Schema, *scenes.Scene) {
	draft := schema.Draft{Transform: schema.Transform{Type: reflect.TypeFor[ecs.Position](), Axes: []string{"X", "Y"}}}
	draft.AddMessage(&draft.Commands, reflect.TypeFor[order](), schema.Message{})
	compiled, err := draft.Compile(reflect.TypeFor[ecs.Owner](), reflect.TypeFor[ecs.Prefab]())
	require.NoError(t, err)
	scene, err := scenes.New(new(arche.NewWorld()))
	require.NoError(t, err)
	return compiled, scene
}

var sampleOrder = order{3, []ecs.Entity{{}}, map[string]*float32{"a": new(float32(1)), "b": nil}}

// FuzzCommands feeds the server a stream in two pieces. The game is given only commands that keep to their ranges, and
// what waits for more bytes stays within the limit of one command.
func FuzzCommands(f *testing.F) {
	s, scene := newParts(f)
	var client sender.Commands
	for range 2 {
		require.NoError(f, client.Send(s.Commands[0], unsafe.Pointer(&sampleOrder), mirror.New(scene, s)))
	}
	var w wire.Writer
	var r wire.Reader
	client.Write(&w, 0, 1000)
	r.Reset(w.Bytes())
	_, seed, _ := message.ReadChunk(&r, nil)
	f.Add(seed, uint16(5))
	f.Fuzz(func(t *testing.T, stream []byte, cut uint16) {
		d, receiver := Dispatcher{Scene: scene, Schema: s, TickRate: 60}, new(replication.System).NewReceiver(nil, &visibility.Viewer{})
		d.Handlers.Add(s.Commands[0], func(_ ecs.PlayerID, value unsafe.Pointer) {
			require.InDelta(t, 5, (*order)(value).Level, 4)
			for _, target := range (*order)(value).Targets {
				require.Zero(t, target)
			}
		})
		var c Queue
		for _, end := range []int{min(int(cut), len(stream)), len(stream)} {
			var w wire.Writer
			var r wire.Reader
			message.WriteChunk(&w, 0, stream[:end])
			r.Reset(w.Bytes())
			c.Read(&r)
			require.NoError(t, r.Finish())
			w = wire.Writer{}
			c.WriteAck(&w)
			r.Reset(w.Bytes())
			received, _ := message.ReadAck(&r)
			require.EqualValues(t, end, received)
			if why := d.Dispatch(&c, 1, receiver, 1, func() bool { return true }); why != nil {
				require.NotEmpty(t, why.Reason)
				return
			}
			require.LessOrEqual(t, len(c.stream), message.MaxCommandSize+2*message.CommandHeaderMax)
		}
	})
}
