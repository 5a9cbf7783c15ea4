package spatial

import (
	"iter"

	"github.com/sightline/sightline/internal/dense"
)

// View is what some eyes see between them, kept from step to step so that a Scan can tell what came and went.
// The zero value sees nothing. A view must be updated in every step in which its index changed.
type View struct {
	masks []blockMask
	seen  dense.Table[struct{}]
}

type blockMask struct {
	number uint32
	mask   uint64
}

// Has reports whether the view held id at its last update.
func (v *View) Has(id uint32) bool { return v.seen.Find(id) != nil }

// Len counts the items in view.
func (v *View) Len() int { return v.seen.Len() }

// All visits the items in view, in no useful order.
func (v *View) All() iter.Seq[uint32] {
	return func(yield func(uint32) bool) {
		for id := range v.seen.All() {
			if !yield(id) {
				return
			}
		}
	}
}

// Scan updates views: call Look for each eye of a view, then Update. Each goroutine needs its own.
// The zero value is ready for use.
type Scan struct {
	masks        []maskPair // by block number
	touched      []uint32
	near         []nearBlock
	gained, lost []uint32
	marks        dense.Bits // by id; empty between updates
	ids          []uint32   // those that wait for the sieve
	keep         []bool
	edges        []*block
}

type maskPair struct{ now, before uint64 }

// Sieve narrows what an eye finds. It sets keep[i] for each of ids, all at once, so that it can test them in batches.
type Sieve func(ids []uint32, keep []bool)

// Look adds what Index.Within would find. If sieve is not nil it can refuse items; it is not asked about those that an
// earlier eye has seen.
func (s *Scan) Look(ix *Index, eye *Eye, layer Layer, at Point, radius float64, sieve Sieve) {
	if !at.Finite() || !ValidRadius(radius) {
		return
	}
	if !eye.covers(ix, layer, at, radius) {
		s.near = eye.gather(ix, layer, at, radius, s.near)
	}
	dense.Reach(&s.masks, uint32(len(ix.blocks)))
	// The blocks on the edge come last, by when their coordinates have been fetched.
	edges, limit, large := s.edges[:0], radius*radius, len(ix.blocks) > blocksInCache
	for _, near := range eye.near {
		b := ix.blocks[near.number]
		if s.masks[near.number].now == b.live {
			continue
		}
		if mask, sure := b.byBounds(at, limit); !sure {
			if edges = append(edges, b); large {
				b.fetchLanes()
			}
		} else if mask|b.sized != 0 {
			s.take(ix, b, mask, at, radius, sieve != nil)
		}
	}
	for _, b := range edges {
		s.take(ix, b, b.byLanes(at, limit), at, radius, sieve != nil)
	}
	s.edges = edges
	if len(s.ids) > 0 {
		s.sift(ix, sieve)
	}
}

// Include adds one item, which must be in the index.
func (s *Scan) Include(ix *Index, id uint32) {
	at := ix.spots[id]
	dense.Reach(&s.masks, uint32(at/lanes))
	s.add(uint32(at/lanes), 1<<(at%lanes))
}

func (s *Scan) take(ix *Index, b *block, found uint64, at Point, radius float64, sifted bool) {
	if b.sized != 0 {
		found = ix.withSized(b, found, at, radius)
	}
	if !sifted {
		s.add(b.number, found)
		return
	}
	for lane := range dense.Ones(found &^ s.masks[b.number].now) {
		s.ids = append(s.ids, b.id[lane])
	}
}

func (s *Scan) add(number uint32, found uint64) {
	seen := &s.masks[number].now
	if *seen == 0 && found != 0 {
		s.touched = append(s.touched, number)
	}
	*seen |= found
}

func (s *Scan) sift(ix *Index, sieve Sieve) {
	s.keep = roomy(s.keep, len(s.ids))[:len(s.ids)]
	sieve(s.ids, s.keep)
	for i, kept := range s.keep {
		if kept {
			s.Include(ix, s.ids[i])
		}
	}
	s.ids = s.ids[:0]
}

// Update makes view hold what was looked at since the last Update. The results are valid until the next one.
func (s *Scan) Update(ix *Index, view *View) (gained, lost []uint32) {
	dense.Reach(&s.masks, uint32(len(ix.blocks)))
	gained, lost = s.gained[:0], s.lost[:0]
	for _, old := range view.masks {
		b, masks := ix.blocks[old.number], &s.masks[old.number]
		for lane := range dense.Ones(old.mask &^ masks.now &^ b.replaced) {
			lost = append(lost, b.id[lane])
		}
		for lane := range dense.Ones(old.mask & b.replaced) {
			lost = append(lost, b.was[lane])
		}
		masks.before = old.mask & masks.now &^ b.replaced
	}
	view.masks = roomy(view.masks, len(s.touched))
	for _, number := range s.touched {
		masks := &s.masks[number]
		for lane := range dense.Ones(masks.now &^ masks.before) {
			gained = append(gained, ix.blocks[number].id[lane])
		}
		view.masks = append(view.masks, blockMask{number, masks.now})
		*masks = maskPair{}
	}
	s.touched, s.gained, s.lost = s.touched[:0], gained, lost
	gained, lost = s.dropTransfers(gained, lost)
	view.follow(gained, lost)
	return gained, lost
}

// dropTransfers leaves out the items that are in both lists, which only changed lane.
func (s *Scan) dropTransfers(gained, lost []uint32) (came, went []uint32) {
	if len(gained) == 0 || len(lost) == 0 {
		return gained, lost
	}
	came, went = gained[:0], lost[:0]
	for _, id := range lost {
		s.marks.Add(id)
	}
	for _, id := range gained {
		if s.marks.Has(id) {
			s.marks.Remove(id)
		} else {
			came = append(came, id)
		}
	}
	for _, id := range lost {
		if s.marks.Has(id) {
			s.marks.Remove(id)
			went = append(went, id)
		}
	}
	return came, went
}

func (v *View) follow(came, went []uint32) {
	dense.Reserve(&v.seen, v.seen.Len()+len(came)-len(went))
	for _, ids := range [...][]uint32{went, came} {
		for _, id := range ids[:min(len(ids), mostFetched)] {
			dense.Fetch(&v.seen, id)
		}
	}
	for _, id := range went {
		v.seen.Delete(id)
	}
	for _, id := range came {
		v.seen.Put(id)
	}
}
