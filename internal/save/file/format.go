// Package file is the stored format of a save, and writes one to disk. Its types are that format, field by field, so any
// change needs a new version. docs/live-games.md describes it.
package file

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"iter"

	"github.com/sightline/sightline/internal/codec"
	"github.com/sightline/sightline/internal/codec/stored"
	"github.com/sightline/sightline/spatial"
)

const (
	magic   = "SIGHTSAV"
	version = 1
	// The header is the magic, the version and the length of the whole. The checksum comes last.
	headerSize   = len(magic) + 2 + 8
	checksumSize = 4

	// MaxTables is the most combinations of components in a save. Each costs the world that loads it some kilobytes.
	MaxTables = 1 << 14
	// maxTick leaves a clock room to count on.
	maxTick = 1 << 48
)

// ErrCorrupt is wrapped by the error for bytes that are not a whole save.
var ErrCorrupt = errors.New("the save is damaged")

// Contents are all that a save holds. An entity is an id that means something only within it, and 0 is none.
type Contents struct {
	// Catalog describes only the types that have values, and names the others.
	Catalog stored.Catalog
	// Tick is 0 unless the save is of a whole world.
	Tick uint64
	// LastLayer is at least the highest layer of an instance that the save uses.
	LastLayer uint32
	// Instances are the fresh layers that values and walls name. Issuer is whose numbers those are, or 0 if there are none.
	Instances []Instance
	Issuer    uint64
	// Chosen are the entities that the game named, unless the save is of a whole world.
	Chosen []uint64
	// Players and Prefabs say what the ids in values stand for.
	Players, Prefabs []Name
	Walls            []Wall
	Tables           []Table
	Stores           []Store
}

// Name is a player's identity, or a prefab's name.
type Name struct {
	ID   uint32
	Text string
}

// An Instance is a fresh layer, by its number in the save.
type Instance struct {
	Layer  uint32
	Origin Origin
}

// An Origin is who first gave a fresh layer out, and as which number. It stays the same through any number of loads.
type Origin struct {
	Issuer uint64
	Layer  uint32
}

// Wall has its id, since a game's values may hold that.
type Wall struct {
	ID                     uint64
	Layer                  uint32
	FromX, FromY, ToX, ToY float64
	Bottom, Top            float64
}

// NewWall is the stored form of a wall.
func NewWall(id spatial.WallID, w spatial.Wall) Wall {
	return Wall{uint64(id), uint32(w.Layer), w.From.X, w.From.Y, w.To.X, w.To.Y, w.Bottom, w.Top}
}

// Wall undoes NewWall.
func (w Wall) Wall() spatial.Wall {
	return spatial.Wall{
		From: spatial.Point{X: w.FromX, Y: w.FromY}, To: spatial.Point{X: w.ToX, Y: w.ToY},
		Layer: spatial.Layer(w.Layer), Bottom: w.Bottom, Top: w.Top,
	}
}

// A Table is the entities that have the same components. Each entity is in one.
type Table struct {
	Replicated bool
	Entities   []uint64
	Columns    []Column
}

// A Store is the stored values of one type.
type Store struct {
	Entities []uint64
	Column   Column
}

// A Column has a value for each of some entities.
type Column struct {
	// Type is a place in the catalog.
	Type uint32
	// Width is the bytes in each value. If it is 0, each comes after its length.
	Width uint32
	Data  []byte
}

// Add appends a value to a column without a Width.
func (c *Column) Add(value []byte) { c.Data = codec.AppendBlob(c.Data, value) }

// Values visits the values and their rows.
func (c *Column) Values() iter.Seq2[int, []byte] {
	return func(yield func(int, []byte) bool) {
		r := codec.Reader{Rest: c.Data}
		for row := 0; len(r.Rest) > 0; row++ {
			size := uint64(c.Width)
			if size == 0 {
				size = r.Uvarint()
			}
			value := r.Take(size)
			if r.Err != nil || !yield(row, value) {
				return
			}
		}
	}
}

