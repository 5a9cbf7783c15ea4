package replays

import (
	"bytes"
	"encoding/binary"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sightline/sightline"
	"github.com/sightline/sightline/internal/bindings/flat"
	"github.com/sightline/sightline/internal/codec"
	"github.com/sightline/sightline/replay"
)

func TestTheFlatInterfacePlaysARecording(t *testing.T) {
	schema := sightline.NewSchema()
	server, err := sightline.NewServer(sightline.NewWorld(), schema)
	require.NoError(t, err)
	player := server.AddPlayer()
	server.Spawn(nil)
	server.HideFrom(player, server.Spawn(nil))
	var file bytes.Buffer
	recorder, err := replay.Record(server, &file)
	require.NoError(t, err)
	for range 50 {
		require.NoError(t, server.Tick())
	}
	require.NoError(t, recorder.Close())

	library := flat.NewLibrary(schema, nil, nil)
	options := codec.Marshal(nil, &flat.Options{Manifest: library.Game.Manifest(), Replay: file.Bytes()}, nil)
	handle, ok := library.Open(func(flat.Signal, uint32, uint64, []byte) {}, options, nil)
	require.True(t, ok, "%s", handle)
	clear(options) // the caller owns its buffers
	try := func(op flat.Op, number float64) ([]byte, bool) {
		return library.Call(binary.LittleEndian.Uint32(handle), flat.Request{Op: op, Type: flat.NoType, Data: codec.Marshal(nil, &number, nil)}, nil)
	}
	call := func(op flat.Op, number float64) []byte {
		reply, ok := try(op, number)
		require.True(t, ok, "%s", reply)
		return reply
	}
	call(flat.OpUpdate, 0)
	assert.Len(t, call(flat.OpEntities, 0), 2*8)
	call(flat.OpSetView, float64(player))
	call(flat.OpSeek, 20)
	call(flat.OpSetSpeed, 3)
	call(flat.OpUpdate, 0)
	call(flat.OpUpdate, 0)
	assert.Len(t, call(flat.OpEntities, 0), 8)
	status, err := codec.Unmarshal[flat.ReplayStatus](call(flat.OpReplayStatus, 0), nil)
	require.NoError(t, err)
	assert.Equal(t, flat.ReplayStatus{First: 1, Last: 50, Tick: 23, Players: []uint32{1}}, status)
	for _, op := range []flat.Op{flat.OpSeek, flat.OpSetSpeed, flat.OpSetView} {
		_, ok := try(op, -1)
		assert.False(t, ok, op)
	}
}
