package snapshot

// Glance is as much of an AxesCell as a short move along the ground needs. It is a quarter of the size, so those of
// a large world's movers stay in the cache while every frame is written.
type Glance struct {
	newer uint64 // the last 8 strides
	older uint32 // and the 4 before
	rest  uint32 // from the lowest bit: 12 of X, 12 of Y, 4 of ChangedAt, and the most ticks back that it serves
}

const (
	glanceTicks = 12
	// LongTravel is more than a Glance can tell.
	LongTravel = 512
)

func (c *AxesCell) glance() Glance {
	level := min(c.ChangedAt-c.HeightChangedAt, glanceTicks)
	return Glance{c.newer, uint32(c.older), uint32(c.X&0xfff | c.Y&0xfff<<12 | c.ChangedAt&15<<24 | level<<28)}
}

// Ground returns two words that end in the 12 low bits of the axes.
func (g *Glance) Ground() (x, y uint64) { return uint64(g.rest), uint64(g.rest >> 12) }

// LastStride is Travel for the tick before the change.
func (g *Glance) LastStride() uint32 {
	if stride := uint8(g.newer); stride != longestStride && g.rest>>28 != 0 {
		return uint32(stride)
	}
	return LongTravel
}

// Travel is Trail.Travel for a base within the history, after which the cell changed. It is LongTravel if the height
// changed too, if a stride was 32 or more, or if base is more than 12 ticks before the change.
func (g *Glance) Travel(base uint64) uint32 {
	const ones, longs = 0x0101010101010101, 0xe0e0e0e0e0e0e0e0
	back := (g.rest>>24 - uint32(base) - 1) % HistoryTicks
	masks := &strideMasks[back]
	newer, older := g.newer&masks[0], uint64(g.older)&masks[1]
	if back >= g.rest>>28 || (newer|older)&longs != 0 {
		return LongTravel
	}
	return uint32(newer*ones>>56 + older*ones>>56)
}

// strideMasks pick the newest strides, by their count less one.
var strideMasks = func() (masks [HistoryTicks][2]uint64) {
	for i := range masks {
		masks[i] = [2]uint64{1<<(8*(i+1)) - 1, 1<<(8*max(i-7, 0)) - 1}
	}
	return masks
}()
