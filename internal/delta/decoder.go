package delta

import (
	"errors"
	"math/bits"

	"github.com/sightline/sightline/internal/dense"
	"github.com/sightline/sightline/internal/wire"
)

// Column is a reader's copy of one component of all entities.
type Column struct {
	Layout *Layout
	Rows   dense.Rows
	// Changed gains the key of each row that a record changes. Its owner empties it.
	Changed []uint32
}

// Entity is what a reader must know of an entity to read its records.
type Entity struct {
	// Shape has the columns in which it has a row.
	Shape Shape
	// UpdatedAt is the last tick with a record or a state of it.
	UpdatedAt uint64
}

// Decoder applies records to rows.
type Decoder struct {
	Columns  []*Column // by rank
	Entities []Entity  // by key
	Tick     uint64
}

var errNoComponent = errors.New("a record is for an entity that has no component")

// ReadActive reads a record or a 0 for each key, in order. It returns the keys that had a record, in place of the list.
func (d *Decoder) ReadActive(r *wire.Reader, keys []uint32) []uint32 {
	return d.read(r, keys, 1, stepsKept(true))
}

// Read reads one record after its first bit. If steady, the components of the entity's last record are predicted to
// change as they did then.
func (d *Decoder) Read(r *wire.Reader, key uint32, steady bool) {
	d.read(r, []uint32{key}, 0, stepsKept(steady))
}

// read expects flagBits before each record: 1 or none.
func (d *Decoder) read(r *wire.Reader, keys []uint32, flagBits uint, kept uint64) []uint32 {
	count := 0
	for _, key := range keys {
		w := window{bits: r.Peek()}
		if uint(w.bits)&flagBits != flagBits {
			r.Skip(1)
			continue
		}
		w = w.skip(flagBits)
		keys[count] = key
		count++
		e := &d.Entities[key]
		for rank, later := -1, e.Shape[0]; ; {
			// Most components directly follow the last, among the first 64.
			if w.bits&1 != 0 && later != 0 && w.used <= mostUsed {
				rank, later, w = bits.TrailingZeros64(later), later&(later-1), w.skip(1)
			} else if e.Shape == (Shape{}) {
				r.Fail(errNoComponent)
				return nil
			} else {
				r.Skip(w.used)
				rank = ReadComponentHead(r, &e.Shape, rank)
				later, w = e.Shape[0]&^firstBits(rank+1), window{bits: r.Peek()}
			}
			c := d.Columns[rank]
			c.Changed = append(c.Changed, key)
			row := c.Rows.UncheckedRow(key)
			steady := kept & stepsKept(*row.At(0) == e.UpdatedAt)
			*row.At(0) = d.Tick
			w = c.Layout.apply(r, w, row, steady)
			if w.bits&1 == 0 {
				break
			}
			w = w.skip(1)
		}
		r.Skip(w.used + 1)
		e.UpdatedAt = d.Tick
	}
	return keys[:count]
}
