package snapshot

import (
	"math"
	"unsafe"

	"github.com/sightline/sightline/ecs"
)

// Cell is one plain component of one entity: when it last changed, its recent strides, a word for each field, when
// each field last changed, and its references.
type Cell []uint64

const (
	changedAtWord = iota
	newerStridesWord
	olderStridesWord
	cellHeader

	// A stride is the most that any field moved in one tick. It takes a byte, and the last value means "or more".
	longestStride = math.MaxUint8
)

// ChangedAt is the last tick at which a field changed.
func (c Cell) ChangedAt() uint64 { return c[changedAtWord] }

// Fields returns the words of a component with so many fields, and the tick at which each last changed.
func (c Cell) Fields(count int) (words, changedAt []uint64) {
	return c[cellHeader : cellHeader+count], c[cellHeader+count : cellHeader+2*count]
}

// Refs returns the references of a component with so many fields.
func (c Cell) Refs(fields int) []ecs.Entity {
	words := c[cellHeader+2*fields:]
	return unsafe.Slice((*ecs.Entity)(unsafe.Pointer(unsafe.SliceData(words))), len(words))
}

func (c Cell) recordStride(tick, stride uint64) {
	shift := 8 * min(tick-c[changedAtWord], HistoryTicks)
	newer, older := c[newerStridesWord], c[olderStridesWord]
	c[olderStridesWord] = older<<shift | newer>>(64-shift) | newer<<(shift-64)
	c[newerStridesWord] = newer<<shift | min(stride, longestStride)
	c[changedAtWord] = tick
}

// Travel bounds how far any field now is from any value that it had since base, a tick before ChangedAt. It reads
// only the ticks after base, so it tells nothing of a time when the receiver could not see the entity.
func (c Cell) Travel(base uint64) uint64 {
	ticks := c[changedAtWord] - base
	if ticks > HistoryTicks {
		return math.MaxUint64
	}
	newer := c[newerStridesWord] & (1<<(8*ticks) - 1)
	older := c[olderStridesWord] & (1<<(8*(max(ticks, 8)-8)) - 1)
	const ones, highs, evens = 0x0101010101010101, 0x8080808080808080, 0x00ff00ff00ff00ff
	if ((^newer-ones)&newer|(^older-ones)&older)&highs != 0 { // some byte is longestStride
		return math.MaxUint64
	}
	pairs := newer&evens + newer>>8&evens + older&evens + older>>8&evens
	return pairs * 0x0001000100010001 >> 48
}
