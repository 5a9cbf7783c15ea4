// Package letter is the format of whatever one node tells another that is not the state of entities.
package letter

import (
	"encoding/binary"
	"errors"

	"github.com/sightline/sightline/ecs"
	"github.com/sightline/sightline/internal/codec"
)

// Letter is one message.
type Letter struct {
	Kind   Kind
	Player ecs.PlayerID
	Body   []byte

	// For mail: where it goes, and in which tick it was sent, or for an input, is due.
	Region       uint16
	Entity, Tick uint64
	// Each sender numbers its mail. A command's Sender is its client's stream, and its Serial is its number there, one above After.
	Sender, Serial, After uint64
	// Follows names the letters that its entity must have had first.
	Follows []ID
	// From is the node that keeps the letter, and sends it again until it is acked. It is 0 for one that is sent once.
	From uint64
	// Since is the tick at which it began to wait for the entities that it names, or 0.
	Since uint64
	// Suspect is set for a command that was waiting while two workers died, and for a Tell, while one did.
	Suspect bool
}

// An ID tells a letter from the others to its entity.
type ID struct{ Sender, Serial uint64 }

// Kind says what a letter's body is.
type Kind uint8

// Mail goes to whichever worker has an entity or a region, and waits there for the start of a tick.
const (
	Input Kind = iota
	Command
	Tell
	Call
	Acquire
	Attach
	Blank // it only keeps the place of a letter that a later schema cannot read
	Join  // from here on, it is read whatever became of its entity
	Resume
	Disconnect
	Wall
	mailKinds

	// These are for any node,
	Setting
	News
	Acks
	// for workers,
	Interest
	Parcel
	Receipt
	Release
	PawnChanged
	RollCall
	Settle
	Summons
	Whereabouts
	CursorWanted
	Heard
	Leaving
	Cleared
	// and for gateways.
	Event
	OwedEvent
	Spawned
	Joined
	Present
	Settled
	InputLost
	// An Announcement is for workers.
	Announcement
)

// suspectBit shares the first byte with the kind.
const suspectBit = 1 << 6

// ErrUnknownKind is for a letter, or a value in one, that its reader does not take.
var ErrUnknownKind = errors.New("it is of no known kind")

// New makes a letter with a body. refs may be nil for one that names no entity.
func New[T any](kind Kind, player ecs.PlayerID, body T, refs codec.Refs) Letter {
	return Letter{Kind: kind, Player: player, Body: codec.Marshal(nil, &body, refs)}
}

// Open hands a letter's body to handle.
func Open[T any](l *Letter, refs codec.Refs, handle func(T)) error {
	body, err := codec.Unmarshal[T](l.Body, refs)
	if err == nil {
		handle(body)
	}
	return err
}

// Try is Open for a handler that can fail.
func Try[T any](l *Letter, refs codec.Refs, handle func(T) error) error {
	body, err := codec.Unmarshal[T](l.Body, refs)
	if err != nil {
		return err
	}
	return handle(body)
}

// IsMail reports a letter that is addressed to an entity or a region.
func (l Letter) IsMail() bool { return l.Kind < mailKinds }

// Bytes encodes a letter.
func (l Letter) Bytes() []byte {
	data := append(make([]byte, 0, 64+len(l.Body)), byte(l.Kind))
	if l.Suspect {
		data[0] |= suspectBit
	}
	data = binary.AppendUvarint(data, uint64(l.Player))
	if l.IsMail() {
		for _, number := range [...]uint64{uint64(l.Region), l.Entity, l.Tick, l.Sender, l.Serial, l.After, l.From, l.Since, uint64(len(l.Follows))} {
			data = binary.AppendUvarint(data, number)
		}
		for _, id := range l.Follows {
			data = binary.AppendUvarint(binary.AppendUvarint(data, id.Sender), id.Serial)
		}
	}
	return append(data, l.Body...)
}

// Parse decodes one, whose body is part of data.
func Parse(data []byte) (Letter, error) {
	r := codec.Reader{Rest: data}
	head := r.Uvarint()
	l := Letter{Kind: Kind(head &^ suspectBit), Suspect: head&suspectBit != 0, Player: ecs.PlayerID(r.Uvarint())}
	if l.IsMail() {
		l.Region, l.Entity, l.Tick = uint16(r.Uvarint()), r.Uvarint(), r.Uvarint()
		l.Sender, l.Serial, l.After, l.From, l.Since = r.Uvarint(), r.Uvarint(), r.Uvarint(), r.Uvarint(), r.Uvarint()
		for count := r.Uvarint(); count > 0 && r.Err == nil; count-- {
			l.Follows = append(l.Follows, ID{r.Uvarint(), r.Uvarint()})
		}
	}
	l.Body = r.Rest
	return l, r.Err
}
