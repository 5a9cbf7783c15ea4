package spatial

import (
	"math"

	"github.com/sightline/sightline/internal/dense"
)

// A circle tests lanes in float32, and again in float64 those that lie so near its edge that rounding could decide.
type circle struct {
	x, y float32
	// A lane's excess is its squared distance less inner. It is surely inside if that is negative, and surely outside
	// if the bits of that are above doubt.
	inner float32
	doubt uint32

	centre vec
	radius float64
}

func newCircle(centre vec, radius float64) circle {
	// Rounding moves a distance by less than five parts in 2^24 of the scale. Past the largest, squares overflow.
	const slip, largestScale, leastSlip = 8.0 / (1 << 24), 1e18, 1e-15
	scale := math.Abs(centre.x) + math.Abs(centre.y) + radius
	if !(scale < largestScale) {
		return circle{doubt: math.MaxUint32, centre: centre, radius: radius}
	}
	inner, outer := radius-scale*slip-leastSlip, radius+scale*slip+leastSlip
	if inner < 0 {
		inner = 0
	}
	doubt := math.Float32bits(float32(outer*outer - inner*inner))
	return circle{float32(centre.x), float32(centre.y), float32(inner * inner), doubt, centre, radius}
}

// excess returns the bits of a float32.
func (c *circle) excess(x, y float32) uint32 {
	x, y = x-c.x, y-c.y
	return math.Float32bits(x*x - c.inner + y*y)
}

func (c *circle) reaches(at vec, size float64) bool {
	reach := c.radius + size
	return sumOfSquares(at.x-c.centre.x, at.y-c.centre.y) <= reach*reach
}

// A probe is some lanes of a block.
type probe struct {
	number uint32
	lanes  uint64
}

// narrow leaves in each of the chosen probes only the lanes whose centres are in a circle.
func (ix *Index) narrow(probes []probe, chosen []uint32, c *circle) {
	for len(chosen) > 0 {
		chosen = chosen[narrowSurely(ix.contents, probes, chosen, c):]
		if len(chosen) > 0 {
			ix.narrowExactly(&probes[chosen[0]], c)
			chosen = chosen[1:]
		}
	}
}

func (ix *Index) narrowExactly(p *probe, c *circle) {
	var inside uint64
	for lane := range dense.Ones(p.lanes) {
		eight := &ix.contents[p.number].rough[lane/8]
		excess := c.excess(eight.x[lane%8], eight.y[lane%8])
		inside |= uint64(excess>>31) << lane
		if excess <= c.doubt && c.reaches(ix.placeAt(p.number, lane), 0) {
			inside |= 1 << lane
		}
	}
	p.lanes = inside
}

// inCircle returns those of a block's wanted lanes whose centres are in a circle.
func (ix *Index) inCircle(number uint32, wanted uint64, c *circle) uint64 {
	one := [1]probe{{number, wanted}}
	ix.narrow(one[:], []uint32{0}, c)
	return one[0].lanes
}

// reached returns those of a block's wanted lanes whose items reach into a circle.
func (ix *Index) reached(number uint32, wanted uint64, c *circle) uint64 {
	return ix.withSized(number, ix.inCircle(number, wanted, c), c) & wanted
}

// withSized adds the discs that reach into a circle to the centres that are in it.
func (ix *Index) withSized(number uint32, centres uint64, c *circle) uint64 {
	for lane := range dense.Ones(ix.blocks[number].sized &^ centres) {
		if id := ix.contents[number].ids[lane]; c.reaches(ix.places[id], ix.sizes[id]) {
			centres |= 1 << lane
		}
	}
	return centres
}
