package predict

// clockWindow is how many updates a slow packet is remembered for.
const clockWindow = 128

// peak is the largest sample of the last one to two windows.
type peak struct {
	current, previous int64
	since             uint64
	known             bool
}

func (p *peak) add(sample int64, update uint64) {
	switch {
	case !p.known || update-p.since >= 2*clockWindow || sample < p.value()-MaxLead/4:
		*p = peak{sample, sample, update, true} // all that is remembered is out of date
	case update-p.since >= clockWindow:
		p.previous, p.current, p.since = p.current, sample, update
	default:
		p.current = max(p.current, sample)
	}
}

func (p *peak) value() int64 { return max(p.current, p.previous) }

// clock keeps a client's tick just far enough ahead that its inputs reach the server in time.
//
// Each reply is stamped with the client's count of updates, and the frame of the tick that it arrived for echoes the
// stamp. So tick minus stamp is how far ahead an input had to be, with no estimate of either direction's latency.
type clock struct {
	tick, updates uint64
	needed        peak
	margin        int64
	samples       int
}

// warmUp is how many echoes the clock takes before it starts, so that the first inputs allow for jitter too.
const warmUp = 4

func (c *clock) observe(frameTick, stamp uint64) {
	c.samples++
	c.needed.add(int64(frameTick-stamp), c.updates)
}

// steps returns how many ticks to simulate in this update: one, or to adjust, none or two. It jumps when it is far
// behind, and waits when no frame has come for too long to predict.
func (c *clock) steps(frameTick uint64) (steps int, jumped bool) {
	if c.samples < warmUp {
		return 0, false
	}
	const farBehind = 8
	wanted := max(uint64(int64(c.updates)+c.needed.value()+c.margin), frameTick+1)
	wanted = min(wanted, frameTick+MaxLead-1)
	switch behind := int64(wanted - c.tick); {
	case behind > farBehind || c.tick < frameTick:
		c.tick = wanted - 1
		return 1, true
	case behind > 1:
		return 2, false
	case behind > 0:
		return 1, false
	case c.tick+1 >= frameTick+MaxLead || c.updates%2 == 0 && behind < 0:
		return 0, false
	}
	return 1, false
}
