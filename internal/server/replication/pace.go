package replication

import (
	"cmp"
	"math"
	"slices"
)

// Interval slows the updates of entities beyond a distance from the player's pawn to one in so many ticks.
type Interval struct {
	Beyond float64
	Ticks  int
}

// Intervals may be in any order. The slowest that applies counts.
type Intervals []Interval

// nearest returns the least distance beyond which something is slowed.
func (intervals Intervals) nearest() float64 {
	return slices.MinFunc(intervals, func(a, b Interval) int { return cmp.Compare(a.Beyond, b.Beyond) }).Beyond
}

// A turn says how often an entity is updated for one player.
type turn struct {
	period   uint32
	favoured bool
}

func (t turn) now() turn { return turn{1, t.favoured} }

// from returns the first turn from a tick on. Ids spread the turns evenly over the ticks.
func (t turn) from(tick uint64, id netID) uint64 {
	period := uint64(t.period)
	if period&(period-1) == 0 {
		return tick + -(tick+uint64(id))&(period-1)
	}
	return tick + (period-(tick+uint64(id))%period)%period
}

// Levels are the logarithms of periods, in steps of 1/levelSteps.
const (
	levelSteps   = 256
	slowestLevel = 10 * levelSteps
)

// levelOf is near enough to a weight's logarithm, and unlike math.Log2 is the same on every machine.
func levelOf(weight float32) int32 {
	const fractionDropped, bulge = 23 - 8, 3 * levelSteps
	line := int32(math.Float32bits(weight)>>fractionDropped) - int32(math.Float32bits(1)>>fractionDropped)
	fraction := line & (levelSteps - 1)
	return line + fraction*(levelSteps-fraction)/bulge
}

// turnOf gives the player's own entities a turn in every tick.
func (r *Receiver) turnOf(id netID, scratch *Scratch) turn {
	if r.Snap.Nodes[r.updates.slots[id]].Owner == r.player.ID {
		return turn{1, true}
	}
	return r.turnOfOther(id, scratch)
}

// turnOfOther gives an entity the longer of two periods: what the room in the frames allows, and what SlowBeyond asks for.
// The first is a power of two, so that receivers can share the encoding of an update.
func (r *Receiver) turnOfOther(id netID, scratch *Scratch) turn {
	at, weightLevel := r.updates.slots[id], int32(0)
	if r.Snap.Priorities.Len() > 0 {
		if weight := r.Snap.Priorities.Get(at).Weight; weight > 0 {
			weightLevel = min(max(levelOf(weight), -slowestLevel), slowestLevel)
		}
	}
	t := turn{1, weightLevel > 0}
	if level := r.updates.lagging.pace.level; level > 0 {
		// Between two whole levels, some groups of eight ids have the one period, and the rest the other. They take
		// turns, but slowly, since a change of period spoils a prediction.
		const goldenRatio, roundTicks = 157, 192
		dither := int32(uint8(id/8*goldenRatio + uint32(r.Snap.Tick*levelSteps/roundTicks)))
		t.period = 1 << (min(max(level-weightLevel+dither, 0), slowestLevel) / levelSteps)
	}
	if r.Intervals != nil {
		squared := scratch.nearest.squaredDistance(r, at)
		for _, interval := range r.Intervals {
			if squared > interval.Beyond*interval.Beyond {
				t.period = max(t.period, uint32(min(interval.Ticks, math.MaxInt32)))
			}
		}
	}
	return t
}

// pace finds the lowest level at which one player's updates fit in their frames.
type pace struct {
	level int32
	// updateBits is the size of the last frames' lagging updates.
	updateBits int32
	// lateFrames counts the last frames in a row that left some id late, up to patience.
	lateFrames int32
	// recovered is set once the lowest level leaves room to spare.
	recovered bool
}

// patience is for how many frames the late ids get only the room that the others leave.
const patience = 8

// load is what one frame's updates took and wanted.
type load struct {
	currentBits, dueBits int
	// Of the ids whose turn it was, so many were served, and so many missed it. late counts all that still wait.
	served, missed, late int
	// ticks have passed since the frame before, and share is the bits that updates may take in each.
	ticks, share int
}

// overflow goes at once to a level that should do for records of so many bits in each tick. It allows for the first
// updates at a new period, which cannot be predicted. They cost more the longer that is, up to the cost of a state.
func (p *pace) overflow(bits, share int) {
	const unpredictedCost, stateCost = 2.5, 6
	if bits > share {
		short := levelOf(float32(bits) / float32(share))
		p.level = min(max(p.level, short+min(levelOf(unpredictedCost)+short/2, levelOf(stateCost))), slowestLevel)
		p.updateBits, p.recovered = math.MaxInt16, false // the size is not measured yet
	}
}

// roomForLate is how much of some room the due ids must leave to those that are late. It is the last resort,
// since each id that then misses its turn is late too, and costs more than it would have.
func (p *pace) roomForLate(late, room int) int {
	const lateCost, leastBits = 2, 32
	if p.lateFrames < patience {
		return 0
	}
	return int(min(int64(room/8), int64(late)*lateCost*int64(max(p.updateBits, leastBits))))
}

// canStop ends the slowing if it has run its course, or at once if all that lags would easily fit in every tick.
func (p *pace) canStop(lagging, currentBits, share int) bool {
	fitsEasily := int64(lagging)*int64(p.updateBits)+int64(currentBits) <= int64(share/2)
	if p.level == 0 || !fitsEasily && !p.recovered {
		return false
	}
	p.level, p.recovered = 0, false
	return true
}

func (p *pace) adjust(l *load) {
	if l.served > 0 {
		p.updateBits = int32(l.dueBits / l.served)
	}
	p.lateFrames = min(p.lateFrames+1, patience)
	if l.late == 0 {
		p.lateFrames = 0
	}
	if p.level == 0 && l.late == 0 {
		return
	}
	// The aim is in 1/levelSteps of the share. It leaves a little room for chance, and what would soon serve those that are late.
	forLate := int64(l.late) * int64(p.updateBits) / 2 * levelSteps / int64(l.share)
	aim := max(levelSteps*15/16-forLate, levelSteps*5/8)
	wanted := int64(l.currentBits+l.dueBits) + int64(l.missed)*int64(l.dueBits+8)/int64(max(l.served, 1))
	excess := min(wanted*levelSteps/int64(l.share)/int64(l.ticks)-aim, levelSteps)
	// A change of level takes a whole period to show, so longer periods are changed more gently.
	step := excess * int64(l.ticks) / (2 + 1<<min(p.level/levelSteps, 4))
	p.level = int32(min(max(int64(p.level)+step, int64(min(p.level, 1))), slowestLevel))
	p.recovered = p.level == 1 && excess < -levelSteps/16 // with less to spare, a frame would soon overflow again
}
