// Package inbox is a client's end of the events: it reads them from frames, and calls the game's handlers.
package inbox

import (
	"errors"

	"github.com/sightline/sightline/ecs"
	"github.com/sightline/sightline/internal/client/mirror"
	"github.com/sightline/sightline/internal/codec"
	"github.com/sightline/sightline/internal/compat"
	"github.com/sightline/sightline/internal/frame"
	"github.com/sightline/sightline/internal/message"
	"github.com/sightline/sightline/internal/schema"
	"github.com/sightline/sightline/internal/wire"
)

// Inbox is a client's end of the events.
type Inbox struct {
	Handlers message.Handlers
	// DroppedKeys came with the last frame. They are to be dealt with before its spawns, which may use them again.
	DroppedKeys []ecs.Key
	Standing    Standing

	mirror   *mirror.Mirror
	received uint64 // reliable events
	stamps   stamps
	arrived  []arrival
	bytes    []byte
	sent     []byte // the event in hand, as the server wrote it
	held
	resolve codec.Resolver // kept, since making it allocates
}

// An arrival's bytes follow those of the one before it.
type arrival struct {
	kind     *schema.Message
	bytesEnd int
}

// New makes an inbox whose events name the entities of a mirror.
func New(m *mirror.Mirror) *Inbox {
	in := &Inbox{mirror: m, resolve: m.Entities.Find, stamps: stamps{seen: map[uint64]bool{}}}
	in.resolveThen = func(id frame.NetID) ecs.Entity { return m.Entities.FoundThen(id, in.firingTick) }
	return in
}

// Reset is for a server that starts this client from nothing.
func (in *Inbox) Reset() { in.received, in.Standing = 0, Standing{} }

// WriteAck appends the count of reliable events received.
func (in *Inbox) WriteAck(w *wire.Writer) { message.WriteAck(w, in.received, in.received > 0) }

// Parse reads what Outbox.Write wrote, and keeps the events that are new.
func (in *Inbox) Parse(r *wire.Reader) {
	s := in.mirror.Parser.Schema
	in.arrived, in.bytes, in.DroppedKeys = in.arrived[:0], in.bytes[:0], in.DroppedKeys[:0]
	if !r.Flag() {
		return
	}
	sequence := message.ReadSequence(r, in.received)
	if sequence > in.received {
		r.Fail(errors.New("events are missing before this frame's"))
	}
	for r.Flag() {
		index, isNew, stamp := message.ReadKind(r, s), sequence == in.received, uint64(0)
		if index == len(s.Events)+message.StampKind {
			stamp, index = r.Bits(64), message.ReadKind(r, s)
		}
		if index < len(s.Events) && s.Events[index].Unreliable {
			in.parseEvent(r, s.Events[index], true)
			continue
		}
		sequence++
		if isNew {
			in.received++
		}
		if index < len(s.Events) {
			in.parseEvent(r, s.Events[index], isNew && in.stamps.add(stamp))
		} else {
			in.parseBuiltIn(r, index-len(s.Events), isNew)
		}
	}
}

func (in *Inbox) parseBuiltIn(r *wire.Reader, kind int, keep bool) {
	switch kind {
	case message.DroppedKeyKind:
		key := ecs.Key(r.Uint())
		if keep {
			in.DroppedKeys = append(in.DroppedKeys, key)
		}
	case message.StandingKind:
		standing := Standing{ecs.TeamID(r.Uint()), in.mirror.State.ReadID(r), in.mirror.Tick()}
		if keep {
			in.Standing = standing
		}
	}
}

// parseEvent converts one from another build.
func (in *Inbox) parseEvent(r *wire.Reader, kind *schema.Message, keep bool) {
	event := compat.Message{To: kind}
	if adapter := in.mirror.Parser.Adapter; adapter != nil {
		event = adapter.Events[kind.Index]
	}
	in.sent = r.AppendBlob(in.sent[:0])
	if !keep || event.To == nil || !r.OK() {
		return
	}
	bytes, err := event.Values.Append(in.bytes, in.sent, codec.MaxValueSize)
	if err != nil {
		r.Fail(err)
		return
	}
	in.bytes, in.arrived = bytes, append(in.arrived, arrival{event.To, len(bytes)})
}

// Fire calls the game for each parsed event.
func (in *Inbox) Fire() error {
	start := 0
	for _, a := range in.arrived {
		if err := in.Handlers.Call(a.kind, 0, in.bytes[start:a.bytesEnd], in.resolve, false); err != nil {
			return err
		}
		start = a.bytesEnd
	}
	return nil
}

// ParseLast reads what Outbox.WriteLast wrote, and keeps the events that are new, for Fire.
func (in *Inbox) ParseLast(r *wire.Reader) {
	in.arrived, in.bytes = in.arrived[:0], in.bytes[:0]
	s, sequence := in.mirror.Parser.Schema, r.Uint()
	if sequence > in.received {
		r.Fail(errors.New("events are missing before the last ones"))
	}
	for ; r.Flag(); sequence++ {
		if !r.Flag() {
			continue
		}
		var stamp uint64
		if r.Flag() {
			stamp = r.Bits(64)
		}
		index := r.Below(len(s.Events), "an event's kind")
		if r.OK() {
			in.parseEvent(r, s.Events[index], sequence >= in.received && in.stamps.add(stamp))
		}
	}
}

// Standing is a client's own team and pawn, as of the last frame.
type Standing struct {
	Team    ecs.TeamID
	pawn    frame.NetID
	namedAt uint64
}

// Pawn returns the zero entity unless the client receives it.
func (s *Standing) Pawn(m *mirror.Mirror) ecs.Entity { return m.Entities.FindAt(s.pawn, s.namedAt) }
