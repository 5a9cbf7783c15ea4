package snapshot

// Window adds up the history since a baseline. Each thread has its own, and widens it from baseline to older baseline,
// so that it stays in the cache. The zero value is ready for use.
type Window struct {
	sum        Stirred
	tick, base uint64
}

// Since returns what changed after base, or nil if that is older than the history. It is valid until the next call.
func (w *Window) Since(s *Snapshot, base uint64) *Stirred {
	switch age := s.Tick - base; {
	case age > HistoryTicks:
		return nil
	case age == 1:
		return s.Recent(s.Tick)
	case w.tick != s.Tick || w.base < base:
		w.sum.restart(len(s.Recent(s.Tick).Placed))
		w.tick, w.base = s.Tick, s.Tick
	}
	if w.base > base {
		for ; w.base > base; w.base-- {
			w.sum.add(s.Recent(w.base))
		}
		w.sum.sumUp()
	}
	return &w.sum
}

func (s *Stirred) add(other *Stirred) {
	if other.Count == 0 {
		return
	}
	for page, placed := range other.Placed {
		if s.Rest[page] |= other.Rest[page]; placed != 0 {
			sums, more := s.travelsOf(page), other.travelsOf(page)
			for i := range sums {
				sums[i] = addTravels(sums[i], more[i])
			}
			s.Placed[page] |= placed
		}
	}
}
