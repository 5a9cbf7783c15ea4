package recording

import (
	"cmp"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"slices"
)

// Tape is where a Cursor finds its blocks.
type Tape interface {
	// Key returns the last key frame that is not after a tick, or else the first.
	Key(tick uint64) (Block, error)
	// After returns the first block of ticks that ends after a tick, or io.EOF.
	After(tick uint64) (Block, error)
}

// File is a Tape that any number of goroutines may read.
type File struct {
	Header
	Players     []Player
	First, Last uint64
	// Complete is false if its end was cut off.
	Complete bool

	from        io.ReaderAt
	keys, ticks []entry
}

type entry struct {
	head
	offset int64 // of the block's bytes
}

// maxTick keeps sums of ticks from overflowing.
const maxTick = 1 << 62

var errDamaged = errors.New("its checksum is wrong")

// Open reads the head of each block, up to the first that is not all there.
func Open(from io.ReaderAt, size int64) (*File, error) {
	var start [len(magic) + 1]byte
	if size >= int64(len(start)) {
		if err := readAt(from, start[:], 0); err != nil {
			return nil, err
		}
	}
	if string(start[:len(magic)]) != magic {
		return nil, errors.New("it is not a replay")
	} else if version := start[len(magic)]; version != Version {
		return nil, fmt.Errorf("it has version %d of the format, and this build reads version %d", version, Version)
	}
	f := &File{from: from}
	entries, err := f.scan(int64(len(start)), size)
	if err != nil {
		return nil, err
	}
	for i, e := range entries {
		if (i == 0) != (e.kind == HeaderBlock) {
			return nil, errors.New("it must have one header, before all else")
		}
		if err := f.add(e); err != nil {
			return nil, err
		}
	}
	if len(f.keys) == 0 {
		return nil, errors.New("it ends before its first tick")
	}
	f.First = f.keys[0].tick
	return f, nil
}

// scan leaves out the last blocks if they are damaged, since a crash may leave a file longer than what was stored of it.
func (f *File) scan(offset, size int64) (entries []entry, err error) {
	var bytes [headSize]byte
	for offset+headSize <= size {
		if err := readAt(f.from, bytes[:], offset); err != nil {
			return nil, err
		}
		h, intact := parseHead(&bytes)
		e := entry{h, offset + headSize}
		offset = e.offset + int64(h.length)
		if !intact || offset > size {
			break
		}
		entries = append(entries, e)
	}
	for ; len(entries) > 0; entries = entries[:len(entries)-1] {
		if _, err := f.read(entries[len(entries)-1]); !errors.Is(err, errDamaged) {
			return entries, err
		}
	}
	return nil, nil
}

func (f *File) add(e entry) error {
	switch first := len(f.keys) == 0; {
	case e.kind == HeaderBlock:
		block, err := f.read(e)
		if err == nil {
			f.Header, err = parseHeader(block.Bytes)
		}
		return err
	case e.kind == PlayersBlock:
		block, err := f.read(e)
		if err == nil {
			f.Players, err = appendPlayers(f.Players, block.Bytes)
		}
		return err
	case e.kind == KeyBlock && e.tick > 0 && e.tick < maxTick && (first || e.tick == f.Last):
		f.keys, f.Last = append(f.keys, e), e.tick
	case e.kind == TicksBlock && e.tick > f.Last && e.tick < maxTick && !first:
		f.ticks, f.Last = append(f.ticks, e), e.tick
	case e.kind == EndBlock:
		f.Complete = true
	default:
		return fmt.Errorf("a block of kind %q and tick %d cannot follow tick %d", e.kind, e.tick, f.Last)
	}
	return nil
}

func readAt(from io.ReaderAt, bytes []byte, offset int64) error {
	_, err := io.ReadFull(io.NewSectionReader(from, offset, int64(len(bytes))), bytes)
	if errors.Is(err, io.EOF) { // to a Cursor, that would be the end of a whole recording
		return io.ErrUnexpectedEOF
	}
	return err
}

func (f *File) read(e entry) (Block, error) {
	block := Block{e.kind, e.tick, make([]byte, e.length)}
	err := readAt(f.from, block.Bytes, e.offset)
	if err == nil && crc32.ChecksumIEEE(block.Bytes) != e.checksum {
		err = errDamaged
	}
	if err != nil {
		return Block{}, fmt.Errorf("the block at byte %d: %w", e.offset-headSize, err)
	}
	return block, nil
}

// firstAfter returns the place of the first element that ends after a tick.
func firstAfter[E any](list []E, tick uint64, tickOf func(E) uint64) int {
	at, _ := slices.BinarySearchFunc(list, tick, func(e E, tick uint64) int { return cmp.Or(cmp.Compare(tickOf(e), tick), -1) })
	return at
}

func (e entry) lastTick() uint64 { return e.tick }

// Key implements Tape.
func (f *File) Key(tick uint64) (Block, error) {
	return f.read(f.keys[max(0, firstAfter(f.keys, tick, entry.lastTick)-1)])
}

// After implements Tape.
func (f *File) After(tick uint64) (Block, error) {
	if at := firstAfter(f.ticks, tick, entry.lastTick); at < len(f.ticks) {
		return f.read(f.ticks[at])
	}
	return Block{}, io.EOF
}
