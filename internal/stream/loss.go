package stream

import "math"

// lossMeter estimates a link's loss from the acks, and says how much parity that calls for.
type lossMeter struct {
	// parts and lost fade, so that they stand for the last few hundred parts.
	parts, lost float32
	counted     uint8
	// thrifty is set while frames are full, so that each byte of parity puts off a byte of news.
	thrifty bool
	// waryFor counts the parts for which parity still reaches as far back as it may, since it last fell short.
	waryFor int16
	// suspectFor counts those that get parity after a restart, until the client has counted the loss behind it.
	suspectFor int16
	// excusedFor counts those whose losses are put down to congestion, which parity would only make worse.
	excusedFor int16
	// forOne is parityFor(1), which each frame asks several times. Whatever changes the fields above renews it.
	forOne int16
}

const (
	// A new link's losses are taken to be among at least so many parts.
	presumedParts   = 40
	rememberedParts = 256
	forgotten       = 0.1 // of one loss
	// Below leastLoss in each frame, a rare restart costs less than parity. Past mostLoss no game is playable.
	leastLoss, mostLoss = 0.005, 0.6

	// Parity covers the parts of so many ticks before its own. The longer is all that the rules on hidden things allow.
	usualReach, longestReach = 1, 4
	// Past heavyLoss, runs of losses are common even if each is by chance.
	heavyLoss = 0.09
)

func (m *lossMeter) note(parts uint64, counted uint8) {
	if m.excusedFor == 0 {
		m.parts, m.lost = m.parts+float32(parts), m.lost+float32(counted-m.counted)
	}
	m.counted = counted
	passed := int16(min(parts, rememberedParts))
	m.waryFor, m.suspectFor, m.excusedFor = max(0, m.waryFor-passed), max(0, m.suspectFor-passed), max(0, m.excusedFor-passed)
	if m.parts > rememberedParts {
		m.lost *= rememberedParts / m.parts
		m.parts = rememberedParts
	}
	if m.lost < forgotten {
		m.lost = 0
	}
	m.renew()
}

func (m *lossMeter) renew() { m.forOne = int16(m.estimateParity(1)) }

func (m *lossMeter) excuse() {
	m.excusedFor, m.suspectFor = 2*presumedParts, 0
	m.renew()
}

func (m *lossMeter) setThrifty(thrifty bool) {
	if thrifty != m.thrifty {
		m.thrifty = thrifty
		m.renew()
	}
}

func (m *lossMeter) noteRestart() {
	if m.excusedFor > 0 {
		return
	}
	if m.parityFor(1) > 0 {
		m.waryFor = rememberedParts
	}
	m.suspectFor = presumedParts
	m.renew()
}

func (m *lossMeter) share() float64 {
	return min(float64(m.lost/max(m.parts, presumedParts)), mostLoss)
}

// parityFor counts the parity packets for a frame of so many parts.
func (m *lossMeter) parityFor(parts int) int {
	if parts == 1 {
		return int(m.forOne)
	}
	return m.estimateParity(parts)
}

// estimateParity is the losses to expect, and a margin for chance.
func (m *lossMeter) estimateParity(parts int) int {
	deviations := 2.2
	if m.thrifty { // parity then reaches over more frames, among which chance evens out
		deviations = 1.3
	}
	if m.lost == 0 && m.suspectFor == 0 {
		return 0
	}
	loss := m.share()
	expected := float64(float64(parts) * loss)
	if expected < leastLoss {
		return int(min(m.suspectFor, 1))
	}
	return int(math.Ceil((expected + float64(deviations*math.Sqrt(expected))) / (1 - loss)))
}

// leastParts is into how many parts a frame of some bytes is cut even if it fits in fewer. Parity is as long as a part.
func (m *lossMeter) leastParts(bytes int) int {
	const smallestPart, thriftyParts = 48, 4
	if !m.thrifty || m.parityFor(1) == 0 {
		return 1
	}
	return min(max(bytes/smallestPart-1, 1), thriftyParts)
}

func (m *lossMeter) reach() uint64 {
	if m.waryFor > 0 || m.thrifty || m.share() > heavyLoss {
		return longestReach
	}
	return usualReach
}
