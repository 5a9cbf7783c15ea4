package spatial

import "math/bits"

// lanes is how many items a block holds: one for each bit of a mask.
const lanes = 64

// A block holds the items inside its bounds. This is only its head, one cache line long, apart from its contents.
type block struct {
	bounds   Box
	live     uint64 // the lanes in use
	replaced uint64 // the lanes that were emptied in this step
	sized    uint64 // the lanes whose items have a size
	version  uint32 // rises when the bounds change or the block is retired
}

func (b *block) count() int { return bits.OnesCount64(b.live) }

// spot is where an item is kept: its block's number times lanes, plus its lane. Block 0 does not exist.
type spot uint32

func spotOf(number uint32, lane int) spot { return spot(number*lanes) + spot(lane) }

func (s spot) number() uint32 { return uint32(s / lanes) }

func (s spot) lane() int { return int(s % lanes) }

func (s spot) bit() uint64 { return 1 << (s % lanes) }

// contents are a block's lanes.
type contents struct {
	rough roughLanes
	ids   [lanes]uint32
}

// roughLanes are places in float32, which is half the memory and twice the lanes to an instruction.
// A cache line holds both coordinates of eight lanes.
type roughLanes [lanes / 8]struct{ x, y [8]float32 }

func (r *roughLanes) set(at spot, x, y float64) {
	eight := &r[at%lanes/8]
	eight.x[at%8], eight.y[at%8] = float32(x), float32(y)
}
