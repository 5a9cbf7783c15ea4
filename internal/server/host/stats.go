package host

import (
	"maps"
	"time"

	"github.com/sightline/sightline/ecs"
	"github.com/sightline/sightline/transport"
)

// PlayerStats describes one player's connection. The counts are totals since the player was added.
type PlayerStats struct {
	Player    ecs.PlayerID
	Connected bool
	// BytesSent and BytesReceived count what passed through the transport.
	BytesSent, BytesReceived uint64
	// RoundTrip is a running mean of the time from a frame to its ack. It is measured in whole ticks.
	RoundTrip time.Duration
	// Loss is the share of recent packets that did not reach the client.
	Loss float64
	// Entities counts what the player receives, and Backlog those of them whose news waits for a frame or an ack.
	Entities, Backlog int
	// FullFrames counts the frames that had no room for all the news. After any other, the client
	// holds just what the player received in that tick, but for what SlowBeyond delays.
	FullFrames uint64
	// InputsLost counts the inputs passed over, and InputsRefused those too far ahead or for another's entity.
	InputsLost, InputsRefused uint64
}

// ComponentStats describes one replicated type.
type ComponentStats struct {
	Name string
	// BytesSent counts its values in all frames so far, without the ids and headers around them.
	BytesSent uint64
}

// Totals count from the server's start, so they include the players who have left.
type Totals struct {
	BytesSent, BytesReceived uint64
	Joins, Resumes           uint64
	// Closed counts the connections that have ended, by reason. A broken link counts as TimedOut.
	Closed map[transport.Code]uint64
}

// One frame is counted in so many, or in so many ticks if that is rarer. That costs under a hundredth of even a small tick.
const framesPerSample, ticksPerSample = 256, 8

// chooseCounted picks the frame to measure at random, so that it keeps step with nothing in the game.
func (s *sender) chooseCounted() {
	frames := uint64(len(s.served))
	s.counted, s.tally.Weight = nil, max(framesPerSample, frames*ticksPerSample)
	if s.CountEveryFrame {
		s.tally.Weight = 1
	} else if chosen := s.sample.Uint64() % s.tally.Weight; chosen < frames {
		s.counted = s.served[chosen]
	}
}

// Components lists the replicated types in the schema's order.
func (s *sender) Components() []ComponentStats {
	components := make([]ComponentStats, len(s.tally.Bits))
	for i, bits := range s.tally.Bits {
		components[i] = ComponentStats{s.Snap.Columns[i].Name, bits / 8}
	}
	return components
}

// Totals returns a copy.
func (h *Host) Totals() Totals {
	totals := h.totals
	totals.Closed = maps.Clone(h.Lobby.Closer.Counts)
	for _, p := range h.list {
		if !p.left {
			totals.add(p.traffic)
		}
	}
	return totals
}

func (t *Totals) add(traffic traffic) {
	t.BytesSent += traffic.BytesSent
	t.BytesReceived += traffic.BytesReceived
}

type traffic struct {
	BytesSent, BytesReceived uint64
	fullFrames               uint64
	roundTrip                float64 // in ticks
}

func (t *traffic) noteRoundTrip(ticks uint64) {
	const weight = 1.0 / 8
	if t.roundTrip == 0 {
		t.roundTrip = float64(ticks)
	}
	t.roundTrip += weight * (float64(ticks) - t.roundTrip)
}

// Stats lists the players by id, and counts the handshakes under way.
func (h *Host) Stats() (players []PlayerStats, pending int) {
	for _, p := range h.list {
		if p.left {
			continue
		}
		stats := PlayerStats{
			Player: p.id, Connected: p.conn != nil, BytesSent: p.traffic.BytesSent, BytesReceived: p.traffic.BytesReceived,
			RoundTrip:  time.Duration(p.traffic.roundTrip * float64(time.Second) / float64(h.TickRate)),
			FullFrames: p.traffic.fullFrames, InputsLost: p.inputs.Lost, InputsRefused: p.inputs.Refused,
		}
		if r := p.receiver; r != nil {
			stats.Loss, stats.Entities, stats.Backlog = p.line.stream.Loss(), r.Len(), r.Backlog()
		}
		players = append(players, stats)
	}
	return players, h.Lobby.Strangers()
}
