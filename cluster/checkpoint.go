package cluster

import (
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/sightline/sightline/cluster/internal/replica"
	"github.com/sightline/sightline/cluster/internal/store"
	"github.com/sightline/sightline/spatial"
)

// These types are the stored format, field by field: docs/cluster.md describes it. Any change needs a new formatVersion.

// A page is one write to a region's journal: a checkpoint, or what could not wait for the next.
// A worker's claim is a page with no bytes.
type page struct {
	// Fingerprint is that of the kinds of part that Records have.
	Fingerprint uint32
	// Whole is set for a checkpoint, and Final for the last of a worker that gave the region up.
	Whole, Final         bool
	Writer, Tick, Serial uint64
	// Holders are, in a final checkpoint, the nodes that have copies of its entities.
	Holders []uint64
	// Walls are, in a checkpoint, those that were raised in the region, and RemovedWalls those of Setup that are gone.
	Walls, RemovedWalls []spatial.Wall
	// Records are the replica.Records of all the entities, or of those that must not wait for the next checkpoint.
	Records []byte
	// Parcels are all that have no receipt, or those that leave with this page.
	Parcels []parcel
	// Received has the Sequence of the last parcel from each region.
	Received map[uint16]uint64
}

// A parcel is entities on their way between two regions. It is stored in the first's journal before it is sent, so a
// crash of either worker neither loses nor doubles it. A region has one at a time for each other.
type parcel struct {
	From, To uint16
	// Sequence is that of the page that first had it, in which it is 0. It is the entities' next epoch.
	Sequence uint64
	// Tick is the last that they were simulated for.
	Tick    uint64
	Holders []uint64
	// Cargo is their replica.Records.
	Cargo []byte
}

// A receipt says that a parcel is in the journal of the region that it was for.
type receipt struct {
	From, To uint16
	Sequence uint64
}

// An image is a region as its journal has it.
type image struct {
	page
	entities       []replica.Record
	checkpointTick uint64
	// chunks are the numbers of all its messages, of which the last is the claim.
	chunks []uint64
}

// replay starts from the last checkpoint, and follows the pages since.
func (n *node) replay(pages []store.Page) (*image, error) {
	found, entities, parcels := &image{}, map[uint64]replica.Record{}, map[uint16]parcel{}
	for _, stored := range pages {
		if len(stored.Data) == 0 {
			continue
		}
		e, err := unversion[page](stored.Data)
		if err == nil && e.Fingerprint != n.fingerprint {
			err = errors.New("it was written with other components")
		}
		if err == nil && e.Whole {
			clear(entities)
			clear(parcels)
			found.checkpointTick, found.Walls, found.RemovedWalls = e.Tick, e.Walls, e.RemovedWalls
		}
		if err == nil {
			err = n.follow(&e, store.Last(stored.Chunks), entities, parcels)
		}
		if err != nil {
			return nil, fmt.Errorf("page %d: %w", store.Last(stored.Chunks), err)
		}
		e.Whole, e.Walls, e.RemovedWalls = e.Whole || found.Whole, found.Walls, found.RemovedWalls
		found.page = e
	}
	found.entities, found.Parcels = slices.Collect(maps.Values(entities)), slices.Collect(maps.Values(parcels))
	if found.Received == nil {
		found.Received = map[uint16]uint64{}
	}
	return found, nil
}

func (n *node) follow(e *page, sequence uint64, entities map[uint64]replica.Record, parcels map[uint16]parcel) error {
	records, err := n.world.ParseRecords(e.Records)
	if err != nil {
		return err
	}
	for _, r := range records {
		entities[r.ID] = r
	}
	for _, p := range e.Parcels {
		if p.Sequence == 0 {
			cargo, err := n.world.ParseRecords(p.Cargo)
			if p.Sequence = sequence; err != nil {
				return err
			}
			for _, r := range cargo {
				delete(entities, r.ID)
			}
		}
		parcels[p.To] = p
	}
	return nil
}
