package modeltest

import (
	"fmt"
	"os"
	"runtime/debug"
	"strconv"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/sightline/sightline"
	"github.com/sightline/sightline/internal/parallel"
)

var (
	tiny  = size{name: "tiny", entities: 10, players: 3, side: 40, ops: 4, ticks: 200, largest: 4000, fields: 3, roomy: true}
	small = size{name: "small", entities: 60, players: 4, side: 80, ops: 10, ticks: 120, largest: 900_000, fields: 8}
	// steady has few operations, so that most entities do nothing but keep their course.
	steady = size{name: "steady", entities: 90, players: 3, side: 40, ops: 2, ticks: 100, largest: 4000, fields: 5}
	large  = size{name: "large", entities: 900, players: 4, side: 200, ops: 40, ticks: 60, largest: 100_000, fields: 4}
	// crowded has enough work in a tick for the server to share it among threads.
	crowded = size{name: "crowded", entities: 3600, players: 80, side: 100, ops: 40, ticks: 10, largest: 4000, fields: 2, blind: true}
)

func (s size) lasting(ticks int) size {
	s.ticks = ticks
	return s
}

func setting(t *testing.T, name string, usual int) int {
	text := os.Getenv(name)
	if text == "" {
		return usual
	}
	number, err := strconv.Atoi(text)
	require.NoError(t, err, name)
	return number
}

func eachSeed(t *testing.T, shape size, seeds int, test func(t *testing.T, shape size, seed uint64)) {
	first := setting(t, "SIGHTLINE_FIRST_SEED", 1)
	for i := range setting(t, "SIGHTLINE_SEEDS", seeds) {
		t.Run(fmt.Sprintf("%s/%d", shape.name, first+i), func(t *testing.T) { test(t, shape, uint64(first+i)) })
	}
}

func TestClientsAgreeWithTheModel(t *testing.T) {
	play := func(t *testing.T, shape size, seed uint64) { newGame(t, shape, seed).play() }
	eachSeed(t, tiny.lasting(160), 12, play)
	eachSeed(t, small, 4, play)
	eachSeed(t, steady, 8, play)
	eachSeed(t, large, 1, play)
}

func TestValuesOutlastTheGarbageCollector(t *testing.T) {
	defer debug.SetGCPercent(debug.SetGCPercent(1))
	eachSeed(t, small.lasting(40), 1, func(t *testing.T, shape size, seed uint64) { newGame(t, shape, seed).play() })
}

func requireSamePackets(t *testing.T, a, b *client) {
	require.True(t, len(a.packets) > 0 || a.id > 1, "the first player was sent nothing")
	comparePackets(t, a, b)
}

func comparePackets(t *testing.T, a, b *client) {
	for i := range min(len(a.packets), len(b.packets)) {
		if a.packets[i] != b.packets[i] {
			require.Equal(t, a.packets[i], b.packets[i], "packet %d to player %d", i, a.id)
		}
	}
	require.Len(t, b.packets, len(a.packets))
}

func TestHiddenThingsChangeNoByte(t *testing.T) {
	compare := func(t *testing.T, shape size, seed uint64) {
		plain, secretive := newGame(t, shape, seed), newGame(t, shape, seed)
		want := plain.playRecorded()
		secretive.keepSecrets()
		secretive.pauses = plain.pauses
		got := secretive.playRecorded()
		requireSamePackets(t, plain.clients[0], secretive.clients[0])
		require.Equal(t, want, got)
	}
	eachSeed(t, tiny.lasting(80), 8, compare)
	eachSeed(t, steady.lasting(60), 3, compare)
	eachSeed(t, small.lasting(60), 2, compare)
	eachSeed(t, large.lasting(30), 1, compare)
}

func TestThreadsChangeNoByte(t *testing.T) {
	eachSeed(t, crowded, 1, func(t *testing.T, shape size, seed uint64) {
		one, eight := newGame(t, shape, seed, sightline.Threads(1)), newGame(t, shape, seed, sightline.Threads(8))
		one.play()
		eight.play()
		require.Greater(t, eight.server.Stats().Pairs, 2*parallel.WorthSharing, "with fewer, no work is shared")
		served := 0
		for i, client := range one.clients {
			comparePackets(t, client, eight.clients[i])
			served += min(len(client.packets), 1)
		}
		require.Greater(t, served, shape.players/2, "in so short a game a few handshakes may be lost, but not most")
	})
}
