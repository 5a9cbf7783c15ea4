// Package journal is the format in which a cluster stores its world: a checkpoint for each region, and a log for each worker.
// Its types are that format, field by field. docs/cluster-format.md describes it, and any change needs a new version.
package journal

import (
	"encoding/binary"
	"fmt"

	"github.com/sightline/sightline/cluster/internal/store"
	"github.com/sightline/sightline/ecs"
	"github.com/sightline/sightline/internal/codec"
	"github.com/sightline/sightline/spatial"
)

// Version is that of checkpoints and logs. It is the first two bytes of each page.
const Version = 2

// Marshal encodes a value after a version.
func Marshal[T any](version uint16, value *T) []byte {
	return codec.Marshal(binary.LittleEndian.AppendUint16(nil, version), value, nil)
}

// Unmarshal refuses any other version.
func Unmarshal[T any](version uint16, data []byte) (value T, err error) {
	if len(data) < 2 {
		return value, codec.ErrMalformed
	}
	if found := binary.LittleEndian.Uint16(data); found != version {
		return value, fmt.Errorf("it has version %d of the format, and this node reads up to version %d", found, version)
	}
	return codec.Unmarshal[T](data[2:], nil)
}

// A Checkpoint is all of a region, as of an entry of its worker's log. A worker claims a region by writing one.
type Checkpoint struct {
	// Catalog describes the types and the numbers of the records and the outbox, here and in the Log. Package replica has its format.
	Catalog []byte
	// Log has what happened since, in the entries whose Number is above Covers. It is empty once the region is given up.
	Log                  store.Journal
	Covers               uint64
	Writer, Tick, Serial uint64
	// Holders are, once it is given up, the nodes that have copies of its entities.
	Holders []uint64
	Section
	// Outbox is all of the worker's, so that whoever takes any of its regions sends that before anything newer.
	Outbox
}

// An Entry is what a worker did in one tick, in all its regions. A page of a log is a list of them.
type Entry struct {
	Number, Tick, Serial uint64
	// Regions are all that the worker held, and Sections are for those that changed.
	Regions  []uint16
	Sections []Section
	// Sent is what the tick added to the worker's outbox, and Delivered what it took out.
	Sent      Outbox
	Delivered Delivered
}

// A Section is a change to one region. In a checkpoint it is the change from nothing.
type Section struct {
	Region    uint16
	Populated bool
	// Removed are the ids of the entities that died or left. It counts before Records, which are whole replica.Records.
	Removed []uint64
	Records []byte
	// Parcels are those that leave, and Received has the Sequence of the last from each region.
	Parcels  []*Parcel
	Received map[uint16]uint64
	Players  []Player
	// Walls replace the region's, unless nil.
	Walls *Walls
}

// Walls says how those of a region differ from Setup's.
type Walls struct{ Raised, Removed []spatial.Wall }

// A Parcel is entities on their way between two regions. It is stored as part of the first before it is sent, so a
// crash of either worker neither loses nor doubles it. A region has one at a time for each other.
type Parcel struct {
	From, To uint16
	// Sequence is that of the page that first had it, in which it is 0. It is the entities' next epoch.
	Sequence uint64
	// Tick is the last that they were simulated for.
	Tick    uint64
	Holders []uint64
	// Cargo is their replica.Records.
	Cargo   []byte
	Cursors []Player
}

// Player is what a region keeps of one. With neither flag it keeps nothing.
type Player struct {
	ID ecs.PlayerID
	// Issued is set in the player's home once that has made the Cursor, and HasCursor in the one region that has it.
	Issued, HasCursor bool
	// OnTrial is set while the worker handles only this player's commands, to find whether they end its process.
	OnTrial bool
	Cursor
}

// A Cursor says how far a player's commands have been handled. Next counts them, and each client
// that the player has gets a higher Stream.
type Cursor struct{ Stream, Next uint64 }

// Outbox is what a worker has sent, and must send again until it hears that it took effect.
type Outbox struct {
	// Mail is encoded letters.
	Mail   [][]byte
	Events []Event
	// Notices are recent letters for every node, which have no ack: releases, and settings of players.
	Notices [][]byte
}

// Delivered is what took effect.
type Delivered struct {
	Mail   []Ack
	Events []Heard
}

// An Ack is for all the letters from one sender to one entity, up to a serial.
type Ack struct{ Sender, Entity, Serial uint64 }

// An Event is a reliable one, with the players whose clients have yet to ack it.
type Event struct {
	// Stamp is random, so it tells the event from all others, and tells a client nothing.
	Stamp, Tick uint64
	Players     []ecs.PlayerID
	// Value is a letter.OwedBody.
	Value []byte
	// Witnesses are by the id of each entity that it names. A gateway that was not serving a player at the Tick has only these to go by.
	Witnesses map[uint64]Witnesses
}

// Witnesses are those of an event's players who received an entity when it was emitted: all, or some in ascending order.
type Witnesses struct {
	All     bool
	Players []ecs.PlayerID
}

// Heard names some players who are no longer owed an event.
type Heard struct {
	Stamp   uint64
	Players []ecs.PlayerID
}
