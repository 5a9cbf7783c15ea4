// Package recording is the format of replays, with each writer beside its reader. docs/replays.md shows how the parts
// fit together.
//
// A recording has the snapshot's changes in each tick, with the very records that frames are made of, and the answers
// that the commit gave for each player. So it holds no rule of visibility, and needs none to be played.
package recording

import (
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"io"

	"github.com/sightline/sightline/ecs"
	"github.com/sightline/sightline/internal/session"
	"github.com/sightline/sightline/internal/wire"
)

// A file starts with magic, and then a byte that is its Version.
const (
	magic = "Sightline replay\n"
	// Version is that of the format.
	Version = 1
)

// Kind is what a block holds.
type Kind byte

// The kinds.
const (
	// HeaderBlock is the first.
	HeaderBlock Kind = 'H'
	// KeyBlock begins a key frame, at the tick with which the block before it ended.
	KeyBlock Kind = 'K'
	// TicksBlock is the changes in some ticks.
	TicksBlock Kind = 'T'
	// PlayersBlock names those who have joined.
	PlayersBlock Kind = 'P'
	// EndBlock says that nothing was cut off.
	EndBlock Kind = 'E'
)

// MaxBlock is the most bytes in a block.
const MaxBlock = 1 << 27

// A Block is the unit in which a recording is written, checked and read.
type Block struct {
	Kind Kind
	// Tick is the last that it has.
	Tick  uint64
	Bytes []byte
}

// A head comes before a block's bytes: its kind, tick, length and checksum, and then a checksum of those.
const headSize = 1 + 8 + 4 + 4 + 4

type head struct {
	kind             Kind
	tick             uint64
	length, checksum uint32
}

// Write appends the block to a file. The header's comes with the file's first bytes.
func (b Block) Write(w io.Writer) error {
	var bytes []byte
	if b.Kind == HeaderBlock {
		bytes = append([]byte(magic), Version)
	}
	start, order := len(bytes), binary.LittleEndian
	bytes = order.AppendUint64(append(bytes, byte(b.Kind)), b.Tick)
	bytes = order.AppendUint32(order.AppendUint32(bytes, uint32(len(b.Bytes))), crc32.ChecksumIEEE(b.Bytes))
	bytes = order.AppendUint32(bytes, crc32.ChecksumIEEE(bytes[start:]))
	for _, part := range [...][]byte{bytes, b.Bytes} {
		if written, err := w.Write(part); err != nil {
			return err
		} else if written < len(part) {
			return io.ErrShortWrite
		}
	}
	return nil
}

func parseHead(bytes *[headSize]byte) (h head, intact bool) {
	order := binary.LittleEndian
	h = head{Kind(bytes[0]), order.Uint64(bytes[1:]), order.Uint32(bytes[9:]), order.Uint32(bytes[13:])}
	return h, crc32.ChecksumIEEE(bytes[:headSize-4]) == order.Uint32(bytes[headSize-4:]) && h.length <= MaxBlock
}

// Header is what holds for a whole recording.
type Header struct {
	TickRate int
	// Only is 0 for a match. For an export it is whose view that is, and they were granted all that it holds.
	Only ecs.PlayerID
	// Schema is the description that package compat makes.
	Schema []byte
}

// Block encodes it.
func (h Header) Block() Block {
	var w wire.Writer
	w.Uint(uint64(h.TickRate))
	w.Bits(uint64(h.Only), 32)
	w.Blob(h.Schema)
	return Block{Kind: HeaderBlock, Bytes: w.Bytes()}
}

func parseHeader(bytes []byte) (Header, error) {
	var r wire.Reader
	r.Reset(bytes)
	h := Header{r.Below(session.MaxTickRate+1, "the tick rate"), ecs.PlayerID(r.Bits(32)), r.AppendBlob(nil)}
	if h.TickRate == 0 {
		r.Fail(errors.New("the tick rate is 0"))
	}
	if err := r.Finish(); err != nil {
		return h, fmt.Errorf("its header: %w", err)
	}
	return h, nil
}

// Player is one who was in the game at some tick of a recording.
type Player struct {
	ID       ecs.PlayerID
	Identity string
	// Joined is the first such tick.
	Joined uint64
}

func (p Player) write(w *wire.Writer) {
	w.Flag(true)
	w.Bits(uint64(p.ID), 32)
	w.Blob([]byte(p.Identity))
	w.Uint(p.Joined)
}

func appendPlayers(players []Player, bytes []byte) ([]Player, error) {
	var r wire.Reader
	r.Reset(bytes)
	for r.Flag() {
		players = append(players, Player{ecs.PlayerID(r.Bits(32)), string(r.AppendBlob(nil)), r.Uint()})
	}
	return players, r.Finish()
}
