package replication

import (
	"iter"
	"slices"

	"github.com/sightline/sightline/ecs"
	"github.com/sightline/sightline/internal/dense"
	"github.com/sightline/sightline/internal/frame"
)

// A departure is an id that a command in flight may still name.
type departure struct {
	id           netID
	entity       ecs.Entity
	since, until uint64
	remembered   bool
	// earlier is, for each key, 1 + the place of the departure before it with the same value.
	earlier [departureKeys]uint32
}

// The keys by which a departure is found.
const (
	byNetID = iota
	byEntityID
	departureKeys
)

// departures are indexed only when they are searched, which for most players is seldom. Without the index, a command
// full of references could stall the tick.
type departures struct {
	list    []departure // oldest first
	latest  [departureKeys]dense.Table[uint32]
	indexed int
}

func (ds *departures) add(d departure) {
	if len(ds.list) == cap(ds.list) {
		ds.list = slices.DeleteFunc(ds.list, func(old departure) bool { return old.until+frame.GraceTicks <= d.until })
		*ds = departures{list: slices.Grow(ds.list, len(ds.list)+16)}
	}
	ds.list = append(ds.list, d)
}

// with visits the departures that have a value for a key, newest first.
func (ds *departures) with(key int, value uint32) iter.Seq[*departure] {
	return func(yield func(*departure) bool) {
		ds.index()
		for at := ds.latest[key].Get(value); at != 0 && yield(&ds.list[at-1]); {
			at = ds.list[at-1].earlier[key]
		}
	}
}

func (ds *departures) index() {
	for ; ds.indexed < len(ds.list); ds.indexed++ {
		d := &ds.list[ds.indexed]
		for key, value := range [departureKeys]uint32{byNetID: d.id, byEntityID: d.entity.ID()} {
			latest := ds.latest[key].Put(value)
			d.earlier[key], *latest = *latest, uint32(ds.indexed+1)
		}
	}
}
