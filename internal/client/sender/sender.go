// Package sender is a client's end of the commands: it keeps each, and sends it until it is acked.
package sender

import (
	"errors"
	"fmt"
	"slices"

	"github.com/sightline/sightline/internal/client/mirror"
	"github.com/sightline/sightline/internal/codec"
	"github.com/sightline/sightline/internal/compat"
	"github.com/sightline/sightline/internal/message"
	"github.com/sightline/sightline/internal/schema"
	"github.com/sightline/sightline/internal/session"
	"github.com/sightline/sightline/internal/wire"
)

// Commands is a client's end of the commands.
type Commands struct {
	// stream has the unacked commands as the server reads them, and ends has where each ends.
	stream []byte
	ends   []uint64
	acked  message.Progress
	// own has them as this build wrote them, each after its length, for a server of yet another build.
	own     []byte
	encoded codec.Encoded
	body    []byte
	adapted []byte
	// adapter is nil unless the server is of another build.
	adapter *compat.Adapter
}

// Send queues a command. Its references go as the ids of the frame in the mirror.
func (s *Commands) Send(kind *schema.Message, value codec.Pointer, m *mirror.Mirror) error {
	if err := kind.Codec.EncodeForServer(&s.encoded, value, message.MaxCommandSize); err != nil {
		return fmt.Errorf("command %s: %w", kind.Name, err)
	}
	if len(s.stream)+len(s.encoded.Bytes) > message.MaxUnackedBytes || len(s.ends) == message.CommandBurst {
		return fmt.Errorf("command %s: %w", kind.Name, message.ErrBacklog)
	}
	// The earliest tick that will do is the likeliest to be in the log of a gateway that dies.
	var namedAt uint64
	for _, ref := range s.encoded.Refs {
		namedAt = max(namedAt, m.Entities.NamedAt(ref.Entity))
	}
	s.body = s.encoded.AppendFor(message.AppendCommandHeader(s.body[:0], kind.Index, namedAt), m.Entities.IDOf)
	if err := s.queue(s.body); err != nil {
		return fmt.Errorf("command %s: %w", kind.Name, err)
	}
	s.own = codec.AppendBlob(s.own, s.body)
	return nil
}

// queue takes a command of the client's own schema.
func (s *Commands) queue(body []byte) (err error) {
	if s.adapter != nil {
		kind, namedAt, value, _ := message.CutCommandHeader(body)
		if kind >= uint64(len(s.adapter.Commands)) {
			return errors.New("a recording takes no commands")
		}
		theirs := s.adapter.Commands[kind]
		s.adapted, err = theirs.Values.Append(message.AppendCommandHeader(s.adapted[:0], theirs.To.Index, namedAt), value, message.MaxCommandSize)
		body = s.adapted
	}
	if err == nil {
		s.stream = codec.AppendBlob(s.stream, body)
		s.ends = append(s.ends, s.acked.Bytes+uint64(len(s.stream)))
	}
	return err
}

// Adapt writes the commands that wait for a server of another build, or with nil, of this one. They keep their places
// in the stream. If one cannot be written, the stream starts again, and Adapt returns how many are lost.
func (s *Commands) Adapt(adapter *compat.Adapter) (lost int) {
	waiting := len(s.ends)
	s.adapter, s.stream, s.ends = adapter, s.stream[:0], s.ends[:0]
	for r := (codec.Reader{Rest: s.own}); len(r.Rest) > 0; {
		if err := s.queue(r.Blob()); err != nil {
			s.Restart()
			return waiting
		}
	}
	return 0
}

// Nameless counts the waiting commands that name entities, but not by the ids of some ticks.
func (s *Commands) Nameless(known session.Ticks) (count int) {
	for r := (codec.Reader{Rest: s.own}); len(r.Rest) > 0; {
		_, namedAt, _, _ := message.CutCommandHeader(r.Blob())
		if namedAt != 0 && !known.Has(namedAt) {
			count++
		}
	}
	return count
}

// Clone returns a copy that shares nothing that either will change.
func (s *Commands) Clone() Commands {
	return Commands{stream: slices.Clone(s.stream), ends: slices.Clone(s.ends), acked: s.acked, own: slices.Clone(s.own), adapter: s.adapter}
}

// Unacked counts the commands that the server may not have.
func (s *Commands) Unacked() int { return len(s.ends) }

// Acked is how much the server has.
func (s *Commands) Acked() message.Progress { return s.acked }

// Restart is for a server that knows nothing of this stream.
func (s *Commands) Restart() {
	s.stream, s.ends, s.own, s.acked = s.stream[:0], s.ends[:0], s.own[:0], message.Progress{}
}

// Write appends up to room bytes of the stream, from so many past the first not acked, and returns where it stopped.
func (s *Commands) Write(w *wire.Writer, from, room int) (next int, more bool) {
	next = min(from+max(room, 0), len(s.stream))
	message.WriteChunk(w, s.acked.Bytes+uint64(from), s.stream[min(from, next):next])
	return next, next < len(s.stream)
}

// ReadAck reads what Commands.WriteAck wrote.
func (s *Commands) ReadAck(r *wire.Reader) {
	received, present := message.ReadAck(r)
	if !present {
		return
	}
	if received < s.acked.Bytes || received-s.acked.Bytes > uint64(len(s.stream)) {
		r.Fail(fmt.Errorf("the server acked %d bytes of commands, which is not what it was sent", received))
		return
	}
	own, count := codec.Reader{Rest: s.own}, 0
	for ; count < len(s.ends) && s.ends[count] <= received; count++ {
		own.Blob()
	}
	s.stream, s.ends = slices.Delete(s.stream, 0, int(received-s.acked.Bytes)), slices.Delete(s.ends, 0, count)
	s.own, s.acked = append(s.own[:0], own.Rest...), message.Progress{Bytes: received, Commands: s.acked.Commands + uint64(count)}
}
