package mirror_test

import (
	"math/rand/v2"
	"runtime"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sightline/sightline"
	"github.com/sightline/sightline/internal/frame"
	"github.com/sightline/sightline/internal/session"
	"github.com/sightline/sightline/internal/stream"
	"github.com/sightline/sightline/internal/wire"
	"github.com/sightline/sightline/sightlinetest"
	"github.com/sightline/sightline/transport"
)

func TestTheLargestIDsTakeNoMoreRoomThanSmallOnes(t *testing.T) {
	const width, largest = frame.IDWidth(frame.MaxIDWidth), 1<<24 - 1
	var w wire.Writer
	w.Flag(true)
	(&session.Welcome{Player: 1, TickRate: 60}).Write(&w)
	w.Bits(0, 2) // no ack of commands, and no report on inputs
	width.Write(&w)
	for _, spawn := range []struct{ id, parent frame.NetID }{{largest, 0}, {largest - 1, largest}} {
		width.WriteNotice(&w, spawn.id, frame.Spawn)
		w.Flag(false) // it has all its pieces
		width.WriteLink(&w, frame.Link{Above: spawn.parent})
		w.Bits(0, 3) // no jump, no position and no owner
	}
	w.Bits(0, 5) // no more notices, updates or events
	serverEnd, clientEnd := transport.Pipe()
	_, err := new(stream.Sender).Send(serverEnd, 1, w.Bytes(), stream.MaxBytes, &stream.Scratch{})
	require.NoError(t, err)
	client, err := sightline.NewClient(sightline.NewWorld(), sightline.NewSchema(), clientEnd)
	require.NoError(t, err)
	var ids []uint32
	client.OnSpawned(func(e sightline.Entity) {
		client.DrawAt(e)
		ids = append(ids, client.NetID(e), client.NetID(client.Parent(e)))
	})

	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	require.NoError(t, client.Update())
	runtime.ReadMemStats(&after)
	assert.Equal(t, []uint32{largest, 0, largest - 1, largest}, ids)
	assert.Less(t, after.TotalAlloc-before.TotalAlloc, uint64(1<<20))
}

// The game is long enough that the client makes its list of mentions anew several times.
func TestReferencesFollowTheirTargetsInAndOutOfView(t *testing.T) {
	type aim struct {
		Number int
		At     [2]sightline.Entity
	}
	schema := sightline.NewSchema()
	sightline.Replicate[aim](schema)
	game, random := sightlinetest.New(t, schema), rand.New(rand.NewPCG(1, 1))
	client, entities := game.Join(transport.Faults{}), make([]sightline.Entity, 60)
	for i := range entities {
		entities[i] = game.Spawn(func(e sightline.Entity) { sightline.Set(game, e, aim{Number: i}) })
	}
	anyone := func() sightline.Entity { return entities[random.IntN(len(entities))] }
	for range 500 {
		sightline.Get[aim](game, anyone()).At = [2]sightline.Entity{anyone(), anyone()}
		game.HideFrom(client.ID, anyone())
		game.ShowTo(client.ID, anyone())
		game.Step(1)
		held := make([]sightline.Entity, len(entities))
		for e, value := range sightline.All[aim](client) {
			held[value.Number] = e
		}
		for _, value := range sightline.All[aim](client) {
			var want [2]sightline.Entity
			for i, target := range sightline.Get[aim](game, entities[value.Number]).At {
				if !target.IsZero() {
					want[i] = held[slices.Index(entities, target)]
				}
			}
			require.True(t, want == value.At, "tick %d, entity %d", game.Now(), value.Number)
		}
	}
}
