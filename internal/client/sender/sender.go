// Package sender is a client's end of the commands: it keeps each, and sends it until it is acked.
package sender

import (
	"encoding/binary"
	"errors"
	"fmt"
	"slices"

	"github.com/sightline/sightline/internal/client/mirror"
	"github.com/sightline/sightline/internal/codec"
	"github.com/sightline/sightline/internal/compat"
	"github.com/sightline/sightline/internal/message"
	"github.com/sightline/sightline/internal/schema"
	"github.com/sightline/sightline/internal/wire"
)

// Commands is a client's end of the commands.
type Commands struct {
	stream  []byte
	ends    []uint64 // where each unacked command ends
	acked   uint64
	encoded codec.Encoded
	body    []byte
	value   []byte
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
	s.value = s.encoded.AppendFor(s.value[:0], m.Entities.IDOf)
	if err := s.queue(kind.Index, m.Tick(), s.value); err != nil {
		return fmt.Errorf("command %s: %w", kind.Name, err)
	}
	return nil
}

// queue takes a kind and a value of the client's own schema.
func (s *Commands) queue(kind int, seenAt uint64, value []byte) (err error) {
	var values *compat.Conversion
	if s.adapter != nil {
		if kind >= len(s.adapter.Commands) {
			return errors.New("a recording takes no commands")
		}
		kind, values = s.adapter.Commands[kind].To.Index, s.adapter.Commands[kind].Values
	}
	s.body, err = values.Append(message.AppendCommandHeader(s.body[:0], kind, seenAt), value, message.MaxCommandSize)
	if err == nil {
		s.stream = append(binary.AppendUvarint(s.stream, uint64(len(s.body))), s.body...)
		s.ends = append(s.ends, s.acked+uint64(len(s.stream)))
	}
	return err
}

// Adapt is for a server of another build, or with nil, of this one. It keeps the commands that wait if they are unsent,
// and still as this build wrote them. It returns how many are lost.
func (s *Commands) Adapt(adapter *compat.Adapter, unsent bool) (lost int) {
	waiting, keep := slices.Clone(s.stream), unsent && s.adapter == nil
	lost, s.adapter = s.Restart(), adapter
	for keep && len(waiting) > 0 {
		length, used := binary.Uvarint(waiting)
		kind, seenAt, value, _ := message.CutCommandHeader(waiting[used:][:length])
		waiting = waiting[used+int(length):]
		if err := s.queue(int(kind), seenAt, value); err == nil {
			lost--
		}
	}
	return lost
}

// Unacked counts the commands that the server may not have.
func (s *Commands) Unacked() int { return len(s.ends) }

// Acked counts the bytes that the server has.
func (s *Commands) Acked() uint64 { return s.acked }

// Restart is for a server that knows nothing of this stream. It returns how many commands are lost with it.
func (s *Commands) Restart() (lost int) {
	lost, s.stream, s.ends, s.acked = len(s.ends), s.stream[:0], s.ends[:0], 0
	return lost
}

// Write appends up to room bytes of the stream, from so many past the first not acked, and returns where it stopped.
func (s *Commands) Write(w *wire.Writer, from, room int) (next int, more bool) {
	next = min(from+max(room, 0), len(s.stream))
	message.WriteChunk(w, s.acked+uint64(from), s.stream[min(from, next):next])
	return next, next < len(s.stream)
}

// ReadAck reads what Commands.WriteAck wrote.
func (s *Commands) ReadAck(r *wire.Reader) {
	received, present := message.ReadAck(r)
	if !present {
		return
	}
	if received < s.acked || received-s.acked > uint64(len(s.stream)) {
		r.Fail(fmt.Errorf("the server acked %d bytes of commands, which is not what it was sent", received))
		return
	}
	s.stream, s.acked = slices.Delete(s.stream, 0, int(received-s.acked)), received
	s.ends = slices.DeleteFunc(s.ends, func(end uint64) bool { return end <= received })
}
