package dense

import "slices"

// Rows gives some keys a row of Width words each. Narrow rows lie in pages of 64 neighbouring keys, so that finding one
// reads only a table small enough to stay in the cache. A wide row is a page by itself.
type Rows struct {
	Width     int
	pageShift uint32
	has       Bits
	start     []uint32 // by page: where it begins
	words     []uint64
	free      []uint32
}

const widestPaged, registerWords = 32, 4

// Has reports whether key has a row.
func (r *Rows) Has(key uint32) bool { return r.has.Has(key) }

// Page has a bit for each of 64 keys, which is set if it has a row.
func (r *Rows) Page(page int) uint64 { return At(r.has, uint32(page)) }

// Row returns the row of a key that has one. It is valid until the next Add.
func (r *Rows) Row(key uint32) []uint64 {
	page := key >> (r.pageShift & 31)
	at := int(r.start[page]) + int(key-page<<(r.pageShift&31))*r.Width
	return r.words[at : at+r.Width : at+r.Width]
}

// UncheckedRow is Row for a loop that runs for every entity.
func (r *Rows) UncheckedRow(key uint32) Unchecked[uint64] {
	shift := r.pageShift & 31
	return Uncheck(r.words).From(r.start[key>>shift] + key&(1<<shift-1)*uint32(r.Width))
}

// Locate fills starts with where each key's row begins in words. Each must have one.
// A register's worth past the end of words may be read.
func (r *Rows) Locate(keys, starts []uint32) (words []uint64) {
	pages, width := Uncheck(r.start), uint32(r.Width)
	starts = starts[:len(keys)]
	if r.pageShift == 0 {
		for i, key := range keys {
			starts[i] = *pages.At(key)
		}
		return r.words
	}
	for i, key := range keys {
		starts[i] = *pages.At(key / 64) + key%64*width
	}
	return r.words
}

func (r *Rows) pageInUse(key uint32) bool {
	return r.pageShift != 0 && At(r.has, key/64) != 0 || r.Has(key)
}

// Add gives a row of zeros to a key that has none.
func (r *Rows) Add(key uint32) []uint64 {
	if r.Width <= widestPaged {
		r.pageShift = 6
	}
	switch start := Reach(&r.start, key>>r.pageShift); {
	case r.pageInUse(key):
	case len(r.free) > 0:
		*start = Pop(&r.free)
	default:
		*start = uint32(len(r.words))
		extend(&r.words, len(r.words)+r.Width<<r.pageShift)
		r.words = slices.Grow(r.words, registerWords)
	}
	r.has.Add(key)
	clear(r.Row(key))
	return r.Row(key)
}

// Remove reports whether key had a row.
func (r *Rows) Remove(key uint32) bool {
	if !r.Has(key) {
		return false
	}
	r.has.Remove(key)
	if !r.pageInUse(key) {
		r.free = append(r.free, r.start[key>>r.pageShift])
	}
	return true
}
