package replay

import (
	"bytes"
	"encoding/binary"
	"encoding/json"
	"errors"
	"flag"
	"hash/crc32"
	"io"
	"math"
	"os"
	"slices"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sightline/sightline"
	"github.com/sightline/sightline/systems/audience"
)

var writeFixture = flag.String("write-fixture", "", "record testdata/NAME.replay, for a new version of the format")

// fixture returns a stored file, and what its first player's live client had at each tick.
func fixture(t testing.TB) (data []byte, seen map[uint64]sight) {
	data, err := os.ReadFile("testdata/format1.replay")
	require.NoError(t, err)
	text, err := os.ReadFile("testdata/format1.json")
	require.NoError(t, err)
	require.NoError(t, json.Unmarshal(text, &seen))
	return data, seen
}

func TestFormat1StillPlays(t *testing.T) {
	if name := "testdata/" + *writeFixture; *writeFixture != "" {
		m := newMatch(t, 1)
		require.NoError(t, os.WriteFile(name+".replay", m.recorded(24), 0o644))
		text, err := json.Marshal(m.seen[m.players[0]])
		require.NoError(t, errors.Join(err, os.WriteFile(name+".json", text, 0o644)))
	}
	data, seen := fixture(t)
	p, w := play(t, open(t, data), As(1))
	requirePlays(t, p, w, seen, 100)
	require.NoError(t, p.Seek(22))
	requirePlays(t, p, w, seen, 100)
	assert.Equal(t, uint64(24), p.Tick())
}

func TestAFilePlaysAfterAPatch(t *testing.T) {
	data, _ := fixture(t)
	before, _ := play(t, open(t, data), World())
	type (
		oldHeat = Heat
		oldSign = Sign
		oldBang = Bang
	)
	// The patch adds fields and a component, and drops several types.
	type (
		Heat struct {
			Smoke uint8
			Level int16
		}
		Sign struct {
			Author string
			Text   string
		}
		Bang  struct{ Loudness, N int32 }
		Armor struct{ Points uint8 }
	)
	schema := sightline.NewSchema(sightline.Precision(0.25))
	sightline.Replicate[Armor](schema)
	sightline.Replicate[Tag](schema)
	sightline.Replicate[Heat](schema)
	sightline.Replicate[Purse](schema, audience.Owner)
	sightline.ReplicateStored[Sign](schema)
	sightline.RegisterEvent[Bang](schema)
	after, err := open(t, data).Play(sightline.NewWorld(), schema, World())
	require.NoError(t, err)
	var want, got []any
	sightline.OnEvent(before.Client, func(b oldBang) { want = append(want, Bang{N: b.N}) })
	sightline.OnEvent(after.Client, func(b Bang) { got = append(got, b) })
	require.NoError(t, errors.Join(before.Seek(5), after.Seek(5)))
	for !before.AtEnd() {
		require.NoError(t, errors.Join(before.Update(), after.Update()))
	}
	for e, heat := range sightline.All[oldHeat](before.Client) {
		want = append(want, [...]any{*sightline.Get[Tag](before.Client, e), Heat{Level: heat.Level}})
	}
	for e, heat := range sightline.All[Heat](after.Client) {
		got = append(got, [...]any{*sightline.Get[Tag](after.Client, e), *heat})
	}
	for e := range sightline.All[Tag](before.Client) {
		if sign, has := sightline.StoreOf[oldSign](before.Client).Get(e); has {
			want = append(want, Sign{Text: sign.Text})
		}
	}
	for e := range sightline.All[Tag](after.Client) {
		if sign, has := sightline.StoreOf[Sign](after.Client).Get(e); has {
			got = append(got, sign)
		}
	}
	require.Greater(t, len(want), 15)
	assert.ElementsMatch(t, want, got)

	_, err = open(t, data).Play(sightline.NewWorld(), sightline.NewSchema(sightline.Precision(0.5)), World())
	assert.ErrorContains(t, err, "Position")
}

func TestAFileThatWasCutShortPlaysUpToTheCut(t *testing.T) {
	data, seen := fixture(t)
	var lasts []uint64
	for size := 0; size < len(data); size += 97 {
		// After a crash, a file may have its full length, with zeros for what was never stored.
		for _, cut := range [][]byte{data[:size], slices.Concat(data[:size], make([]byte, len(data)-size))} {
			file, err := OpenBytes(cut)
			if err != nil {
				require.Empty(t, lasts, "a longer file fails: %v", err)
				continue
			}
			require.False(t, file.Complete())
			if !slices.Contains(lasts, file.Last()) {
				lasts = append(lasts, file.Last())
				p, w := play(t, file, As(1))
				requirePlays(t, p, w, seen, 100)
				require.Equal(t, file.Last(), p.Tick())
			}
		}
	}
	assert.GreaterOrEqual(t, len(lasts), 11, "it loses at most half a second")
}

