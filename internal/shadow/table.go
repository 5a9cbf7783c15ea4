package shadow

import (
	"encoding/binary"
	"math"
	"slices"

	"github.com/sightline/sightline/internal/dense"
)

const (
	// maxTableWalls is the most for which a table is quicker than the fan.
	maxTableWalls = 2048
	// tableRings are the steps of distance by which walls are sorted.
	tableRings = 64
	// tableSlack is how far the eye may be from the table's centre, as a share of its reach.
	tableSlack = 1.0 / 24
)

// wallTable lists the walls near an eye, nearest first, for a kernel that tests eight lines at once and never branches
// on what they meet. Places are offsets from centre, times scale.
type wallTable struct {
	ready, usable bool
	eye, motion   vec
	centre        vec
	reach         float64
	scale         float64
	bottom, top   float64 // the heights at which every wall blocks
	packs         []wallPack
	slots         []Slot    // by place in packs
	nearest       []float64 // by pack, and one more: no wall from there on is nearer
}

// wallPack holds eight walls by their middle and half their span.
type wallPack struct{ middleX, middleY, halfX, halfY [8]float32 }

// placedWall is a wall in a table's coordinates.
type placedWall struct {
	middleX, middleY, halfX, halfY float32
	ring                           uint32
	slot                           Slot
}

func (s *Shade) prepareTable() bool {
	if !hasWallKernel || !s.aimed || s.walls == nil {
		return false
	}
	if !s.gathered {
		s.gather()
	}
	if len(s.near) == 0 || len(s.near) > maxTableWalls {
		return false
	}
	if s.table == nil {
		s.table = &wallTable{eye: ground(s.eye)}
	}
	if !s.table.ready || s.reach+s.step > s.table.reach {
		s.table.build(s.walls.segments, s.near, s.reach+s.step)
	}
	return s.table.usable
}

func (t *wallTable) track(eye vec) {
	t.motion, t.eye = eye.minus(t.eye), eye
	t.ready = t.ready && eye.minus(t.centre).length() <= t.reach*tableSlack
}

func (t *wallTable) build(segments []segment, near []Slot, reach float64) {
	t.ready, t.usable, t.reach = true, false, reach
	t.centre, t.scale = centreAhead(t.eye, t.motion, reach*tableSlack), 1/(reach*(1+2*tableSlack))
	t.bottom, t.top = -math.MaxFloat64, math.MaxFloat64
	scratch := borrowShadeScratch()
	defer scratch.release()
	scratch.placed = scratch.placed[:0]
	for _, slot := range near {
		wall := &segments[slot]
		if !(wall.extentFrom(t.centre)*t.scale < 1/leeway) {
			return // Rounding in float64 would start to count.
		}
		distance := wall.distanceFrom(t.centre) * t.scale
		if distance > 1 {
			continue
		}
		a, b := wall.a.minus(t.centre).times(t.scale), wall.b.minus(t.centre).times(t.scale)
		if a.dot(a) > 2 || b.dot(b) > 2 {
			a, b = cutToUnitSquare(a, b)
		}
		middle, half := a.plus(b).times(0.5), b.minus(a).times(0.5)
		scratch.placed = append(scratch.placed, placedWall{
			float32(middle.x), float32(middle.y), float32(half.x), float32(half.y), uint32(distance * (tableRings - 1)), slot,
		})
		if wall.bottom > t.bottom || wall.top < t.top {
			t.bottom, t.top = max(t.bottom, wall.bottom), min(t.top, wall.top)
		}
	}
	t.usable = len(scratch.placed) > 0
	if t.usable {
		t.fill(scratch.placed)
	}
}

// cutToUnitSquare shortens a long wall, which would otherwise use up the precision of float32.
func cutToUnitSquare(a, b vec) (from, to vec) {
	firstX, lastX := sharesWithin(a.x, b.x, -1-leeway, 1+leeway)
	firstY, lastY := sharesWithin(a.y, b.y, -1-leeway, 1+leeway)
	return a.plus(b.minus(a).times(max(firstX, firstY))), a.plus(b.minus(a).times(min(lastX, lastY)))
}

// fill is a counting sort by ring. A wall met twice changes no score, so one stands in for those that the last pack lacks.
func (t *wallTable) fill(walls []placedWall) {
	var next [tableRings + 1]int
	for i := range walls {
		next[walls[i].ring+1]++
	}
	for ring := range tableRings {
		next[ring+1] += next[ring]
	}
	count := (len(walls) + 7) / 8
	t.packs, t.nearest = dense.Roomy(t.packs, count)[:count], dense.Roomy(t.nearest, count+1)[:count+1]
	t.slots = dense.Roomy(t.slots, len(walls))[:len(walls)]
	for lane := range 8 {
		t.packs[count-1].set(lane, &walls[0])
	}
	for i := range walls {
		wall := &walls[i]
		at := next[wall.ring]
		next[wall.ring], t.slots[at] = at+1, wall.slot
		t.packs[at/8].set(at%8, wall)
		if at%8 == 0 {
			t.nearest[at/8] = float64(wall.ring) / (tableRings - 1)
		}
	}
}

func (p *wallPack) set(lane int, wall *placedWall) {
	p.middleX[lane], p.middleY[lane], p.halfX[lane], p.halfY[lane] = wall.middleX, wall.middleY, wall.halfX, wall.halfY
}

// corridor is a rectangle in a table's coordinates, by its middle, its unit axis, and half its length and width.
type corridor struct{ middleX, middleY, alongX, alongY, length, width float32 }

// appendAlong appends, nearest first, every wall within a width of a line from the eye, and a few others.
func (t *wallTable) appendAlong(slots []Slot, eye, line vec, width float64) []Slot {
	from, along, length := eye.minus(t.centre).times(t.scale), line.unit(), line.length()*t.scale
	middle, width := from.plus(along.times(length/2)), width*t.scale+tableDoubt
	count, _ := slices.BinarySearch(t.nearest[:len(t.packs)], from.length()+length+width)
	var inside [maxTableWalls / 8]byte
	packsInCorridor(t.packs[:count], &corridor{
		float32(middle.x), float32(middle.y), float32(along.x), float32(along.y), float32(length/2 + width), float32(width),
	}, &inside)
	for first := 0; first < 8*count; first += 64 {
		for bit := range dense.Ones(binary.LittleEndian.Uint64(inside[first/8:]) & (1<<uint(len(t.slots)-first) - 1)) {
			slots = append(slots, t.slots[first+bit])
		}
	}
	return slots
}
