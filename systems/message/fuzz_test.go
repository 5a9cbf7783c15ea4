package message

import (
	"reflect"
	"testing"
	"unsafe"

	arche "github.com/mlange-42/arche/ecs"
	"github.com/stretchr/testify/require"

	"github.com/sightline/sightline/ecs"
	"github.com/sightline/sightline/internal/client/mirror"
	"github.com/sightline/sightline/internal/codec"
	"github.com/sightline/sightline/internal/schema"
	"github.com/sightline/sightline/internal/server/replication"
	"github.com/sightline/sightline/internal/wire"
)

type order struct {
	Level   uint8 `sightline:"min=1,max=9"`
	Targets []ecs.Entity
	Notes   map[string]*float32
}

func newParts(t testing.TB) (*schema.Schema, *ecs.Scene) {
	draft := schema.Draft{Transform: schema.Transform{Type: reflect.TypeFor[ecs.Position](), Axes: []string{"X", "Y"}}}
	draft.AddMessage(&draft.Commands, reflect.TypeFor[order](), schema.Message{})
	draft.AddMessage(&draft.Events, reflect.TypeFor[order](), schema.Message{})
	draft.AddMessage(&draft.Events, reflect.TypeFor[string](), schema.Message{Unreliable: true})
	compiled, err := draft.Compile(reflect.TypeFor[ecs.Owner](), reflect.TypeFor[ecs.Prefab]())
	require.NoError(t, err)
	scene, err := ecs.NewScene(new(arche.NewWorld()))
	require.NoError(t, err)
	return compiled, scene
}

var sampleOrder = order{3, []ecs.Entity{{}}, map[string]*float32{"a": new(float32(1)), "b": nil}}

// FuzzCommands feeds the server a stream in two pieces. The game is given only commands that keep to their ranges, and
// what waits for more bytes stays within the limit of one command.
func FuzzCommands(f *testing.F) {
	s, scene := newParts(f)
	var sender Sender
	for range 2 {
		require.NoError(f, sender.Send(s.Commands[0], unsafe.Pointer(&sampleOrder), mirror.New(scene, s)))
	}
	f.Add(sender.stream, uint16(5))
	f.Fuzz(func(t *testing.T, stream []byte, cut uint16) {
		d, receiver := Dispatcher{Scene: scene, Schema: s, TickRate: 60}, &replication.Receiver{}
		d.Handlers.Add(s.Commands[0], func(_ ecs.PlayerID, value unsafe.Pointer) {
			require.InDelta(t, 5, (*order)(value).Level, 4)
			for _, target := range (*order)(value).Targets {
				require.Zero(t, target)
			}
		})
		var c Commands
		for _, end := range []int{min(int(cut), len(stream)), len(stream)} {
			var w wire.Writer
			var r wire.Reader
			(&Sender{stream: stream}).Write(&w, 0, end)
			r.Reset(w.Bytes())
			c.Read(&r)
			require.NoError(t, r.Finish())
			require.EqualValues(t, end, c.received)
			if why := d.Dispatch(&c, 1, receiver, 1, func() bool { return true }); why != nil {
				require.NotEmpty(t, why.Reason)
				return
			}
			require.LessOrEqual(t, len(c.stream), maxCommandSize+2*commandHeaderMax)
		}
	})
}

// FuzzEvents gives a client the same frame twice. No reliable event fires again.
func FuzzEvents(f *testing.F) {
	s, scene := newParts(f)
	var (
		o       Outbox
		w       wire.Writer
		encoded codec.Encoded
	)
	require.NoError(f, s.Events[0].Codec.EncodeForServer(&encoded, unsafe.Pointer(&sampleOrder), maxEventSize))
	o.add(&event{kind: s.Events[0], Encoded: encoded}, nil, nil)
	o.DropKey(7)
	o.Write(&w, 1000, s, nil)
	f.Add(w.Bytes())
	mirror := mirror.New(scene, s)
	f.Fuzz(func(t *testing.T, frame []byte) {
		var in Inbox
		for _, again := range []bool{false, true} {
			in.Handlers = nil
			in.Handlers.Add(s.Events[0], func(ecs.PlayerID, unsafe.Pointer) { require.False(t, again) })
			var r wire.Reader
			r.Reset(frame)
			if in.Parse(&r, s, mirror); r.Finish() != nil || in.Fire(mirror) != nil {
				return
			}
			require.LessOrEqual(t, len(in.bytes), len(frame))
			require.False(t, again && len(in.DroppedKeys) > 0)
		}
	})
}
