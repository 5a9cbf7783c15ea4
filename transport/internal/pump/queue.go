package pump

import (
	"slices"
	"sync"
	"time"

	"github.com/sightline/sightline/transport"
)

type packet struct {
	queuedAt time.Duration
	size     int
	buffer   [transport.MaxPacket]byte
}

// All connections share their buffers, so that one burst does not cost a connection memory for life.
var packets = sync.Pool{New: func() any { return new(packet) }}

func newPacket(data []byte) *packet {
	p := packets.Get().(*packet)
	p.size = copy(p.buffer[:], data)
	return p
}

func (p *packet) bytes() []byte { return p.buffer[:p.size] }

// queue holds packets, oldest first.
type queue []*packet

// push reports whether it dropped the oldest packet to stay within the limit.
func (q *queue) push(p *packet, limit int) (dropped bool) {
	dropped = len(*q) == limit
	if dropped {
		q.drop(1)
	}
	*q = append(*q, p)
	return dropped
}

func (q *queue) pop() *packet {
	oldest := (*q)[0]
	*q = slices.Delete(*q, 0, 1)
	return oldest
}

func (q *queue) drop(count int) {
	for _, p := range (*q)[:count] {
		packets.Put(p)
	}
	*q = slices.Delete(*q, 0, count)
}

// dropStale measures age from the newest packet, so that only what has been overtaken is lost.
func (q *queue) dropStale(maxAge time.Duration) {
	if len(*q) == 0 {
		return
	}
	newest := (*q)[len(*q)-1].queuedAt
	q.drop(slices.IndexFunc(*q, func(p *packet) bool { return newest-p.queuedAt <= maxAge }))
}
