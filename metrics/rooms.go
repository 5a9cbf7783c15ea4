package metrics

import (
	"sync"
	"sync/atomic"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/sightline/sightline"
	"github.com/sightline/sightline/rooms"
	"github.com/sightline/sightline/transport"
)

// No series names a room, for the same reason that none names a player.
var (
	openRooms  = describe("rooms", "Rooms that have not ended.")
	endedRooms = describe("ended_rooms_total", "Rooms that have ended.", "cause")
)

type roomsCollector struct {
	*collector
	hub *rooms.Hub

	mu   sync.Mutex
	open map[*rooms.Room]*atomic.Pointer[sightline.Stats]
	// ended has the counters of the rooms that have ended, so that no sum ever falls.
	ended          sightline.Stats
	closed, failed int
}

// NewRoomsCollector reports the sum of all of a hub's rooms, past and present, under the names that [NewCollector] uses.
// It follows those that are opened from now on, and asks those that are open to join in at their next tick.
func NewRoomsCollector(hub *rooms.Hub) prometheus.Collector {
	c := &roomsCollector{collector: newCollector(), hub: hub, open: map[*rooms.Room]*atomic.Pointer[sightline.Stats]{}}
	c.read = c.total
	hub.OnEnd(c.retire)
	hub.OnOpen(c.add)
	for _, room := range hub.Rooms() {
		room.Server().Do(func() { c.add(room) })
	}
	return c
}

func (c *roomsCollector) add(room *rooms.Room) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.open[room] == nil {
		c.open[room] = c.follow(room.Server())
	}
}

func (c *roomsCollector) retire(room *rooms.Room, err error) {
	last := room.Server().Stats()
	c.mu.Lock()
	defer c.mu.Unlock()
	delete(c.open, room)
	addCounters(&c.ended, &last)
	if err == nil {
		c.closed++
	} else {
		c.failed++
	}
}

func (c *roomsCollector) total() *sightline.Stats {
	door := c.hub.Stats()
	all := &sightline.Stats{Handshakes: door.Handshakes}
	addCounters(all, &sightline.Stats{Traffic: sightline.Traffic{Closed: door.Closed}})
	c.mu.Lock()
	defer c.mu.Unlock()
	addCounters(all, &c.ended)
	for _, copied := range c.open {
		room := copied.Load()
		addCounters(all, room)
		all.Pairs += room.Pairs
		all.Handshakes += room.Handshakes
		all.Players = append(all.Players, room.Players...)
	}
	return all
}

func (c *roomsCollector) Describe(out chan<- *prometheus.Desc) {
	c.collector.Describe(out)
	out <- componentBytes // it has no series before the first room
	out <- openRooms
	out <- endedRooms
}

func (c *roomsCollector) Collect(out chan<- prometheus.Metric) {
	c.collector.Collect(out)
	c.mu.Lock()
	open, closed, failed := len(c.open), c.closed, c.failed
	c.mu.Unlock()
	emitter(out).gauge(openRooms, float64(open))
	emitter(out).counter(endedRooms, float64(closed), "closed")
	emitter(out).counter(endedRooms, float64(failed), "failed")
}

// addCounters adds those of a server's figures that never fall to a sum.
func addCounters(sum, more *sightline.Stats) {
	if sum.Closed == nil {
		sum.Closed = map[transport.Code]uint64{}
	}
	sum.Total.Receive += more.Total.Receive
	sum.Total.Simulate += more.Total.Simulate
	sum.Total.Commit += more.Total.Commit
	sum.Total.Serialize += more.Total.Serialize
	sum.BytesSent += more.BytesSent
	sum.BytesReceived += more.BytesReceived
	sum.Joins += more.Joins
	sum.Resumes += more.Resumes
	for code, count := range more.Closed {
		sum.Closed[code] += count
	}
	sum.Components = sumByName(append(sum.Components, more.Components...))
}
