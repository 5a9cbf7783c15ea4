package codec_test

import (
	"bytes"
	"hash/crc32"
	"math"
	"reflect"
	"testing"
	"unsafe"

	"github.com/stretchr/testify/require"

	"github.com/sightline/sightline/internal/codec"
)

type everything struct {
	flag    bool
	Small   int8
	Precise float64
	Grid    [2][3]uint16
	Name    string
	Pairs   []struct {
		A byte
		B uint64
	}
	Set   map[string]struct{}
	Empty []struct{}
	Next  *everything
	Hook  func() `sightline:"-"`
}

func sample() *everything {
	v := &everything{flag: true, Small: -3, Precise: math.Pi, Name: "é", Set: map[string]struct{}{"a": {}, "b": {}, "c": {}}, Empty: make([]struct{}, 2)}
	v.Grid[1][2], v.Next = 9, &everything{Name: "inner"}
	v.Pairs = append(v.Pairs, struct {
		A byte
		B uint64
	}{1, 2})
	return v
}

func TestValuesComeBackExactly(t *testing.T) {
	data := codec.Marshal(nil, sample(), nil)
	got, err := codec.Unmarshal[everything](data, nil)
	require.NoError(t, err)
	require.Equal(t, *sample(), got)
	require.Equal(t, data, codec.Marshal(nil, &got, nil))
	for length := range data {
		_, err := codec.Unmarshal[everything](data[:length], nil)
		require.ErrorIs(t, err, codec.ErrMalformed)
	}
}

func TestWhatCannotLeaveItsProcessIsNamed(t *testing.T) {
	v, typ := sample(), reflect.TypeFor[everything]()
	v.Hook = func() {}
	_, err := codec.ExactFor(typ).Append(nil, unsafe.Pointer(v), nil)
	require.ErrorContains(t, err, "everything.Hook holds a func()")
	_, err = codec.NewExact(typ, true).Append(nil, unsafe.Pointer(v), nil)
	require.NoError(t, err)
	v.Hook, v.Next = nil, v
	_, err = codec.ExactFor(typ).Append(nil, unsafe.Pointer(v), nil)
	require.ErrorContains(t, err, "contains itself")
}

func TestNestedExactLengthsCannotClaimTheSameBytes(t *testing.T) {
	type tree struct{ Children []tree }
	data := append(bytes.Repeat([]byte{100}, 50), make([]byte, 100)...)
	got, err := codec.Unmarshal[tree](data, nil)
	require.ErrorIs(t, err, codec.ErrMalformed)
	require.Empty(t, got.Children[0].Children)
}

func FuzzReadExact(f *testing.F) {
	f.Add(codec.Marshal(nil, sample(), nil))
	f.Fuzz(func(t *testing.T, data []byte) {
		if v, err := codec.Unmarshal[everything](data, nil); err == nil {
			require.LessOrEqual(t, len(codec.Marshal(nil, &v, nil)), len(data))
		}
	})
}

// A cluster stores the checksum of a layout, and the bytes.
func TestTheLayoutAndBytesOfFormat1NeverChange(t *testing.T) {
	require.Equal(t, [2]uint32{0x12263c72, 0x08120e96}, [2]uint32{
		crc32.ChecksumIEEE([]byte(codec.ExactFor(reflect.TypeFor[everything]()).Layout())), crc32.ChecksumIEEE(codec.Marshal(nil, sample(), nil)),
	})
}
