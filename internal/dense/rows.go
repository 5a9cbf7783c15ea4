package dense

// Rows gives some keys a row of Width words each, packed together.
type Rows struct {
	Width int
	start []uint32 // by key: 1 + where its row begins
	words []uint64
	free  []uint32
}

// Has reports whether key has a row.
func (r *Rows) Has(key uint32) bool { return At(r.start, key) != 0 }

// Row returns the row of a key that has one. It is valid until the next Add.
func (r *Rows) Row(key uint32) []uint64 {
	at := int(r.start[key]) - 1
	return r.words[at : at+r.Width]
}

// Add gives a row of zeros to a key that has none.
func (r *Rows) Add(key uint32) []uint64 {
	start := Reach(&r.start, key)
	if len(r.free) > 0 {
		*start = Pop(&r.free)
		clear(r.Row(key))
	} else {
		*start = uint32(len(r.words)) + 1
		extend(&r.words, len(r.words)+r.Width)
	}
	return r.Row(key)
}

// Remove reports whether key had a row.
func (r *Rows) Remove(key uint32) bool {
	if !r.Has(key) {
		return false
	}
	r.free, r.start[key] = append(r.free, r.start[key]), 0
	return true
}
