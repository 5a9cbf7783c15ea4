// Package journal is the format in which a cluster stores its regions. Its types are that format, field by field:
// docs/cluster.md describes it, and any change needs a new version.
package journal

import (
	"encoding/binary"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/sightline/sightline/cluster/internal/replica"
	"github.com/sightline/sightline/cluster/internal/store"
	"github.com/sightline/sightline/internal/codec"
	"github.com/sightline/sightline/spatial"
)

// version is that of all that a cluster stores and sends. It is the first two bytes of each checkpoint.
const version = 1

// Marshal encodes a value after the format's version.
func Marshal[T any](value *T) []byte {
	return codec.Marshal(binary.LittleEndian.AppendUint16(nil, version), value, nil)
}

// Unmarshal refuses any other version.
func Unmarshal[T any](data []byte) (value T, err error) {
	if len(data) < 2 {
		return value, codec.ErrMalformed
	}
	if found := binary.LittleEndian.Uint16(data); found != version {
		return value, fmt.Errorf("it has version %d of the format, and this node reads version %d", found, version)
	}
	return codec.Unmarshal[T](data[2:], nil)
}

// A Page is one write to a region's journal: a checkpoint, or what could not wait for the next.
// A worker's claim is a page with no bytes.
type Page struct {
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
	Parcels []Parcel
	// Received has the Sequence of the last parcel from each region.
	Received map[uint16]uint64
}

// A Parcel is entities on their way between two regions. It is stored in the first's journal before it is sent, so a
// crash of either worker neither loses nor doubles it. A region has one at a time for each other.
type Parcel struct {
	From, To uint16
	// Sequence is that of the page that first had it, in which it is 0. It is the entities' next epoch.
	Sequence uint64
	// Tick is the last that they were simulated for.
	Tick    uint64
	Holders []uint64
	// Cargo is their replica.Records.
	Cargo []byte
}

// An Image is a region as its journal has it.
type Image struct {
	Page
	Entities       []replica.Record
	CheckpointTick uint64
	// Chunks are the numbers of all its messages, of which the last is the claim.
	Chunks []uint64
}

// Replay starts from the last checkpoint, and follows the pages since. Any goroutine may call it.
func Replay(pages []store.Page, index *replica.Index) (*Image, error) {
	r := replay{index: index, entities: map[uint64]replica.Record{}, parcels: map[uint16]Parcel{}}
	for _, stored := range pages {
		if err := r.follow(stored); err != nil {
			return nil, fmt.Errorf("page %d: %w", store.Last(stored.Chunks), err)
		}
	}
	r.Entities, r.Parcels = slices.Collect(maps.Values(r.entities)), slices.Collect(maps.Values(r.parcels))
	if r.Received == nil {
		r.Received = map[uint16]uint64{}
	}
	return &r.Image, nil
}

type replay struct {
	Image
	index    *replica.Index
	entities map[uint64]replica.Record
	parcels  map[uint16]Parcel
}

func (r *replay) follow(stored store.Page) error {
	if len(stored.Data) == 0 {
		return nil
	}
	page, err := Unmarshal[Page](stored.Data)
	switch {
	case err != nil:
		return err
	case page.Fingerprint != r.index.Fingerprint:
		return errors.New("it was written with other components")
	case page.Whole:
		clear(r.entities)
		clear(r.parcels)
		r.CheckpointTick = page.Tick
	default:
		page.Whole, page.Walls, page.RemovedWalls = r.Whole, r.Walls, r.RemovedWalls
	}
	r.Page = page
	records, err := r.index.ParseRecords(page.Records)
	if err != nil {
		return err
	}
	for _, record := range records {
		r.entities[record.ID] = record
	}
	for _, p := range page.Parcels {
		if p.Sequence == 0 {
			p.Sequence = store.Last(stored.Chunks)
			cargo, err := r.index.ParseRecords(p.Cargo)
			if err != nil {
				return err
			}
			for _, record := range cargo {
				delete(r.entities, record.ID)
			}
		}
		r.parcels[p.To] = p
	}
	return nil
}
