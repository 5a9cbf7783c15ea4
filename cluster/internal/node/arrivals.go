package node

import (
	"slices"

	"github.com/sightline/sightline/cluster/internal/link"
)

// Arrivals keeps packets until the node reaches their ticks, so that a node that is late sees the others as it would on time.
type Arrivals struct {
	// waiting has each worker's in the order in which they came, and is otherwise by tick.
	waiting []arrival
	// newest has the tick of the last packet that was taken from each.
	newest map[*Peer]uint64
}

type arrival struct {
	from *Peer
	*link.Packet
}

// add keeps to the order of ticks, so that an event comes before those that it has caused on other workers.
func (as *Arrivals) add(from *Peer, packet *link.Packet) {
	at := len(as.waiting)
	for at > 0 && as.waiting[at-1].from != from && as.waiting[at-1].Tick > packet.Tick {
		at--
	}
	as.waiting = slices.Insert(as.waiting, at, arrival{from, packet})
}

// take removes the packets that are due, but none that came after one from the same worker that is not.
func (as *Arrivals) take(due func(arrival) bool) (taken []arrival) {
	var held []*Peer
	as.waiting = slices.DeleteFunc(as.waiting, func(a arrival) bool {
		if slices.Contains(held, a.from) {
			return false
		} else if !due(a) {
			held = append(held, a.from)
			return false
		}
		taken, as.newest[a.from] = append(taken, a), a.Tick
		return true
	})
	return taken
}

// Age is how many later ticks of a worker's are about to be committed together with one.
func (as *Arrivals) Age(from *Peer, tick uint64) uint64 {
	return max(as.newest[from], tick) - tick
}
