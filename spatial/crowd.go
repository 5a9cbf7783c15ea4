package spatial

import (
	"math"
	"math/bits"

	"github.com/sightline/sightline/internal/dense"
)

// Stand is an eye that stands on an item of the index, and sees all round to a radius, which must be valid.
type Stand struct {
	ID     uint32
	Radius float64
}

// Crowd is an [Eye] for thousands of stands that share a view, as an army does. It works block by block, so that its
// cost follows the items and not the pairs in range. The zero value is ready for use.
type Crowd struct {
	posts  []post // by block number
	manned []uint32
}

// A post is the stands in one block.
type post struct {
	stands            uint64
	smallest, largest float64
	radii             *[lanes]float64 // in use only while they differ
	// near are the other blocks within reach, while they and this one keep their versions.
	near    []nearBlock
	reach   float64
	version uint32
}

// maxKeptNear bounds a post's memory. With more blocks in reach it asks the R-tree each time.
const maxKeptNear = 256

// Muster finds the stands in the index, for LookFrom. It appends to absent the indexes of those that are not there.
func (c *Crowd) Muster(ix *Index, stands []Stand, absent []int) []int {
	for _, number := range c.manned {
		c.posts[number].stands = 0
	}
	c.manned = c.manned[:0]
	dense.Reach(&c.posts, uint32(len(ix.blocks)))
	for i, stand := range stands {
		at := dense.At(ix.spots, stand.ID)
		if at == 0 {
			absent = append(absent, i)
			continue
		}
		p, lane := &c.posts[at/lanes], at%lanes
		if p.stands == 0 {
			p.smallest, p.largest, c.manned = stand.Radius, stand.Radius, append(c.manned, uint32(at/lanes))
		} else if stand.Radius != p.smallest || stand.Radius != p.largest {
			p.vary(int(lane), stand.Radius)
		}
		p.stands |= 1 << lane
	}
	return absent
}

// vary keeps a radius that is not that of all the stands so far. Of two on one item, the larger counts.
func (p *post) vary(lane int, radius float64) {
	if p.radii == nil {
		p.radii = new([lanes]float64)
	}
	if p.smallest == p.largest {
		for other := range dense.Ones(p.stands) {
			p.radii[other] = p.largest
		}
	}
	if p.stands>>lane&1 == 0 || radius > p.radii[lane] {
		p.radii[lane] = radius
	}
	p.smallest, p.largest = min(p.smallest, radius), max(p.largest, radius)
}

func (p *post) radius(lane int) float64 {
	if p.smallest == p.largest {
		return p.largest
	}
	return p.radii[lane]
}

// LookFrom is Look for every stand that was mustered since the index last changed, with extra added to its radius.
// If keep is not nil it can refuse any item but those stood on.
func (s *Scan) LookFrom(ix *Index, c *Crowd, extra float64, keep func(id uint32) bool) {
	dense.Reach(&s.masks, uint32(len(ix.blocks)))
	// Most items are seen from their own block, which leaves few to look for from the others.
	for _, number := range c.manned {
		b, p := ix.blocks[number], &c.posts[number]
		s.add(number, p.stands)
		s.addKept(b, p.sees(ix, b, b, b.live&^s.masks[number].now, extra), keep)
	}
	open := s.countOpen(ix, len(c.manned))
	for i := 0; i < len(c.manned) && open > 0; i++ {
		from, p := ix.blocks[c.manned[i]], &c.posts[c.manned[i]]
		reach := p.largest + extra + from.space.largestSize
		box := from.bounds.grown(reach)
		for _, near := range s.around(ix, from, p, reach) {
			b, seen := ix.blocks[near.number], &s.masks[near.number].now
			if *seen == b.live {
				continue
			}
			if wanted := b.inBox(&box) &^ *seen; wanted != 0 {
				if s.addKept(b, p.sees(ix, from, b, wanted, extra), keep); *seen == b.live {
					open--
				}
			}
		}
	}
}

