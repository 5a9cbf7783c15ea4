package predict

import (
	"unsafe"

	"github.com/sightline/sightline/ecs"
	"github.com/sightline/sightline/internal/schema"
)

// Route is how inputs pass from a cluster's gateways to its workers. The zero value is a server's.
type Route struct {
	// Lead is how many ticks early a gateway takes inputs, and so how much further ahead its clients run.
	Lead uint64
	// Exchange is called when the clients' inputs have been fed. It reports whether this node relays them.
	Exchange func() (relay bool)
}

// early returns the tick whose inputs are due, and tells the client that its reply came that much later than it did.
func (r *Route) early(q *Queue, tick uint64) uint64 {
	q.echo -= uint16(r.Lead)
	return tick + r.Lead
}

// Add appends an input that a gateway has checked. read fills in its value, and key is its first.
func (ins *Inputs) Add(kind *schema.Message, in Input, key ecs.Key, read func(value unsafe.Pointer) error) error {
	err := read(ins.spare(kind))
	if in.nextKey = key; err == nil {
		ins.add(kind, in)
	}
	return err
}
