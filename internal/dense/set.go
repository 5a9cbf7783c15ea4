package dense

// Set lists its keys and tests for one in constant time. Its memory follows the largest key.
type Set struct {
	keys  []uint32
	place []uint32 // by key: 1 + its index in keys
}

// Len counts the keys.
func (s *Set) Len() int { return len(s.keys) }

// Keys returns the set's own list, in the order of adding unless something was removed.
func (s *Set) Keys() []uint32 { return s.keys }

// Has reports whether key is in the set.
func (s *Set) Has(key uint32) bool { return At(s.place, key) != 0 }

// Add reports whether key is new.
func (s *Set) Add(key uint32) bool {
	place := Reach(&s.place, key)
	if *place != 0 {
		return false
	}
	s.keys = append(s.keys, key)
	*place = uint32(len(s.keys))
	return true
}

// Keep adds key if wanted, and removes it if not.
func (s *Set) Keep(key uint32, wanted bool) {
	if wanted {
		s.Add(key)
	} else if s.Has(key) {
		at := s.place[key]
		last := Pop(&s.keys)
		if last != key {
			s.keys[at-1], s.place[last] = last, at
		}
		s.place[key] = 0
	}
}

// Clear costs by the keys held.
func (s *Set) Clear() {
	for _, key := range s.keys {
		s.place[key] = 0
	}
	s.keys = Empty(s.keys)
}