func (s *Scan) addKept(b *block, found uint64, keep func(id uint32) bool) {
	if keep != nil {
		for lane := range dense.Ones(found) {
			if !keep(b.id[lane]) {
				found &^= 1 << lane
			}
		}
	}
	s.add(b.number, found)
}

// countOpen counts the blocks with something not yet seen, unless they are too many to be worth it.
func (s *Scan) countOpen(ix *Index, manned int) (open int) {
	if len(ix.blocks) > 16*manned {
		return math.MaxInt
	}
	for number, b := range ix.blocks {
		if b != nil && b.live != s.masks[number].now {
			open++
		}
	}
	return open
}

// around lists the other blocks within reach of a post's, and some more.
func (s *Scan) around(ix *Index, from *block, p *post, reach float64) []nearBlock {
	if p.near != nil && p.version == from.version && reach <= p.reach && p.reach <= 2*reach+tiny && ix.unchanged(p.near) {
		return p.near
	}
	s.near = s.near[:0]
	from.space.search(from.bounds.grown(reach), func(b *block) bool {
		if b != from {
			s.near = append(s.near, nearBlock{b.number, b.version})
		}
		return true
	})
	if p.reach = -1; len(s.near) <= maxKeptNear {
		p.near, p.reach, p.version = append(roomy(p.near, len(s.near)), s.near...), reach, from.version
	}
	return s.near
}

// sees returns those of the wanted lanes of b that a stand of the post in from reaches.
func (p *post) sees(ix *Index, from, b *block, wanted uint64, extra float64) (found uint64) {
	// One call of the kernel tests one stand against all lanes, or one lane against all stands. It takes the first way
	// while that settles several lanes at a time, or the stands are the fewer.
	stands := p.stands
	for gain := 2; stands != 0 && wanted != 0; stands &= stands - 1 {
		if left := bits.OnesCount64(wanted); left <= bits.OnesCount64(stands) && (gain < 2 || left < fewLanes) {
			break
		}
		lane := bits.TrailingZeros64(stands)
		reached := wanted & ix.reached(b, Point{X: from.x[lane], Y: from.y[lane]}, p.radius(lane)+extra)
		found, wanted, gain = found|reached, wanted&^reached, bits.OnesCount64(reached)
	}
	if stands == 0 {
		return found
	}
	eights, sure := (bits.Len64(stands)+7)/8, p.smallest+extra
	for lane := range dense.Ones(wanted) {
		x, y, size := b.x[lane], b.y[lane], 0.0
		if b.sized>>lane&1 != 0 {
			size = ix.sizes[b.id[lane]]
		}
		near := stands & maskWithin(&from.x, &from.y, eights, x, y, (sure+size)*(sure+size))
		if near == 0 && p.smallest != p.largest {
			near = p.confirm(from, stands, x, y, size, extra)
		}
		found |= (near | -near) >> 63 << lane
	}
	return found
}

// fewLanes is how many lanes are too few for one stand to settle several.
const fewLanes = 6

// confirm finds a stand that reaches a disc, where the stands' radii differ. It returns its bit, or 0.
func (p *post) confirm(from *block, stands uint64, x, y, size, extra float64) uint64 {
	farthest := p.largest + extra + size
	for lane := range dense.Ones(stands & maskWithin(&from.x, &from.y, lanes/8, x, y, farthest*farthest)) {
		if reach := p.radii[lane] + extra + size; sumOfSquares(x-from.x[lane], y-from.y[lane]) <= reach*reach {
			return 1 << lane
		}
	}
	return 0
}

// grown is a little wide, as boxAround is.
func (b *Box) grown(by float64) Box {
	by = by*(1+1e-9) + 1e-150
	if by*by > math.MaxFloat64 {
		return wholePlane
	}
	return Box{[2]float64{b.Min[0] - by, b.Min[1] - by}, [2]float64{b.Max[0] + by, b.Max[1] + by}}
}

func (b *block) inBox(box *Box) uint64 {
	return b.live & maskInBox(&b.x, &b.y, max(1, (bits.Len64(b.live)+7)/8), box)
}
