package message

import (
	"encoding/binary"
	"errors"
	"fmt"
	"slices"
	"unsafe"

	"github.com/sightline/sightline/ecs"
	"github.com/sightline/sightline/internal/schema"
	"github.com/sightline/sightline/internal/wire"
	"github.com/sightline/sightline/systems/replication"
	"github.com/sightline/sightline/transport"
)

// Commands are a stream of bytes. Each has its length, its kind, the tick that its sender was looking at, and its value.
// Every reply repeats the stream from the first byte not acked, as far as there is room.

// The limits on commands.
const (
	// MaxCommandSize is the most bytes in one command, once encoded.
	MaxCommandSize = 16 << 10
	// MaxUnackedBytes bounds the commands that a client keeps for a server that is not acking them.
	MaxUnackedBytes = 256 << 10
	// CommandsPerSecond is the steady rate that one client may send.
	CommandsPerSecond = 500
	// CommandBurst is how many a client may send at once, and so how many it may have unacked.
	CommandBurst = 2000

	commandHeaderMax = 3 * binary.MaxVarintLen64
)

// ErrBacklog is returned for a command that must wait, because too many before it have not been acked.
var ErrBacklog = errors.New("too many commands wait for the server")

// Sender is a client's end of the commands.
type Sender struct {
	stream  []byte
	ends    []uint64 // where each unacked command ends
	acked   uint64
	encoded schema.Encoded
	body    []byte
}

// Send queues a command. Its references go as the ids of the frame in the mirror.
func (s *Sender) Send(kind *schema.Message, value unsafe.Pointer, m *replication.Mirror) error {
	if err := kind.Codec.EncodeForServer(&s.encoded, value, MaxCommandSize); err != nil {
		return fmt.Errorf("command %s: %w", kind.Name, err)
	}
	if len(s.stream)+len(s.encoded.Bytes) > MaxUnackedBytes || len(s.ends) == CommandBurst {
		return fmt.Errorf("command %s: %w", kind.Name, ErrBacklog)
	}
	s.body = binary.AppendUvarint(binary.AppendUvarint(s.body[:0], uint64(kind.Index)), m.Tick())
	s.body = s.encoded.AppendFor(s.body, m.IDOf)
	s.stream = append(binary.AppendUvarint(s.stream, uint64(len(s.body))), s.body...)
	s.ends = append(s.ends, s.acked+uint64(len(s.stream)))
	return nil
}

// Unacked counts the commands that the server may not have.
func (s *Sender) Unacked() int { return len(s.ends) }

// Restart is for a server that knows nothing of this stream. It returns how many commands are lost with it.
func (s *Sender) Restart() (lost int) {
	lost, s.stream, s.ends, s.acked = len(s.ends), s.stream[:0], s.ends[:0], 0
	return lost
}

// Write appends up to room bytes of the stream, from so many past the first not acked, and returns where it stopped.
func (s *Sender) Write(w *wire.Writer, from, room int) (next int, more bool) {
	next = min(from+max(room, 0), len(s.stream))
	if w.Flag(next > from) {
		w.Uint(s.acked + uint64(from))
		w.Blob(s.stream[from:next])
	}
	return next, next < len(s.stream)
}

// ReadAck reads what Commands.WriteAck wrote.
func (s *Sender) ReadAck(r *wire.Reader) {
	if !r.Flag() {
		return
	}
	received := r.Uint()
	if received < s.acked || received-s.acked > uint64(len(s.stream)) {
		r.Fail(fmt.Errorf("the server acked %d bytes of commands, which is not what it was sent", received))
		return
	}
	s.stream, s.acked = slices.Delete(s.stream, 0, int(received-s.acked)), received
	s.ends = slices.DeleteFunc(s.ends, func(end uint64) bool { return end <= received })
}

// Commands is the server's end of one client's commands.
type Commands struct {
	stream   []byte
	received uint64
	mustAck  bool
	// spent is how much of the burst is used up, as of tick spentAt.
	spent   float64
	spentAt uint64
	chunk   []byte
}

// Read takes what Sender.Write wrote. Bytes past a gap are dropped: they will come again.
func (c *Commands) Read(r *wire.Reader) {
	if !r.Flag() {
		return
	}
	from := r.Uint()
	c.chunk, c.mustAck = r.AppendBlob(c.chunk[:0]), true
	if known := c.received - from; from <= c.received && known < uint64(len(c.chunk)) && r.OK() {
		c.stream, c.received = append(c.stream, c.chunk[known:]...), from+uint64(len(c.chunk))
	}
}

// WriteAck appends the count of bytes received, if the client is still sending them.
func (c *Commands) WriteAck(w *wire.Writer) {
	if w.Flag(c.mustAck) {
		w.Uint(c.received)
	}
	c.mustAck = false
}

// Dispatcher hands clients' commands to the game.
type Dispatcher struct {
	Handlers Handlers
	Scene    *ecs.Scene
	Schema   *schema.Schema
	TickRate int
}

// Dispatch handles each whole command of one client, while wanted says so. After a failure that client must go.
func (d *Dispatcher) Dispatch(c *Commands, from ecs.PlayerID, r *replication.Receiver, tick uint64, wanted func() bool) *transport.Closed {
	if len(c.stream) == 0 {
		return nil
	}
	c.spent, c.spentAt = max(0, c.spent-float64(tick-c.spentAt)*CommandsPerSecond/float64(d.TickRate)), tick
	rest := c.stream
	defer func() { c.stream = append(c.stream[:0], rest...) }()
	for wanted() {
		length, used := binary.Uvarint(rest)
		if used < 0 || length > MaxCommandSize+commandHeaderMax {
			return &transport.Closed{Code: transport.OverLimit, Reason: fmt.Sprintf("a command is past the limit of %d bytes", MaxCommandSize)}
		}
		if used == 0 || len(rest)-used < int(length) {
			break
		}
		if c.spent++; c.spent > CommandBurst {
			return &transport.Closed{Code: transport.OverLimit, Reason: fmt.Sprintf("commands came faster than the limit of %d a second", CommandsPerSecond)}
		}
		body := rest[used:][:length]
		rest = rest[used+len(body):]
		if err := d.handle(body, from, r); err != nil {
			return &transport.Closed{Code: transport.BadPacket, Reason: "a command: " + err.Error()}
		}
	}
	return nil
}

func (d *Dispatcher) handle(body []byte, from ecs.PlayerID, r *replication.Receiver) error {
	index, first := binary.Uvarint(body)
	seenAt, second := binary.Uvarint(body[max(first, 0):])
	if first <= 0 || second <= 0 || index >= uint64(len(d.Schema.Commands)) {
		return errors.New("it is of no known kind")
	}
	defer d.Scene.Flush()
	return d.Handlers.call(d.Schema.Commands[index], from, body[first+second:], func(id replication.NetID) ecs.Entity {
		return r.Resolve(d.Scene, id, seenAt)
	}, true)
}
