package message

import (
	"github.com/sightline/sightline/internal/schema"
	"github.com/sightline/sightline/internal/wire"
)

// A frame's events start with a flag, and then the sequence number of the first reliable one. Each has a set flag, its kind
// and its value, and a clear flag ends them.

// The limits on events.
const (
	// MaxEventSize is the most bytes in one event, once encoded.
	MaxEventSize = 4 << 10
	// MaxInvolved is the most entities that one event involves.
	MaxInvolved = 64
	// MaxQueuedEvents bounds the reliable events that one client has yet to ack.
	MaxQueuedEvents = 1 << 15
	// MaxQueuedBytes bounds their size.
	MaxQueuedBytes = 4 << 20
	// MaxLastEvents is the most bytes of events that a server may have left to send when a session ends.
	MaxLastEvents = 2 * MaxQueuedBytes
)

// sequenceBits is enough to tell apart all the events that can be queued.
const sequenceBits = 17

// The kinds of event that follow the schema's own.
const (
	// DroppedKeyKind has the key of a predicted spawn that will not be confirmed.
	DroppedKeyKind = iota
	// SkippedKind holds the place of a reliable event whose entities were hidden before it arrived.
	SkippedKind
	// StandingKind has the player's own team and pawn.
	StandingKind
	// StampKind has 64 bits that name the event after it, which a cluster may send again through another gateway. It has
	// no sequence number of its own.
	StampKind
	builtInKinds
)

// WriteSequence appends the low bits of the count of reliable events before a frame's.
func WriteSequence(w *wire.Writer, sequence uint64) { w.Bits(sequence, sequenceBits) }

// ReadSequence reads what WriteSequence wrote, for a client that has received so many.
func ReadSequence(r *wire.Reader, received uint64) uint64 {
	return wire.Nearest(received, r.Bits(sequenceBits), sequenceBits)
}

// WriteKind appends an event's kind: its index in the schema, or the count of the schema's plus a built-in kind.
func WriteKind(w *wire.Writer, s *schema.Schema, kind int) {
	w.Put(uint64(kind), wire.WidthFor(len(s.Events)+builtInKinds))
}

// ReadKind reads what WriteKind wrote.
func ReadKind(r *wire.Reader, s *schema.Schema) int {
	return r.Choice(len(s.Events)+builtInKinds, "an event's kind")
}
