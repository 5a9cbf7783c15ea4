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
		p := &c.posts[at.number()]
		if p.stands == 0 {
			p.smallest, p.largest, c.manned = stand.Radius, stand.Radius, append(c.manned, at.number())
		} else if stand.Radius != p.smallest || stand.Radius != p.largest {
			p.vary(at.lane(), stand.Radius)
		}
		p.stands |= at.bit()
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
		p := &c.posts[number]
		s.add(number, p.stands)
		s.addKept(ix, number, p.sees(ix, number, number, ix.blocks[number].live&^s.masks[number].now, extra), keep)
	}
	open := s.countOpen(ix, len(c.manned))
	for i := 0; i < len(c.manned) && open > 0; i++ {
		from, p := c.manned[i], &c.posts[c.manned[i]]
		reach := p.largest + extra + ix.sites[from].space.largestSize
		exact := ix.blocks[from].bounds.grown(reach)
		box := exact.rough()
		for _, near := range s.around(ix, from, p, reach) {
			number := near.number()
			live, seen := ix.blocks[number].live, &s.masks[number].now
			if *seen == live {
				continue
			}
			if wanted := inBox(&ix.contents[number].rough, &box) & live &^ *seen; wanted != 0 {
				s.addKept(ix, number, p.sees(ix, from, number, wanted, extra), keep)
				if *seen == live {
					open--
				}
			}
		}
	}
}

func (s *Scan) addKept(ix *Index, number uint32, found uint64, keep func(id uint32) bool) {
	if keep != nil {
		for lane := range dense.Ones(found) {
			if !keep(ix.contents[number].ids[lane]) {
				found &^= 1 << lane
			}
		}
	}
	s.add(number, found)
}

// countOpen counts the blocks with something not yet seen, unless they are too many to be worth it.
func (s *Scan) countOpen(ix *Index, manned int) (open int) {
	if len(ix.blocks) > 16*manned {
		return math.MaxInt
	}
	for number := range ix.blocks {
		if ix.blocks[number].live != s.masks[number].now {
			open++
		}
	}
	return open
}

// around lists the other blocks within reach of a post's, and some more.
func (s *Scan) around(ix *Index, from uint32, p *post, reach float64) []nearBlock {
	b := &ix.blocks[from]
	if p.near != nil && p.version == b.version && reach <= p.reach && p.reach <= 2*reach+math.SmallestNonzeroFloat64 && ix.unchanged(p.near) {
		return p.near
	}
	s.near = s.near[:0]
	ix.sites[from].space.search(b.bounds.grown(reach), func(number uint32) bool {
		if number != from {
			s.near = append(s.near, ix.near(number))
		}
		return true
	})
	p.reach = -1
	if len(s.near) <= maxKeptNear {
		p.near, p.reach, p.version = append(dense.Roomy(p.near, len(s.near)), s.near...), reach, b.version
	}
	return s.near
}

// sees returns those of the wanted lanes of block to that a stand of the post in block from reaches.
func (p *post) sees(ix *Index, from, to uint32, wanted uint64, extra float64) (found uint64) {
	// One call of the kernel tests one stand against all lanes, or one lane against all stands. It takes the first way
	// while that settles several lanes at a time, or the stands are the fewer.
	stands := p.stands
	for gain := 2; stands != 0 && wanted != 0; stands &= stands - 1 {
		if left := bits.OnesCount64(wanted); left <= bits.OnesCount64(stands) && (gain < 2 || left < fewLanes) {
			break
		}
		lane := bits.TrailingZeros64(stands)
		c := newCircle(ix.placeAt(from, lane), p.radius(lane)+extra)
		reached := ix.reached(to, wanted, &c)
		found, wanted, gain = found|reached, wanted&^reached, bits.OnesCount64(reached)
	}
	if stands == 0 {
		return found
	}
	for lane := range dense.Ones(wanted) {
		id := ix.contents[to].ids[lane]
		c := newCircle(ix.places[id], p.smallest+extra+ix.Size(id))
		near := ix.inCircle(from, stands, &c)
		if near == 0 && p.smallest != p.largest {
			near = p.confirm(ix, from, stands, id, extra)
		}
		found |= isSome(near) << lane
	}
	return found
}

// fewLanes is how many lanes are too few for one stand to settle several.
const fewLanes = 6

// confirm finds a stand that reaches an item, where the stands' radii differ. It returns its bit, or 0.
func (p *post) confirm(ix *Index, from uint32, stands uint64, id uint32, extra float64) uint64 {
	c := newCircle(ix.places[id], p.largest+extra+ix.Size(id))
	for lane := range dense.Ones(ix.inCircle(from, stands, &c)) {
		c.radius = p.radii[lane] + extra
		if c.reaches(ix.placeAt(from, lane), ix.Size(id)) {
			return 1 << lane
		}
	}
	return 0
}