func (c *Column) count() (count int) {
	if c.Width > 0 {
		return int(uint64(len(c.Data)) / uint64(c.Width))
	}
	for range c.Values() {
		count++
	}
	return count
}

// Marshal encodes a save.
func Marshal(c *Contents) []byte {
	data := make([]byte, headerSize, c.sizeHint())
	copy(data, magic)
	data = codec.Marshal(data, c, nil)
	binary.LittleEndian.PutUint16(data[len(magic):], version)
	binary.LittleEndian.PutUint64(data[len(magic)+2:], uint64(len(data)+checksumSize))
	return binary.LittleEndian.AppendUint32(data, crc32.ChecksumIEEE(data))
}

// Count is that of the entities.
func (c *Contents) Count() (count int) {
	for _, table := range c.Tables {
		count += len(table.Entities)
	}
	return count
}

func (c *Contents) sizeHint() int {
	size := 1 << 12
	for _, table := range c.Tables {
		size += 8 * len(table.Entities)
		for _, column := range table.Columns {
			size += len(column.Data)
		}
	}
	for _, store := range c.Stores {
		size += 8*len(store.Entities) + len(store.Column.Data)
	}
	return size + size/16
}

// Corrupt returns an error that wraps ErrCorrupt.
func Corrupt(format string, args ...any) error {
	return fmt.Errorf("%w: %w", ErrCorrupt, fmt.Errorf(format, args...))
}

// Unmarshal checks a save's frame, and that each column has a type and a value for each of its entities.
func Unmarshal(data []byte) (*Contents, error) {
	if !bytes.HasPrefix([]byte(magic), data[:min(len(data), len(magic))]) {
		return nil, Corrupt("it does not start as a save does")
	}
	if len(data) < headerSize+checksumSize {
		return nil, Corrupt("it is cut short, at %d bytes", len(data))
	}
	found, length := binary.LittleEndian.Uint16(data[len(magic):]), binary.LittleEndian.Uint64(data[len(magic)+2:])
	end := len(data) - checksumSize
	switch {
	case found > version:
		return nil, fmt.Errorf("%w: the save has version %d of the format, and this release reads up to %d", stored.ErrTooNew, found, version)
	case length > uint64(len(data)):
		return nil, Corrupt("it is cut short, at %d bytes of %d", len(data), length)
	case length < uint64(len(data)):
		return nil, Corrupt("it has %d bytes, and should have %d", len(data), length)
	case found == 0 || crc32.ChecksumIEEE(data[:end]) != binary.LittleEndian.Uint32(data[end:]):
		return nil, Corrupt("its checksum does not match")
	}
	c, err := codec.Unmarshal[Contents](data[headerSize:end], nil)
	if err == nil {
		err = c.check()
	}
	if err != nil {
		return nil, Corrupt("%w", err)
	}
	return &c, nil
}

// CheckLimits refuses contents that would not be read again.
func (c *Contents) CheckLimits() error {
	switch {
	case len(c.Catalog) > stored.MaxTypes:
		return fmt.Errorf("it has %d types, past the limit of %d", len(c.Catalog), stored.MaxTypes)
	case len(c.Tables) > MaxTables:
		return fmt.Errorf("it has %d combinations of components, past the limit of %d", len(c.Tables), MaxTables)
	case c.Tick > maxTick:
		return fmt.Errorf("its tick, %d, is past the limit of 2^48", c.Tick)
	}
	return nil
}

func (c *Contents) check() error {
	whole := true
	checkColumn := func(column *Column, entities []uint64) {
		count := column.count()
		whole = whole && count > 0 && count == len(entities) && uint64(column.Type) < uint64(len(c.Catalog))
	}
	for _, table := range c.Tables {
		for i := range table.Columns {
			checkColumn(&table.Columns[i], table.Entities)
		}
	}
	for _, store := range c.Stores {
		checkColumn(&store.Column, store.Entities)
	}
	if !whole {
		return errors.New("a column lacks its type, or a value for each entity")
	}
	return c.CheckLimits()
}
