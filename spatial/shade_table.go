package spatial

import (
	"math"
	"slices"
)

const (
	// fewTargets is how many targets are not worth a table.
	fewTargets = 8
	// tableBatch is how many lines go to the kernel at a time.
	tableBatch = 64
	// linesPerVector is the fewest that the kernel takes.
	linesPerVector = 4
	// maxTablePacks is the longest row that is quicker than the fan, and maxTableWalls spares trying for more.
	maxTablePacks = 12
	maxTableWalls = 1024
	maxTableRows  = 32
	// tableSlack is how far the eye may be from the table's centre, as a share of its reach.
	tableSlack = 1.0 / 24
	// tableDoubt bounds the error of a score. With lengths cut to the unit square it is under 24 roundings of float32.
	tableDoubt = 2e-6
)

// wallTable lists the walls near an eye by sector, for a kernel that tests eight at once. All rows are equally long, so
// nothing branches on what a line meets: mispredicted branches are most of the cost of Clear.
// Places are offsets from centre, times scale.
type wallTable struct {
	ready, usable bool
	eye, motion   vec
	centre        vec
	reach         float64
	scale         float64
	bottom, top   float64 // the heights at which every wall blocks
	rowShift      uint    // from a direction to its row
	rowLength     int
	packs         []wallPack
}

// wallPack holds eight walls by their middle, half their span, and twice the cross product of those two.
type wallPack struct{ middleX, middleY, halfX, halfY, moment [8]float32 }

var emptyWallPack = wallPack{moment: [8]float32{99, 99, 99, 99, 99, 99, 99, 99}}

// lineBatch is what the kernels read and write.
type lineBatch struct {
	eye          vec
	scale, limit float64 // limit is the reach, squared
	bottom, top  float64
	rowShift     uint64
	rowLength    uint32
	fromX, fromY float32 // the eye, in the table's coordinates
	score        [tableBatch]float32
	x, y         [tableBatch]float32 //nolint:unused // Only assembly uses them.
	firstPack    [tableBatch]uint32  //nolint:unused // Only assembly uses it.
}

// ClearEach sets answers[i] to Clear(targets[i]), so answers must be at least as long as targets. With AVX2 it is
// faster than a loop, most of all for lines that are neither above nor below any wall nearby.
func (s *Shade) ClearEach(targets []Point, answers []bool) {
	if len(targets) <= fewTargets || !s.prepareTable() {
		for i, target := range targets {
			answers[i] = s.Clear(target)
		}
		return
	}
	t, eye := s.table, ground(s.eye)
	from := eye.minus(t.centre).times(t.scale)
	batch := lineBatch{
		eye: eye, scale: t.scale, limit: s.reach * s.reach, bottom: t.bottom, top: t.top,
		rowShift: uint64(t.rowShift), rowLength: uint32(t.rowLength), fromX: float32(from.x), fromY: float32(from.y),
	}
	for next := 0; next < len(targets); next += tableBatch {
		start, end := min(next, len(targets)-linesPerVector), min(next+tableBatch, len(targets))
		s.clearBatch(&batch, targets[start:end], answers[start:end:len(answers)])
	}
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
	if !s.table.ready || s.reach > s.table.reach {
		s.table.build(s.walls.segments, s.near, s.reach)
	}
	return s.table.usable
}

func (s *Shade) clearBatch(batch *lineBatch, targets []Point, answers []bool) {
	plain := placeLines(batch, targets) && batch.bottom <= s.eye.Height && s.eye.Height <= batch.top
	if closest := scoreLines(batch, &s.table.packs[0], answers); plain && closest > tableDoubt {
		return
	}
	for i, score := range batch.score[:len(targets)] {
		if !plain || score*score <= tableDoubt*tableDoubt {
			answers[i] = s.settle(&targets[i], score)
		}
	}
}

// settle finishes a line whose score may not be the whole answer.
func (s *Shade) settle(target *Point, score float32) bool {
	switch t := s.table; {
	case !s.reaches(target):
		return s.Clear(*target)
	case score > tableDoubt:
		return true
	case min(s.eye.Height, target.Height) < t.bottom || max(s.eye.Height, target.Height) > t.top:
		return s.Clear(*target)
	}
	return !(score < -tableDoubt) && s.noneBlocks(s.near, s.eye, *target)
}

