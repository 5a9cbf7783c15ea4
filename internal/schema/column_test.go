package schema

import (
	"reflect"
	"testing"
	"unsafe"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestAQuaternionsFieldsStayTogetherInAPosition(t *testing.T) {
	type body struct {
		Mass float32
		Rot  [4]float32 `sightline:"quaternion,precision=1"`
		Mid  float32
		X, Y float32
	}
	draft := Draft{Transform: Transform{Type: reflect.TypeFor[body](), Axes: []string{"X", "Y"}}}
	s, err := draft.Compile(reflect.TypeFor[struct{ Player uint32 }](), reflect.TypeFor[struct{ ID uint16 }]())
	require.NoError(t, err)
	sent, got, words := body{1, [4]float32{0, 1, 0, 0}, 2, 3, 4}, body{}, make([]uint64, 7)
	require.NoError(t, s.Position.Plan.Load(unsafe.Pointer(&sent), words))
	require.NoError(t, s.Position.Plan.Store(unsafe.Pointer(&got), words))
	assert.Equal(t, sent, got)
}
