package replica

import "slices"

// A Purpose is what a Set is for. An entry is in at most one set of each, and keeps its place there, so that no
// operation hashes, and a visit follows about the order of memory.
type Purpose uint8

// The first are a worker's.
const (
	InRegion Purpose = iota
	Straying
	Naming
	unlogged
	withPolicy
	withSight
	held
	orphaned
	concealed
	spoiled
	unfit
	purposes
)

// Set is some entries.
type Set struct {
	Purpose Purpose
	entries []*Entry
}

// Len counts them.
func (s *Set) Len() int { return len(s.entries) }

// List returns the set's own list, which is valid until it changes.
func (s *Set) List() []*Entry { return s.entries }

// Has reports whether an entry is in the set.
func (s *Set) Has(e *Entry) bool {
	if len(s.entries) == 0 {
		return false
	}
	at := int(e.places[s.Purpose])
	return at < len(s.entries) && s.entries[at] == e
}

// Keep adds an entry if wanted, and removes it if not.
func (s *Set) Keep(e *Entry, wanted bool) {
	switch has := s.Has(e); {
	case wanted && !has:
		e.places[s.Purpose], s.entries = uint32(len(s.entries)), append(s.entries, e)
	case has && !wanted:
		at, last := e.places[s.Purpose], len(s.entries)-1
		s.entries[at], s.entries[last].places[s.Purpose] = s.entries[last], at
		s.entries = slices.Delete(s.entries, last, last+1)
	}
}

// Add puts an entry in the set.
func (s *Set) Add(e *Entry) { s.Keep(e, true) }

// Remove takes an entry out, if it is there.
func (s *Set) Remove(e *Entry) { s.Keep(e, false) }

// Clear empties the set.
func (s *Set) Clear() { s.entries = slices.Delete(s.entries, 0, len(s.entries)) }

// All visits the entries, newest first. The loop may change the set: it misses none that stays, though it may visit one twice.
func (s *Set) All(yield func(*Entry) bool) {
	for at := len(s.entries) - 1; at >= 0 && yield(s.entries[at]); {
		at = min(at, len(s.entries)) - 1
	}
}