func TestBadFilesAreRefusedByName(t *testing.T) {
	data, _ := fixture(t)
	_, err := OpenBytes([]byte("a file of some other kind"))
	assert.ErrorContains(t, err, "not a replay")
	later := slices.Clone(data)
	later[firstBlock-1] = 2
	_, err = OpenBytes(later)
	assert.ErrorContains(t, err, "version 2 of the format")

	damaged := slices.Clone(data)
	ticks := slices.DeleteFunc(blocksOf(damaged), func(block []byte) bool { return block[0] != 'T' })
	ticks[2][headSize]++
	p, _ := play(t, open(t, damaged), World())
	for err = nil; err == nil && !p.AtEnd(); {
		err = p.Update()
	}
	assert.ErrorContains(t, err, "checksum is wrong")
	assert.ErrorContains(t, open(t, damaged).Export(io.Discard, As(1)), "checksum is wrong")
}

const firstBlock, headSize = len("Sightline replay\n") + 1, 21

// blocksOf returns parts of data, each with its head.
func blocksOf(data []byte) (blocks [][]byte) {
	for rest := data[min(firstBlock, len(data)):]; len(rest) >= headSize; {
		size := min(headSize+uint64(binary.LittleEndian.Uint32(rest[9:])), uint64(len(rest)))
		blocks, rest = append(blocks, rest[:size]), rest[size:]
	}
	return blocks
}

// FuzzPlay mends the checksums, so that what it changes reaches the parsers behind them.
func FuzzPlay(f *testing.F) {
	data, _ := fixture(f)
	f.Add(data)
	f.Add(export(f, open(f, data), As(1), 18))
	schema := newSchema()
	f.Fuzz(func(t *testing.T, data []byte) {
		data = slices.Clone(data)
		for _, block := range blocksOf(data) {
			binary.LittleEndian.PutUint32(block[13:], crc32.ChecksumIEEE(block[headSize:]))
			binary.LittleEndian.PutUint32(block[17:], crc32.ChecksumIEEE(block[:17]))
		}
		file, err := OpenBytes(data)
		if err != nil {
			return
		}
		for _, view := range []View{World(), As(1)} {
			var exported bytes.Buffer
			if file.Export(&exported, view) == nil {
				require.True(t, open(t, exported.Bytes()).Complete())
			}
			p, err := file.Play(sightline.NewWorld(), schema, view, sightline.OnFault(func(error) {}))
			for i := 0; i < 100 && err == nil && !p.AtEnd(); i++ {
				err = p.Update()
			}
			if err == nil && p.Seek(math.MaxUint64) == nil {
				_ = p.Update() // it may fail, but not panic
			}
		}
	})
}

type writerFunc func([]byte) (int, error)

func (f writerFunc) Write(data []byte) (int, error) { return f(data) }

func TestASlowOrFullDiskEndsTheRecordingButNotTheMatch(t *testing.T) {
	stuck := make(chan struct{})
	defer close(stuck)
	for cause, w := range map[string]writerFunc{
		"no space left": func([]byte) (int, error) { return 0, syscall.ENOSPC },
		"short write":   func([]byte) (int, error) { return 1, nil },
		"too slow":      func(data []byte) (int, error) { <-stuck; return len(data), nil },
	} {
		var faults []error
		server := newServer(t, sightline.OnFault(func(err error) { faults = append(faults, err) }))
		recorder, err := record(server, w, 2000)
		require.NoError(t, err)
		if cause != "too slow" {
			require.Error(t, recorder.Wait())
		}
		for range 200 {
			require.NoError(t, server.Tick())
		}
		require.Len(t, faults, 1)
		assert.ErrorContains(t, faults[0], cause)
		assert.ErrorContains(t, recorder.Close(), cause)
	}
}

func TestABroadcastAndAClipMayUseOtherGoroutines(t *testing.T) {
	m := newMatch(t, 1)
	history, err := Keep(m.server, time.Second)
	require.NoError(t, err)
	broadcast := newServer(t, history.Delayed(time.Second, World()))
	m.step(10)
	clip, err := history.Clip(m.players[0], time.Second)
	require.NoError(t, err)
	var others sync.WaitGroup
	others.Go(func() {
		for range 40 {
			assert.NoError(t, broadcast.Tick())
			_, err := clip.Bytes()
			assert.NoError(t, err)
		}
	})
	open(t, m.recorded(30))
	others.Wait()
}

func TestWrongArgumentsAreRefused(t *testing.T) {
	server := newServer(t)
	_, err := Record(server, nil)
	assert.ErrorContains(t, err, "writer is nil")
	_, err = Keep(server, 0)
	assert.ErrorContains(t, err, "above 0")
	history, err := Keep(server, 5*time.Second)
	require.NoError(t, err)
	player := server.AddPlayer()
	_, err = history.Clip(player, time.Second)
	assert.ErrorContains(t, err, "no tick")
	require.NoError(t, server.Tick())
	_, err = history.Clip(player+1, time.Second)
	assert.ErrorContains(t, err, "not in the game")
	_, err = history.Clip(player, time.Minute)
	assert.ErrorContains(t, err, "no longer than the 5s")
	for complaint, option := range map[string]sightline.ServerOption{
		"1m0s, but must be above 0, and no longer than the 5s": history.Delayed(time.Minute, World()),
		"0s, but must be above 0":                              history.Delayed(0, World()),
		"the view must":                                        history.Delayed(time.Second, View{}),
		"TickRate":                                             history.Delayed(time.Second, World()),
	} {
		_, err := sightline.NewServer(sightline.NewWorld(), newSchema(), option)
		assert.ErrorContains(t, err, complaint)
	}
}
