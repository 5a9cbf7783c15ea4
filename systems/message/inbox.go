package message

import (
	"errors"

	"github.com/sightline/sightline/ecs"
	"github.com/sightline/sightline/internal/client/mirror"
	"github.com/sightline/sightline/internal/codec"
	"github.com/sightline/sightline/internal/schema"
	"github.com/sightline/sightline/internal/wire"
)

// Inbox is a client's end of the events.
type Inbox struct {
	Handlers Handlers
	// DroppedKeys came with the last frame. They are to be dealt with before its spawns, which may use them again.
	DroppedKeys []ecs.Key
	Standing    Standing

	received uint64 // reliable events
	arrived  []arrival
	bytes    []byte
	resolve  codec.Resolver // kept, since making it allocates
}

// An arrival's bytes follow those of the one before it.
type arrival struct {
	kind     *schema.Message
	bytesEnd int
}

// Reset is for a server that starts this client from nothing.
func (in *Inbox) Reset() { in.received, in.Standing = 0, Standing{} }

// WriteAck appends the count of reliable events received.
func (in *Inbox) WriteAck(w *wire.Writer) {
	if w.Flag(in.received > 0) {
		w.Uint(in.received)
	}
}

// Parse reads what Outbox.Write wrote, and keeps the events that are new.
func (in *Inbox) Parse(r *wire.Reader, s *schema.Schema, m *mirror.Mirror) {
	in.arrived, in.bytes, in.DroppedKeys = in.arrived[:0], in.bytes[:0], in.DroppedKeys[:0]
	if !r.Flag() {
		return
	}
	sequence := wire.Nearest(in.received, r.Bits(sequenceBits), sequenceBits)
	if sequence > in.received {
		r.Fail(errors.New("events are missing before this frame's"))
	}
	for r.Flag() {
		index, isNew := r.Choice(len(s.Events)+builtInKinds, "an event's kind"), sequence == in.received
		if index < len(s.Events) && s.Events[index].Unreliable {
			in.parseEvent(r, s.Events[index], true)
			continue
		}
		sequence++
		if isNew {
			in.received++
		}
		if index < len(s.Events) {
			in.parseEvent(r, s.Events[index], isNew)
		} else {
			in.parseBuiltIn(r, index-len(s.Events), isNew, m)
		}
	}
}

func (in *Inbox) parseBuiltIn(r *wire.Reader, kind int, keep bool, m *mirror.Mirror) {
	switch kind {
	case droppedKeyKind:
		key := ecs.Key(r.Uint())
		if keep {
			in.DroppedKeys = append(in.DroppedKeys, key)
		}
	case standingKind:
		standing := Standing{ecs.TeamID(r.Uint()), m.ReadID(r), m.Tick()}
		if keep {
			in.Standing = standing
		}
	}
}

func (in *Inbox) parseEvent(r *wire.Reader, kind *schema.Message, keep bool) {
	bytes := r.AppendBlob(in.bytes)
	if keep {
		in.bytes, in.arrived = bytes, append(in.arrived, arrival{kind, len(bytes)})
	}
}

// Fire calls the game for each parsed event.
func (in *Inbox) Fire(m *mirror.Mirror) error {
	if in.resolve == nil {
		in.resolve = m.Entity
	}
	start := 0
	for _, a := range in.arrived {
		if err := in.Handlers.call(a.kind, 0, in.bytes[start:a.bytesEnd], in.resolve, false); err != nil {
			return err
		}
		start = a.bytesEnd
	}
	return nil
}
