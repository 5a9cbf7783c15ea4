package worker

import (
	"time"

	"github.com/sightline/sightline/cluster/internal/letter"
	"github.com/sightline/sightline/cluster/internal/node"
)

// timetable keeps an entity from missing a tick while its parcel is being stored. The old worker announces the parcel at
// once, and the new one puts off its next tick until that has come. It then catches up with the clock.
type timetable struct {
	clock   *node.Clock
	network *node.Network

	// expected has the tick of the parcel that was announced on each route.
	expected map[route]uint64
	// punctualAt is the last tick that ended in time for an announcement.
	punctualAt uint64
}

// An announcement is of a parcel that is not yet stored.
type announcement struct {
	From, To uint16
	Tick     uint64
}

// open reports that entities may leave at the end of this tick. A worker that is late keeps them, since the others have begun
// their next tick, and so that two workers cannot make each other ever later. One that stays late must let them go.
func (tt *timetable) open() bool {
	if tt.clock.Left() > tt.clock.Period()/4 {
		tt.punctualAt = tt.clock.Tick
	}
	return !tt.keeping()
}

// keeping reports that the last tick let no entity leave.
func (tt *timetable) keeping() bool {
	return tt.punctualAt < tt.clock.Tick && tt.clock.Tick <= tt.punctualAt+tt.clock.Heartbeat
}

func (tt *timetable) announce(p *outgoing) {
	tt.network.TellAtOnce(tt.network.WorkerOf(p.To), letter.New(letter.Announcement, 0, announcement{p.From, p.To, p.Tick}, nil))
}

func (tt *timetable) expect(a announcement) { tt.expected[route{a.From, a.To}] = a.Tick }

func (tt *timetable) arrive(way route, tick uint64) {
	if tt.expected[way] <= tick {
		delete(tt.expected, way)
	}
}

// complete reports that no parcel for the next tick is on its way.
func (tt *timetable) complete() bool {
	for way, tick := range tt.expected {
		if tick == tt.clock.Tick {
			return false
		} else if tick < tt.clock.Tick {
			delete(tt.expected, way)
		}
	}
	return true
}

// patience is how much longer the next tick can wait, and still be caught up with.
func (tt *timetable) patience() time.Duration {
	return tt.clock.Left() + time.Duration(tt.clock.Heartbeat)*tt.clock.Period()
}
