package cluster

import (
	"encoding/binary"
	"errors"
	"unsafe"

	"github.com/sightline/sightline/cluster/internal/exact"
	"github.com/sightline/sightline/ecs"
	"github.com/sightline/sightline/internal/schema"
	"github.com/sightline/sightline/spatial"
	"github.com/sightline/sightline/systems/message"
)

// A letter is whatever one node tells another that is not state.
type letter struct {
	kind   letterKind
	player ecs.PlayerID
	body   []byte

	// For mail: where it goes, and in which tick it was sent, or for an input, is due.
	region       uint16
	entity, tick uint64
	// Each sender numbers its mail, and names the one before to the same entity, since a handover can reorder them.
	sender, serial, after uint64
}

type letterKind uint8

const (
	// Mail goes to whichever worker has an entity or a region, and waits there for the start of a tick.
	inputLetter letterKind = iota
	commandLetter
	tellLetter
	callLetter
	acquireLetter
	joinLetter // from here on, it is read whatever became of its entity
	resumeLetter
	disconnectLetter
	wallLetter
	mailKinds

	// These are for any node,
	factLetter
	newsLetter
	// for workers,
	interestLetter
	parcelLetter
	receiptLetter
	releaseLetter
	resignLetter
	rollCallLetter
	// and for gateways.
	eventLetter
	spawnedLetter
	joinedLetter
	presentLetter
	lostInputLetter
)

func (l *letter) bytes() []byte {
	data := append(make([]byte, 0, 24+len(l.body)), byte(l.kind))
	if data = binary.AppendUvarint(data, uint64(l.player)); l.kind < mailKinds {
		for _, number := range [...]uint64{uint64(l.region), l.entity, l.tick, l.sender, l.serial, l.after} {
			data = binary.AppendUvarint(data, number)
		}
	}
	return append(data, l.body...)
}

func parseLetter(data []byte) (l letter, err error) {
	r := exact.Reader{Rest: data}
	if l.kind, l.player = letterKind(r.Uvarint()), ecs.PlayerID(r.Uvarint()); l.kind < mailKinds {
		l.region, l.entity, l.tick = uint16(r.Uvarint()), r.Uvarint(), r.Uvarint()
		l.sender, l.serial, l.after = r.Uvarint(), r.Uvarint(), r.Uvarint()
	}
	l.body = r.Rest
	return l, r.Err
}

// The bodies. Those of calls, acquisitions, joins and facts are the values that their handlers take.
type (
	// A typed is an event, a command or an input, of the schema's kind with that index.
	typed struct {
		Index uint16
		Value schema.Encoded
	}
	inputBody struct {
		typed
		Key      ecs.Key
		ViewTick float64
	}
	tellBody struct {
		Type  string
		Value []byte
	}
	eventBody struct {
		typed
		// DropsKey is set for the event that ends a predicted spawn.
		DropsKey bool
		Key      ecs.Key
		To       message.Address
	}
	spawnedBody struct {
		Key    ecs.Key
		Entity ecs.Entity
	}
	// wallBody has either one wall, or all of Setup's that its sender has removed in the region.
	wallBody struct {
		Wall    spatial.Wall
		Raised  bool
		Removed []spatial.Wall
	}
	// newsBody says that a region has a worker, who has sent all its state, and how its walls differ from Setup's.
	newsBody struct {
		Region         uint16
		Claim          uint64
		Added, Removed []spatial.Wall
	}
)

func encodeTyped(kind *schema.Message, value unsafe.Pointer) typed {
	t := typed{Index: uint16(kind.Index)}
	_, _ = kind.Codec.Encode(&t.Value, value, schema.MaxValueSize) // it has just been decoded within the limits
	return t
}

var errUnknownKind = errors.New("it is of no known kind")

func (t *typed) kindIn(kinds schema.Messages) (*schema.Message, error) {
	if int(t.Index) >= len(kinds) {
		return nil, errUnknownKind
	}
	return kinds[t.Index], nil
}

func (t *typed) decode(kind *schema.Message, into unsafe.Pointer) error {
	refs := t.Value.Refs
	for i, ref := range refs {
		if ref.At < 0 || ref.At >= len(t.Value.Bytes) || i > 0 && ref.At <= refs[i-1].At {
			return exact.ErrMalformed
		}
	}
	return kind.Codec.DecodeEncoded(into, &t.Value)
}

// open hands a letter's body to handle.
func open[T any](n *node, l *letter, handle func(T) error) error {
	body, err := exact.Unmarshal[T](l.body, n.world)
	if err != nil {
		return err
	}
	return handle(body)
}

func seal[T any](n *node, body T) []byte { return exact.Marshal(nil, &body, n.world) }
