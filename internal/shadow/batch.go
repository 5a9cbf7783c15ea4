package shadow

import (
	"encoding/binary"

	"github.com/sightline/sightline/internal/dense"
)

const (
	// fewTargets is how many targets are not worth a table.
	fewTargets = 8
	// tableBatch is how many lines go to the kernels at a time.
	tableBatch = 1024
	// linesPerVector is the fewest that placeLines takes.
	linesPerVector = 4
	// firstPacks is how many packs all lines meet before the blocked ones are dropped. Each later round is twice as long.
	firstPacks = 2
	// tableDoubt bounds the error of a score. With lengths cut to the unit square it is under 48 roundings of float32.
	tableDoubt = 4e-6
)

// lineBatch is what the kernels read and write.
type lineBatch struct {
	eye          vec
	scale, limit float64 // limit is the reach, squared
	bottom, top  float64
	fromX, fromY float32 // the eye, in the table's coordinates
	doubt        float32
	x, y, score  [tableBatch]float32
	target       [tableBatch]uint16
	open         [tableBatch / 8]byte // a bit for each line that is not blocked beyond doubt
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
	scratch := borrowShadeScratch()
	defer scratch.release()
	t, batch := s.table, &scratch.batch
	from := ground(s.eye).minus(t.centre).times(t.scale)
	batch.eye, batch.scale, batch.limit, batch.bottom, batch.top = ground(s.eye), t.scale, s.reach*s.reach, t.bottom, t.top
	batch.fromX, batch.fromY, batch.doubt = float32(from.x), float32(from.y), tableDoubt
	for next := 0; next < len(targets); next += tableBatch {
		start, end := min(next, len(targets)-linesPerVector), min(next+tableBatch, len(targets))
		s.clearBatch(batch, targets[start:end], answers[start:end:len(answers)], from.length())
	}
}

// clearBatch takes the walls nearest first. They block most lines, so few are left to meet the many that are farther.
// The eye is offCentre from the table's centre.
func (s *Shade) clearBatch(batch *lineBatch, targets []Point, answers []bool, offCentre float64) {
	t, lines := s.table, len(targets)
	plain := placeLines(batch, targets) && t.bottom <= s.eye.Height && s.eye.Height <= t.top
	clear(answers)
	for from, to := 0, firstPacks; lines > 0; from, to = to, 2*to {
		to = min(to, len(t.packs))
		scoreLines(batch, lines, t.packs[from:to])
		// A line that ends before the next walls begin has met all that it can.
		next := max(t.nearest[to]-offCentre-tableDoubt, 0)
		short, left := float32(next*next), 0
		for first := 0; first < lines; first += 64 {
			for bit := range dense.Ones(binary.LittleEndian.Uint64(batch.open[first/8:]) & (1<<uint(lines-first) - 1)) {
				i := first + bit
				x, y, score, target := batch.x[i], batch.y[i], batch.score[i], batch.target[i]
				if x*x+y*y < short || to == len(t.packs) {
					answers[target] = score > tableDoubt || s.clearByTree(targets[target])
				} else {
					batch.x[left], batch.y[left], batch.score[left], batch.target[left] = x, y, score, target
					left++
				}
			}
		}
		lines = left
	}
	for i := 0; i < len(targets) && !plain; i++ {
		// The table holds only the walls within reach, and takes each to block at every height.
		if at := &targets[i]; !s.reaches(at) || !answers[i] && (min(s.eye.Height, at.Height) < t.bottom || max(s.eye.Height, at.Height) > t.top) {
			answers[i] = s.Clear(*at)
		}
	}
}
