package host

import (
	"github.com/sightline/sightline/ecs"
	"github.com/sightline/sightline/internal/server/replication"
)

const (
	// meteredPairs is about the most visible pairs whose frames are measured in one tick.
	meteredPairs = 4000
	// meterSeconds is how long a meter runs on after its last reading.
	meterSeconds = 3
)

// Reading says what the bytes of some frames were spent on. The frames are all of them, or else a random sample.
type Reading struct {
	// Frames is their whole size, and the rest are parts of it. All are in bits.
	Frames uint64
	replication.Detail
	Events []uint64 // by index
}

// A meter measures frames in detail, for as long as somebody reads it.
type meter struct {
	shares []meterShare // by thread
	until  uint64
	// In this tick it measures the players whose ids leave this remainder.
	divisor, remainder uint64
}

type meterShare struct {
	Reading
	tally *replication.Tally // for the frames that the server's own does not count
}

func (s *sender) newReading() Reading {
	detail := replication.Detail{Columns: make([]uint64, len(s.Snap.Columns)), Entities: map[ecs.Entity]uint64{}}
	return Reading{Detail: detail, Events: make([]uint64, len(s.Snap.Schema.Events))}
}

// ReadMeter returns what each thread has measured since the last call, or nil if the meter was not running. It then runs
// for a few seconds more.
func (s *sender) ReadMeter() (readings []Reading) {
	if s.meter == nil {
		s.meter = &meter{shares: make([]meterShare, len(s.threads))}
	}
	s.meter.until = s.Snap.Tick + meterSeconds*uint64(s.TickRate)
	for i := range s.meter.shares {
		share := &s.meter.shares[i]
		if share.tally == nil {
			share.tally = replication.NewTally(s.Snap)
		} else {
			readings = append(readings, share.Reading)
		}
		share.Reading = s.newReading()
	}
	return readings
}

func (s *sender) advanceMeter() {
	switch m := s.meter; {
	case m == nil:
	case s.Snap.Tick > m.until:
		s.meter = nil
	default:
		m.divisor = 1 + uint64(s.Viewers.Pairs())/meteredPairs
		m.remainder = s.sample.Uint64() % m.divisor
	}
}

func (m *meter) chooses(p *peer) bool { return uint64(p.id)%m.divisor == m.remainder }

func (s *sender) sendMetered(p *peer, t *thread, share *meterShare) {
	if t.scratch.Tally == nil {
		t.scratch.Tally = share.tally
	}
	before := p.traffic.BytesSent
	t.scratch.Tally.Detail, p.outbox.Spent = &share.Detail, share.Events
	s.sendFrame(p, t)
	t.scratch.Tally.Detail, p.outbox.Spent = nil, nil
	share.Frames += 8 * (p.traffic.BytesSent - before)
}
