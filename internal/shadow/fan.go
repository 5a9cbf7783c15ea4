package shadow

import (
	"iter"
	"math"
	"math/bits"
	"slices"
)

const (
	fanDirectionBits, fanSectorBits = 9, 7

	fanDirections = 1 << fanDirectionBits // each remembers its last blocker
	fanSectors    = 1 << fanSectorBits    // each lists the walls that a line in it could meet
	fanRings      = 64                    // the steps of distance by which walls are sorted
	// fanLead is how far ahead of a moving eye the centre is put, as a share of the slack.
	fanLead = 0.9
	// fanBalance is about how many tests of a wall cost as much as sorting one into the fan.
	fanBalance = 2
	// fanTuning is the factor by which the slack changes at a time, and fanSlackRange limits the sum of such changes.
	fanTuning     = 1.25
	fanSlackRange = 16
)

// wallFan sorts the walls near an eye by direction and distance. Each wall is widened by the slack, so the fan holds
// for any eye within that distance of its centre. More slack means fewer builds and more tests, and the fan tunes it
// to keep the two costs level.
type wallFan struct {
	ready        bool
	eye, motion  vec
	centre       vec
	slack, usual float64
	width        float64 // the slack and the step of look-ahead
	tests        int     // since the last build

	order      []Slot   // nearest first
	sectors    []uint64 // a row of words for each sector, with a bit for each wall in order
	words      int
	ringsPer   float64 // per unit of distance
	withinRing [fanRings]uint32

	// lastBlocker is only a guess, so it may outlive its wall.
	lastBlocker [fanDirections]Slot
}

func newWallFan(segments []segment, near []Slot, eye vec) *wallFan {
	sample := near[:fewWalls]
	usual := math.Inf(1)
	for _, slot := range sample {
		usual = min(usual, segments[slot].b.minus(segments[slot].a).length()/2)
	}
	return &wallFan{eye: eye, slack: usual, usual: usual}
}

// directionOf numbers the bearing of v, from 0 to fanDirections-1. It mirrors by sign bits to spare branches.
func directionOf(v vec) uint {
	const quarter = fanDirections / 4
	fromAxisY := bearingFromAxisY(math.Abs(v.x), math.Abs(v.y))
	fromAxisX := quarter + (int64(fromAxisY*(quarter-1e-9)) ^ ^(int64(math.Float64bits(v.x)) >> 63))
	return uint(2*quarter+(fromAxisX^int64(math.Float64bits(v.y))>>63)) % fanDirections
}

// sectorSpan gives the sectors between two bearings of at least -6. The range may pass fanSectors, and wraps.
func sectorSpan(low, high float64) (first, count uint) {
	from, to := int((low+6-leeway)*(fanSectors/4)), int((high+6+leeway)*(fanSectors/4))
	return uint(from) % fanSectors, uint(min(to-from+1, fanSectors))
}

// track follows the eye, and ends the fan's use when the eye leaves the slack or the slack has cost too many tests.
func (f *wallFan) track(eye vec, sameWalls bool) {
	f.motion, f.eye = eye.minus(f.eye), eye
	if !f.ready {
		return
	}
	budget := fanBalance * len(f.order)
	left := !(eye.minus(f.centre).length() <= f.slack)
	switch {
	case f.tests > budget && f.slack > f.usual/fanSlackRange && (left || f.tests > fanSlackRange*budget):
		f.slack, left = f.slack/fanTuning, true
	case f.tests < budget && f.slack < f.usual*fanSlackRange && left:
		f.slack *= fanTuning
	}
	f.ready = sameWalls && !left
}

// centreAhead leads a moving eye, so that it stays within the slack for nearly twice as long.
func centreAhead(eye, motion vec, slack float64) vec {
	if centre := eye.plus(motion.unit().times(fanLead * slack)); eye.minus(centre).length() <= slack {
		return centre
	}
	return eye
}

