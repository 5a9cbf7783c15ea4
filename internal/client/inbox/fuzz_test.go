package inbox

import (
	"reflect"
	"testing"
	"unsafe"

	arche "github.com/mlange-42/arche/ecs"
	"github.com/stretchr/testify/require"

	"github.com/sightline/sightline/ecs"
	"github.com/sightline/sightline/internal/client/mirror"
	"github.com/sightline/sightline/internal/codec"
	"github.com/sightline/sightline/internal/frame"
	"github.com/sightline/sightline/internal/message"
	"github.com/sightline/sightline/internal/scenes"
	"github.com/sightline/sightline/internal/schema"
	"github.com/sightline/sightline/internal/wire"
)

type news struct {
	Level   uint8 `sightline:"min=1,max=9"`
	Targets []ecs.Entity
	Notes   map[string]*float32
}

// FuzzEvents gives a client the same frame twice. No reliable event fires again.
func FuzzEvents(f *testing.F) {
	draft := schema.Draft{Transform: schema.Transform{Type: reflect.TypeFor[ecs.Position](), Axes: []string{"X", "Y"}}}
	draft.AddMessage(&draft.Events, reflect.TypeFor[news](), schema.Message{})
	draft.AddMessage(&draft.Events, reflect.TypeFor[string](), schema.Message{Unreliable: true})
	s, err := draft.Compile(reflect.TypeFor[ecs.Owner](), reflect.TypeFor[ecs.Prefab]())
	require.NoError(f, err)
	scene, err := scenes.New(new(arche.NewWorld()))
	require.NoError(f, err)
	var encoded codec.Encoded
	sample := news{3, []ecs.Entity{{}}, map[string]*float32{"a": new(float32(1)), "b": nil}}
	require.NoError(f, s.Events[0].Codec.EncodeForServer(&encoded, unsafe.Pointer(&sample), message.MaxEventSize))
	var w wire.Writer
	w.Flag(true)
	message.WriteSequence(&w, 0)
	w.Flag(true)
	message.WriteKind(&w, s, 0)
	w.Blob(encoded.AppendFor(nil, func(ecs.Entity) frame.NetID { return 0 }))
	w.Flag(true)
	message.WriteKind(&w, s, len(s.Events)+message.DroppedKeyKind)
	w.Uint(7)
	w.Flag(false)
	f.Add(w.Bytes())
	mirror := mirror.New(scene, s)
	f.Fuzz(func(t *testing.T, frame []byte) {
		in := New(mirror)
		for _, again := range []bool{false, true} {
			in.Handlers = nil
			in.Handlers.Add(s.Events[0], func(ecs.PlayerID, unsafe.Pointer) { require.False(t, again) })
			var r wire.Reader
			r.Reset(frame)
			in.Parse(&r)
			if r.Finish() != nil || in.Fire() != nil {
				return
			}
			require.LessOrEqual(t, len(in.bytes), len(frame))
			require.False(t, again && len(in.DroppedKeys) > 0)
		}
	})
}
