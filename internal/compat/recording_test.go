package compat_test

import (
	"os"
	"reflect"
	"slices"
	"testing"
	"unsafe"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sightline/sightline"
	"github.com/sightline/sightline/internal/codec"
	"github.com/sightline/sightline/internal/compat"
	"github.com/sightline/sightline/internal/compat/testdata/after"
	"github.com/sightline/sightline/internal/compat/testdata/before"
	"github.com/sightline/sightline/internal/engine"
	"github.com/sightline/sightline/internal/schema"
)

func compile(t testing.TB, draft *sightline.Schema) *schema.Schema {
	server, err := sightline.NewServer(sightline.NewWorld(), draft)
	require.NoError(t, err)
	return engine.Of(server).Snap.Schema
}

// The fixture is the description of package before, as version 1 wrote it.
const fixture = "testdata/description-v1.bin"

func TestANewerBuildReadsAnOlderRecording(t *testing.T) {
	older, newer := compile(t, before.Schema()), compile(t, after.Schema())
	described, err := os.ReadFile(fixture)
	require.NoError(t, err)
	same, err := compat.New(older, described, compat.Recording)
	require.NoError(t, err)
	require.Nil(t, same)
	_, err = compat.New(newer, described, compat.Server)
	require.ErrorContains(t, err, "the server has not registered")
	adapter, err := compat.New(newer, described, compat.Recording)
	require.NoError(t, err)

	column := older.Column(reflect.TypeFor[before.Bag]())
	var encoded codec.Encoded
	_, err = column.Codec.Encode(&encoded, unsafe.Pointer(&before.Bag{Items: []before.Item{{Name: "rope"}}}), codec.MaxValueSize)
	require.NoError(t, err)
	adapted := adapter.Columns[column.Index]
	converted, err := adapted.Values.Append(nil, encoded.Bytes, codec.MaxValueSize)
	require.NoError(t, err)
	var bag after.Bag
	require.NoError(t, adapted.Own.Codec.Decode(unsafe.Pointer(&bag), converted, func(uint32) sightline.Entity { return sightline.Entity{} }))
	assert.Equal(t, after.Bag{Items: []after.Item{{Name: "rope", Aim: [4]float64{3: 1}}}}, bag)
	assert.Equal(t, []int{-1, 0}, adapter.Columns[older.Column(reflect.TypeFor[before.Purse]()).Index].Words)

	described[0]++
	_, err = compat.New(older, described, compat.Recording)
	assert.ErrorContains(t, err, "has version 2")
}

func FuzzDescription(f *testing.F) {
	own := compile(f, before.Schema())
	f.Add(compat.Describe(compile(f, after.Schema())), []byte{0, 0, 0, 0, 0, 1, 0, 1, 'a', 0, 0, 0, 0}, false)
	f.Add(compat.Describe(own), []byte{1, 'a'}, true)
	f.Fuzz(func(t *testing.T, described, value []byte, recording bool) {
		source := compat.Server
		if recording {
			source = compat.Recording
		}
		adapter, err := compat.New(own, described, source)
		if err != nil || adapter == nil {
			return
		}
		var conversions []*compat.Conversion
		for _, c := range adapter.Columns {
			conversions = append(conversions, c.Values)
		}
		for _, m := range slices.Concat(adapter.Events, adapter.Commands, adapter.Inputs) {
			conversions = append(conversions, m.Values)
		}
		const limit = 256
		for _, c := range conversions {
			converted, _ := c.Append(nil, value, limit)
			require.LessOrEqual(t, len(converted), max(limit, len(value)))
		}
	})
}
