package replica

import (
	"cmp"
	"iter"
	"math"

	"github.com/sightline/sightline/cluster/internal/grid"
	"github.com/sightline/sightline/ecs"
	"github.com/sightline/sightline/internal/cache"
	"github.com/sightline/sightline/spatial"
)

// Entry is what a node knows of one entity. Unless it is Shown, its Entity has no components, and only keeps a place
// for references.
type Entry struct {
	hot
	Identity
	places [purposes]uint32

	referencedIn uint64 // the last sweep before something referred to it
	// For a copy with no source: the tick at which it is given up.
	expiresAt uint64
	// These are the last ticks after which the node became its authority, and ceased to be.
	assumedAt, yieldedAt uint64
	// ShownAt is the tick after which it last came into the node's world from another's, or 0.
	ShownAt uint64
	// Guest is set on the authority while the entity keeps the audiences that it came with.
	Guest bool

	// For the authority: unknown names a component that cannot go with it, and Cover has the regions that its place
	// touches, and those whose band it is in.
	unknown error
	Cover   [2]grid.Span
	// acquisitions are by ascending player.
	acquisitions []Acquisition
}

// hot is all of an entry that a change reads, since a large world waits on memory more than it computes.
type hot struct {
	Parts
	Entity ecs.Entity
	// Own is set on the authority. Any other that is Shown is a copy.
	Own, Shown bool

	// For a copy. It is recorded while it has parts, and seeing while its sight matters to a gateway's players.
	recorded, inTransit, unconfirmed, visiting, dead, seeing bool
	source                                                   *Source

	// For the authority. Misplaced is set for one that was populated outside its region, which has no border to flap across.
	queued, moved, readdress, policyChanged, Misplaced bool
	firstChange, lastChange                            int32
	deliveries                                         []delivery
	// Leeway is where it can move without a change in who needs it.
	Leeway spatial.Box
}

// ByAge orders entries by birth.
func ByAge(a, b *Entry) int { return cmp.Compare(a.ID, b.ID) }

// Identity says which entity a message is about, and on whose authority.
type Identity struct {
	// ID is the same on every node, is never used again, and orders entities by birth.
	ID uint64
	// Epoch rises with each change of authority, so that what a former one says can be told apart.
	Epoch  uint64
	Region uint16
}

// AssumedAt is the tick after which the node last took the entity over, or 0.
func (e *Entry) AssumedAt() uint64 { return e.assumedAt }

// CommittedAt returns when a worker committed the state that the entity had at a tick: a tick later while it was a ghost.
func (e *Entry) CommittedAt(tick float64) float64 {
	assumed, yielded := float64(e.assumedAt), float64(e.yieldedAt)
	switch {
	case !e.Own && tick > yielded:
		return tick + 1
	case e.assumedAt == 0 || tick >= assumed+1 || e.Own && e.yieldedAt != 0 && tick <= yielded:
		return tick
	case tick <= assumed-1:
		return tick + 1
	}
	// The state that it came with was never committed, so one commit has two ticks' changes.
	return assumed + (tick-(assumed-1))/2
}

// NoRegion is that of a newborn until its worker has given it one.
const NoRegion = math.MaxUint16

// run is how many entries are fetched at once.
const run = 64

// fetch asks for the memory that changing some entries will read. Any may be nil.
func fetch(entries []*Entry) {
	for _, e := range entries {
		if e != nil {
			cache.FetchAll(&e.hot)
		}
	}
	for _, e := range entries {
		if e != nil {
			cache.FetchSlice(e.Parts)
			cache.FetchSlice(e.deliveries)
		}
	}
}

// Fetched visits entries in order, having asked for their memory a run at a time.
func Fetched(entries []*Entry) iter.Seq[*Entry] {
	return func(yield func(*Entry) bool) {
		for i, e := range entries {
			if i%run == 0 {
				fetch(entries[i:min(i+run, len(entries))])
			}
			if !yield(e) {
				return
			}
		}
	}
}