func (f *wallFan) build(segments []segment, near []Slot, step float64) {
	f.centre = centreAhead(f.eye, f.motion, f.slack)
	f.ready, f.tests, f.width = true, 0, (f.slack+step)*(1+leeway)
	f.words = (len(near) + 63) / 64
	f.order = slices.Grow(f.order[:0], 64*f.words)[:len(near)]
	f.sectors = slices.Grow(f.sectors[:0], fanSectors*f.words)[:fanSectors*f.words]
	clear(f.sectors)

	scratch := borrowShadeScratch()
	defer scratch.release()
	distances := scratch.numbers[:0]
	for _, slot := range near {
		distances = append(distances, segments[slot].distanceFrom(f.centre))
	}
	scratch.numbers = distances
	f.countRings(distances)
	for i, slot := range near {
		next := &f.withinRing[f.ring(distances[i])]
		f.order[*next] = slot
		first, count := segments[slot].sectorsFrom(f.centre, distances[i], f.width)
		f.markEnds(int(*next), first, count)
		*next++
	}
	for i, word := range f.sectors[:len(f.sectors)-f.words] {
		f.sectors[i+f.words] ^= word
	}
}

// countRings starts a counting sort: it leaves in withinRing the place of each ring's first wall.
func (f *wallFan) countRings(distances []float64) {
	f.ringsPer = fanRings / (slices.Max(distances) + f.width + tiny)
	clear(f.withinRing[:])
	for _, distance := range distances {
		f.withinRing[f.ring(distance)]++
	}
	var total uint32
	for ring, count := range f.withinRing {
		f.withinRing[ring] = total
		total += count
	}
}

func (f *wallFan) ring(distance float64) int {
	if ring := distance * f.ringsPer; ring < fanRings {
		return int(ring)
	}
	return fanRings - 1
}

// sectorsFrom gives the sectors in which the wall, at a distance from centre, lies for any eye within width of centre.
func (s *segment) sectorsFrom(centre vec, distance, width float64) (first, count uint) {
	width += leeway * s.extentFrom(centre)
	if !(distance > width) {
		return 0, fanSectors
	}
	a, b := s.a.minus(centre).bearing(), s.b.minus(centre).bearing()
	half, middle := math.Abs(a-b)/2, (a+b)/2
	if half > 1 {
		half, middle = 2-half, middle+2
	}
	half += bearingPerRadian * arcsineBound(width/distance)
	return sectorSpan(middle-half, middle+half)
}

// markEnds flips a wall's bit where its sectors begin and end. A running XOR then fills those between, which spares a
// loop of unpredictable length for each wall.
func (f *wallFan) markEnds(wall int, first, count uint) {
	word, bit := wall/64, uint64(1)<<(wall%64)
	f.sectors[int(first)*f.words+word] ^= bit
	f.sectors[int((first+count)%fanSectors)*f.words+word] ^= bit
	if first+count >= fanSectors {
		f.sectors[word] ^= bit
	}
}

// along visits, nearest first, every wall within the step of a line from the eye, and some others.
func (f *wallFan) along(direction uint, length float64) iter.Seq[Slot] {
	return f.inRow(f.sectors[int(direction/(fanDirections/fanSectors))*f.words:], length)
}

func (f *wallFan) inRow(row []uint64, length float64) iter.Seq[Slot] {
	return func(yield func(Slot) bool) {
		count := int(f.withinRing[f.ring((length+f.width)*(1+leeway))])
		for base := 0; base < count; base += 64 {
			for word := row[base/64] & (1<<uint(count-base) - 1); word != 0; word &= word - 1 {
				f.tests++
				if !yield(f.order[base+bits.TrailingZeros64(word)]) {
					return
				}
			}
		}
	}
}

// towardsDisc merges into row the sectors of all lines from the eye to a disc at an offset.
func (f *wallFan) towardsDisc(row []uint64, offset vec, size float64) []uint64 {
	first, count := uint(0), uint(fanSectors)
	if distance := offset.length(); distance > size*(1+leeway) {
		half := bearingPerRadian * arcsineBound(size/distance)
		first, count = sectorSpan(offset.bearing()-half, offset.bearing()+half)
	}
	row = append(row[:0], f.sectors[int(first)*f.words:][:f.words]...)
	for sector := first + 1; sector < first+count; sector++ {
		for i, word := range f.sectors[int(sector%fanSectors)*f.words:][:f.words] {
			row[i] |= word
		}
	}
	return row
}
