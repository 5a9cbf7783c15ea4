package wire

import (
	"bytes"
	"encoding/binary"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestReaderReadsWhatWriterWrote(t *testing.T) {
	var w Writer
	var r Reader
	var reads []func()
	random := rand.New(rand.NewPCG(1, 1))
	for range 5000 {
		width := random.UintN(65)
		value := random.Uint64() >> (64 - width)
		switch short := min(width, MaxPut); random.IntN(6) {
		case 0:
			w.Bits(value, width)
			reads = append(reads, func() { require.Equal(t, value, r.Bits(width)) })
		case 1:
			w.Uint(value)
			reads = append(reads, func() { require.Equal(t, value, r.Uint()) })
		case 2:
			w.Rice(uint32(value%4096), width%8)
			reads = append(reads, func() { require.Equal(t, value%4096, r.Rice(width%8)) })
		case 3:
			blob := bytes.Repeat([]byte{byte(value), 7}, int(width))
			w.Blob(blob)
			reads = append(reads, func() { require.Equal(t, blob, r.AppendBlob([]byte{})) })
		case 4:
			w.Raw(binary.LittleEndian.AppendUint64(nil, value), int(short))
			reads = append(reads, func() { require.Equal(t, value&(1<<short-1), r.Bits(short)) })
		default:
			length := w.Len()
			w.Bits(value, width)
			w.Rewind(length)
		}
	}
	r.Reset(w.Bytes())
	for _, read := range reads {
		read()
	}
	require.NoError(t, r.Finish())
	r.Bits(8)
	assert.ErrorIs(t, r.Err(), ErrTruncated)
}

func TestNearestCrossesWraparound(t *testing.T) {
	for _, want := range []uint64{0, 1<<16 - 1, 1 << 16, 1<<32 + 5, 1<<64 - 1} {
		for _, off := range []int64{-1<<15 + 1, -1, 0, 1, 1<<15 - 1} {
			assert.Equal(t, want, Nearest(want+uint64(off), want&0xffff, 16))
		}
	}
}

func TestAssemblyTakesPartsInAnyOrder(t *testing.T) {
	message := bytes.Repeat([]byte("abcdefg"), 400)
	var assembly Assembly
	header := Header{Kind: Frame, Tick: 70_000, Parts: PartsFor(len(message))}
	assembly.Start(header)
	for i, part := range []int{2, 0, 2, 1} {
		header.Part = part
		parsed, payload, err := ParsePacket(header.AppendPacket(nil, message), 69_000)
		require.NoError(t, err)
		require.Equal(t, header, parsed)
		whole, err := assembly.Add(parsed, payload)
		require.NoError(t, err)
		require.Equal(t, i == 3, whole)
	}
	assert.Equal(t, message, assembly.AppendMessage(nil))
}

func TestAPatchCannotBlowAValueUp(t *testing.T) {
	base := []byte("a stretch of bytes that is worth a copy")
	target := bytes.Repeat(base, 20)
	patched, err := ApplyPatch(base, AppendPatch(nil, base, target), len(target))
	require.NoError(t, err)
	assert.Equal(t, target, patched)

	length := byte(len(base))
	_, err = ApplyPatch(base, []byte{0, length, 0, 0, length, 2*length - 1, 0}, len(target)) // two copies of all of it
	assert.ErrorIs(t, err, errBadPatch)
}

// FuzzPacket takes the padding as a count. Given a full packet, the fuzzer spends its time in trying to shorten it.
func FuzzPacket(f *testing.F) {
	f.Add(Header{Kind: Reply, Tick: 9, Long: true, Parts: 1}.AppendPacket(nil, []byte("ack")), uint16(0))
	f.Add(Header{Kind: Frame, Tick: 9, Parts: 2}.AppendPacket(nil, nil), uint16(PartSize))
	f.Fuzz(func(t *testing.T, start []byte, padding uint16) {
		packet := slices.Concat(start[:min(len(start), 2*MaxHeader)], make([]byte, padding%(2*PartSize)))
		if header, payload, err := ParsePacket(packet, 0); err == nil {
			message := append(make([]byte, header.Part*PartSize), payload...)
			again, same, err := ParsePacket(header.AppendPacket(nil, message), 0)
			require.NoError(t, err)
			require.Equal(t, header, again)
			require.Equal(t, payload, same)
		}
	})
}