func (t *wallTable) track(eye vec) {
	t.motion, t.eye = eye.minus(t.eye), eye
	t.ready = t.ready && eye.minus(t.centre).length() <= t.reach*tableSlack
}

// placedWall is a wall in a table's coordinates, and the rows that it belongs in.
type placedWall struct {
	middle, half vec
	first, count uint
}

func (t *wallTable) build(segments []segment, near []wallSlot, reach float64) {
	t.ready, t.usable, t.reach = true, false, reach
	t.centre, t.scale = centreAhead(t.eye, t.motion, reach*tableSlack), 1/(reach*(1+2*tableSlack))
	t.bottom, t.top = -math.MaxFloat64, math.MaxFloat64
	rows := uint(1)
	for t.rowShift = fanDirectionBits; rows < maxTableRows && 8*rows < uint(len(near)); t.rowShift-- {
		rows *= 2
	}

	scratch := borrowShadeScratch()
	defer scratch.release()
	scratch.placed = scratch.placed[:0]
	var lengths [maxTableRows]int
	for _, slot := range near {
		wall := &segments[slot]
		if !(wall.extentFrom(t.centre)*t.scale < 1/leeway) {
			return // Rounding in float64 would start to count.
		}
		if placed, inRange := t.place(wall, rows); inRange {
			scratch.placed = append(scratch.placed, placed)
			t.bottom, t.top = max(t.bottom, wall.bottom), min(t.top, wall.top)
			for i := range placed.count {
				lengths[(placed.first+i)&(rows-1)]++
			}
		}
	}
	t.rowLength = max(1, (slices.Max(lengths[:])+7)/8)
	if t.usable = t.rowLength <= maxTablePacks; t.usable {
		t.fill(scratch.placed, rows)
	}
}

func (t *wallTable) place(wall *segment, rows uint) (placed placedWall, inRange bool) {
	distance := wall.distanceFrom(t.centre)
	if distance*t.scale > 1 {
		return placed, false
	}
	a, b := wall.a.minus(t.centre).times(t.scale), wall.b.minus(t.centre).times(t.scale)
	if a.dot(a) > 2 || b.dot(b) > 2 {
		a, b = cutToUnitSquare(a, b)
	}
	first, count := wall.sectorsFrom(t.centre, distance, t.reach*tableSlack*(1+leeway))
	shift := (t.rowShift - (fanDirectionBits - fanSectorBits)) % 64
	first, last := first>>shift, (first+count-1)>>shift
	return placedWall{a.plus(b).times(0.5), b.minus(a).times(0.5), first, min(last-first+1, rows)}, true
}

// cutToUnitSquare shortens a long wall, which would otherwise use up the precision of float32.
func cutToUnitSquare(a, b vec) (from, to vec) {
	firstX, lastX := sharesWithin(a.x, b.x, -1-leeway, 1+leeway)
	firstY, lastY := sharesWithin(a.y, b.y, -1-leeway, 1+leeway)
	return a.plus(b.minus(a).times(max(firstX, firstY))), a.plus(b.minus(a).times(min(lastX, lastY)))
}

func (t *wallTable) fill(walls []placedWall, rows uint) {
	count := int(rows) * t.rowLength
	t.packs = slices.Grow(t.packs[:0], count)[:count]
	for i := range t.packs {
		t.packs[i] = emptyWallPack
	}
	var used [maxTableRows]uint
	for _, wall := range walls {
		middleX, middleY := float32(wall.middle.x), float32(wall.middle.y)
		halfX, halfY, moment := float32(wall.half.x), float32(wall.half.y), float32(2*wall.middle.cross(wall.half))
		for i := range wall.count {
			row := (wall.first + i) & (rows - 1)
			pack, lane := &t.packs[int(row)*t.rowLength+int(used[row]/8)], used[row]%8
			pack.middleX[lane], pack.middleY[lane] = middleX, middleY
			pack.halfX[lane], pack.halfY[lane], pack.moment[lane] = halfX, halfY, moment
			used[row]++
		}
	}
}
