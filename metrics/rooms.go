package metrics

import (
	"maps"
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
	ended          sum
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
	c.ended.addCounters(&last)
	if err == nil {
		c.closed++
	} else {
		c.failed++
	}
}

func (c *roomsCollector) total() *sightline.Stats {
	var all sum
	door := c.hub.Stats()
	all.Handshakes = door.Handshakes
	all.addCounters(&sightline.Stats{Traffic: sightline.Traffic{Closed: door.Closed}})
	c.mu.Lock()
	defer c.mu.Unlock()
	all.addCounters(c.ended.stats())
	for _, copied := range c.open {
		room := copied.Load()
		all.addCounters(room)
		all.Pairs += room.Pairs
		all.Handshakes += room.Handshakes
		all.Players = append(all.Players, room.Players...)
	}
	return all.stats()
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

// sum adds up the Stats of servers.
type sum struct {
	sightline.Stats
	componentBytes map[string]uint64
}

func (s *sum) addCounters(more *sightline.Stats) {
	if s.componentBytes == nil {
		s.componentBytes, s.Closed = map[string]uint64{}, map[transport.Code]uint64{}
	}
	s.Total.Receive += more.Total.Receive
	s.Total.Simulate += more.Total.Simulate
	s.Total.Commit += more.Total.Commit
	s.Total.Serialize += more.Total.Serialize
	s.BytesSent += more.BytesSent
	s.BytesReceived += more.BytesReceived
	s.Joins += more.Joins
	s.Resumes += more.Resumes
	for code, count := range more.Closed {
		s.Closed[code] += count
	}
	for _, component := range more.Components {
		s.componentBytes[component.Name] += component.BytesSent
	}
}

func (s *sum) stats() *sightline.Stats {
	stats := s.Stats
	stats.Closed = maps.Clone(s.Closed)
	for name, bytes := range s.componentBytes {
		stats.Components = append(stats.Components, sightline.ComponentStats{Name: name, BytesSent: bytes})
	}
	return &stats
}
