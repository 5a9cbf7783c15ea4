package message

import (
	"errors"

	"github.com/sightline/sightline/ecs"
	"github.com/sightline/sightline/internal/schema"
	"github.com/sightline/sightline/internal/wire"
	"github.com/sightline/sightline/systems/replication"
)

// Inbox is a client's end of the events.
type Inbox struct {
	Handlers Handlers
	// DroppedKeys came with the last frame. They are to be dealt with before its spawns, which may use them again.
	DroppedKeys []ecs.Key

	received uint64 // reliable events
	arrived  []arrival
	bytes    []byte
	involved []replication.NetID
	resolve  schema.Resolver // kept, since making it allocates
}

// An arrival's bytes and ids follow those of the one before it.
type arrival struct {
	kind             *schema.Message
	bytesEnd, idsEnd int
}

// Reset is for a server that starts this client from nothing.
func (in *Inbox) Reset() { in.received = 0 }

// WriteAck appends the count of reliable events received.
func (in *Inbox) WriteAck(w *wire.Writer) {
	if w.Flag(in.received > 0) {
		w.Uint(in.received)
	}
}

// Parse reads what Outbox.Write wrote, and keeps the events that are new.
func (in *Inbox) Parse(r *wire.Reader, s *schema.Schema, m *replication.Mirror) {
	in.arrived, in.bytes, in.involved, in.DroppedKeys = in.arrived[:0], in.bytes[:0], in.involved[:0], in.DroppedKeys[:0]
	if len(s.Events)+len(s.Prefabs) == 0 || !r.Flag() {
		return
	}
	sequence := wire.Nearest(in.received, r.Bits(sequenceBits), sequenceBits)
	if sequence > in.received {
		r.Fail(errors.New("events are missing before this frame's"))
	}
	for r.Flag() {
		index, isNew := r.Choice(len(s.Events)+builtInKinds, "an event's kind"), sequence == in.received
		if index < len(s.Events) && s.Events[index].Unreliable {
			in.parseEvent(r, s.Events[index], true, m)
			continue
		}
		if sequence++; isNew {
			in.received++
		}
		if index < len(s.Events) {
			in.parseEvent(r, s.Events[index], isNew, m)
		} else if index == len(s.Events)+droppedKeyKind {
			if key := ecs.Key(r.Uint()); isNew {
				in.DroppedKeys = append(in.DroppedKeys, key)
			}
		}
	}
}

func (in *Inbox) parseEvent(r *wire.Reader, kind *schema.Message, keep bool, m *replication.Mirror) {
	involved := in.involved
	for r.Flag() {
		involved = append(involved, m.ReadID(r))
	}
	if bytes := r.AppendBlob(in.bytes); keep {
		in.bytes, in.involved = bytes, involved
		in.arrived = append(in.arrived, arrival{kind, len(bytes), len(involved)})
	}
}

// Fire calls the game for each parsed event, but for one that involves an entity whose spawn never came.
func (in *Inbox) Fire(m *replication.Mirror) error {
	if in.resolve == nil {
		in.resolve = m.Entity
	}
	var last arrival
	for _, a := range in.arrived {
		held := true
		for _, id := range in.involved[last.idsEnd:a.idsEnd] {
			held = held && !m.Entity(id).IsZero()
		}
		if held {
			if err := in.Handlers.call(a.kind, 0, in.bytes[last.bytesEnd:a.bytesEnd], in.resolve, false); err != nil {
				return err
			}
		}
		last = a
	}
	return nil
}
