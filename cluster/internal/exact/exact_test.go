package exact_test

import (
	"math"
	"reflect"
	"testing"
	"unsafe"

	"github.com/stretchr/testify/require"

	"github.com/sightline/sightline/cluster/internal/exact"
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
	data := exact.Marshal(nil, sample(), nil)
	got, err := exact.Unmarshal[everything](data, nil)
	require.NoError(t, err)
	require.Equal(t, *sample(), got)
	require.Equal(t, data, exact.Marshal(nil, &got, nil))
	for length := range data {
		_, err := exact.Unmarshal[everything](data[:length], nil)
		require.ErrorIs(t, err, exact.ErrMalformed)
	}
}

func TestWhatCannotLeaveItsProcessIsNamed(t *testing.T) {
	v, typ := sample(), reflect.TypeFor[everything]()
	v.Hook = func() {}
	_, err := exact.For(typ).Append(nil, unsafe.Pointer(v), nil)
	require.ErrorContains(t, err, "everything.Hook holds a func()")
	_, err = exact.Compile(typ, true).Append(nil, unsafe.Pointer(v), nil)
	require.NoError(t, err)
	v.Hook, v.Next = nil, v
	_, err = exact.For(typ).Append(nil, unsafe.Pointer(v), nil)
	require.ErrorContains(t, err, "contains itself")
}

func FuzzRead(f *testing.F) {
	f.Add(exact.Marshal(nil, sample(), nil))
	f.Fuzz(func(t *testing.T, data []byte) {
		if v, err := exact.Unmarshal[everything](data, nil); err == nil {
			require.LessOrEqual(t, len(exact.Marshal(nil, &v, nil)), len(data))
		}
	})
}
