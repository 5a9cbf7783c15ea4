package host

import (
	"time"

	"github.com/sightline/sightline/ecs"
)

// PlayerStats describes one player's connection. The counts are totals since the player was added.
type PlayerStats struct {
	Player    ecs.PlayerID
	Connected bool
	// BytesSent and BytesReceived count what passed through the transport.
	BytesSent, BytesReceived uint64
	// RoundTrip is a running mean of the time from a frame to its ack. It is measured in whole ticks.
	RoundTrip time.Duration
	// Loss is the share of recent frames that the client did not apply.
	Loss float64
	// Entities counts what the player receives, and Backlog those of them whose news waits for a frame or an ack.
	Entities, Backlog int
	// InputsLost counts the inputs passed over, and InputsRefused those too far ahead or for another's entity.
	InputsLost, InputsRefused uint64
}

type traffic struct {
	BytesSent, BytesReceived uint64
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
	for _, p := range h.peers {
		if p.left {
			continue
		}
		stats := PlayerStats{
			Player: p.id, Connected: p.conn != nil, BytesSent: p.traffic.BytesSent, BytesReceived: p.traffic.BytesReceived,
			RoundTrip:  time.Duration(p.traffic.roundTrip * float64(time.Second) / float64(h.TickRate)),
			InputsLost: p.inputs.Lost, InputsRefused: p.inputs.Refused,
		}
		if r := p.receiver; r != nil {
			stats.Loss, stats.Entities, stats.Backlog = r.Loss(), r.Len(), r.Backlog()
		}
		players = append(players, stats)
	}
	return players, int(h.pending.Load())
}
