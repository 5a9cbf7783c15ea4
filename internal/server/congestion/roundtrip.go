package congestion

// roundTrip is in ticks.
type roundTrip struct {
	base, last uint32
	// wobble is a running mean of how far one differs from the last.
	wobble, samples float32
}

func (r *roundTrip) note(ticks uint32) {
	const remembered = 32
	if r.base == 0 {
		r.base, r.last = ticks, ticks
	}
	// Only falls count: a queue that grows is no jitter.
	r.samples = min(r.samples+1, remembered)
	r.wobble += (float32(max(r.last, ticks)-ticks) - r.wobble) / (r.samples + 1)
	r.base, r.last = min(r.base, ticks), ticks
}

func (r *roundTrip) jitter() uint32 { return uint32(6 * r.wobble) }
