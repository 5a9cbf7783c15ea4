package message

import (
	"encoding/binary"
	"errors"
	"fmt"

	"github.com/sightline/sightline/ecs"
	"github.com/sightline/sightline/internal/frame"
	"github.com/sightline/sightline/internal/schema"
	"github.com/sightline/sightline/internal/server/replication"
	"github.com/sightline/sightline/internal/wire"
	"github.com/sightline/sightline/transport"
)

// Commands are a stream of bytes. Each has its length, its kind, the tick that its sender was looking at, and its value.
// Every reply repeats the stream from the first byte not acked, as far as there is room.

// The limits on commands.
const (
	// maxCommandSize is the most bytes in one command, once encoded.
	maxCommandSize = 16 << 10
	// maxUnackedBytes bounds the commands that a client keeps for a server that is not acking them.
	maxUnackedBytes = 256 << 10
	// One client's commands are handled at the higher of these steady rates. The rest wait.
	commandsPerSecond, commandsPerTick = 500, 32
	// commandBurst is how many are handled at once, and how many a client may have unacked.
	commandBurst = 2000

	commandHeaderMax = 3 * binary.MaxVarintLen64
)

// Commands is the server's end of one client's commands.
type Commands struct {
	stream   []byte
	received uint64
	mustAck  bool
	// held is set while whole commands wait for their turn. No more are taken in then, so the client's Send holds back.
	held bool
	// spent is how much of the burst is used up, as of tick spentAt.
	spent   float64
	spentAt uint64
	chunk   []byte
}

// Read takes what Sender.Write wrote. Bytes past a gap are dropped: they will come again.
func (c *Commands) Read(r *wire.Reader) { c.read(r, !c.held) }

// ReadLast is Read for a client that is leaving.
func (c *Commands) ReadLast(r *wire.Reader) { c.read(r, true) }

// Finish lets the next Dispatch handle all that this library's client can have left: what is held, and what was unacked.
func (c *Commands) Finish() { c.spent = -commandBurst }

func (c *Commands) read(r *wire.Reader, wanted bool) {
	if !r.Flag() {
		return
	}
	from := r.Uint()
	c.chunk, c.mustAck = r.AppendBlob(c.chunk[:0]), true
	if known := c.received - from; wanted && from <= c.received && known < uint64(len(c.chunk)) && r.OK() {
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
	earned := float64(tick-c.spentAt) * max(commandsPerSecond/float64(d.TickRate), commandsPerTick)
	c.spent, c.spentAt, c.held = max(min(c.spent, 0), c.spent-earned), tick, false
	rest := c.stream
	defer func() { c.stream = append(c.stream[:0], rest...) }()
	for wanted() {
		length, used := binary.Uvarint(rest)
		if used < 0 || length > maxCommandSize+commandHeaderMax {
			return &transport.Closed{Code: transport.OverLimit, Reason: fmt.Sprintf("a command is past the limit of %d bytes", maxCommandSize)}
		}
		if used == 0 || len(rest)-used < int(length) {
			break
		}
		if c.spent+1 > commandBurst {
			c.held = true
			break
		}
		c.spent++
		body := rest[used:][:length]
		rest = rest[used+len(body):]
		var err error
		if caught := d.Scene.Catch(func() { err = d.handle(body, from, r) }); caught != nil {
			d.Scene.Report(fmt.Errorf("a command of player %d: %w", from, caught))
			return &transport.Closed{Code: transport.HandlerPanicked, Reason: "the server failed to handle a command"}
		} else if err != nil {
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
	return d.Handlers.call(d.Schema.Commands[index], from, body[first+second:], func(id frame.NetID) ecs.Entity {
		return r.Resolve(d.Scene, id, seenAt)
	}, true)
}
