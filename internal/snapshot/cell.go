package snapshot

import (
	"math"
	"math/bits"
	"unsafe"

	"github.com/sightline/sightline/ecs"
	"github.com/sightline/sightline/internal/schema"
)

// Cell is one plain component of one entity: when it last changed, its recent strides, a word for each field, when
// each field that is sent apart last changed, and its references.
type Cell []uint64

const (
	cellHeader = 3 // words of a trail

	// A stride is the most that any field moved in one tick. It takes a byte, and the last value means "or more".
	longestStride = math.MaxUint8
)

// cellWidth pads a small cell so that it never straddles two cache lines.
func cellWidth(plan *schema.Plan) int {
	const wordsPerLine = 8
	width := refsWord(plan) + len(plan.Refs)
	if width < wordsPerLine {
		return 1 << bits.Len(uint(width-1))
	}
	return width
}

func refsWord(plan *schema.Plan) int { return cellHeader + 2*len(plan.Fields) - plan.Together }

// fields returns a word for each field, and the tick at which each of those after the first plan.Together last changed.
func (c Cell) fields(plan *schema.Plan) (words, changedAt []uint64) {
	end := cellHeader + len(plan.Fields)
	return c[cellHeader:end], c[end:refsWord(plan)]
}

// Refs returns the references.
func (c Cell) Refs(plan *schema.Plan) []ecs.Entity {
	return unsafe.Slice((*ecs.Entity)(unsafe.Pointer(unsafe.SliceData(c[refsWord(plan):]))), len(plan.Refs))
}

// A trail is the head of a cell: when it last changed, and by how much in that tick and those before.
type trail struct {
	changedAt    uint64
	newer, older uint64
}

func (c Cell) trail() *trail { return (*trail)(unsafe.Pointer((*[cellHeader]uint64)(c))) }

func (t *trail) record(tick, stride uint64) {
	if shift := 8 * (tick - t.changedAt); shift == 8 {
		t.older, t.newer = t.older<<8|t.newer>>56, t.newer<<8
	} else {
		t.older, t.newer = t.older<<shift|t.newer>>(64-shift)|t.newer<<(shift-64), t.newer<<shift
	}
	t.changedAt, t.newer = tick, t.newer|min(stride, longestStride)
}

// travel is that of Snapshot.Since.
func (t *trail) travel(base uint64) uint64 {
	ticks := t.changedAt - base
	if ticks > HistoryTicks {
		return math.MaxUint64
	}
	newer := t.newer & (1<<(8*ticks) - 1)
	older := t.older & (1<<(8*(max(ticks, 8)-8)) - 1)
	const ones, highs, evens = 0x0101010101010101, 0x8080808080808080, 0x00ff00ff00ff00ff
	if ((^newer-ones)&newer|(^older-ones)&older)&highs != 0 { // some byte is longestStride
		return math.MaxUint64
	}
	pairs := newer&evens + newer>>8&evens + older&evens + older>>8&evens
	return pairs * 0x0001000100010001 >> 48
}
