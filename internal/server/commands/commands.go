// Package commands is the server's end of the commands: it takes in each client's, and calls the game's handlers at a safe rate.
package commands

import (
	"encoding/binary"
	"errors"
	"fmt"
	"slices"

	"github.com/sightline/sightline/ecs"
	"github.com/sightline/sightline/internal/codec"
	"github.com/sightline/sightline/internal/frame"
	"github.com/sightline/sightline/internal/message"
	"github.com/sightline/sightline/internal/scenes"
	"github.com/sightline/sightline/internal/schema"
	"github.com/sightline/sightline/internal/server/replication"
	"github.com/sightline/sightline/internal/session"
	"github.com/sightline/sightline/internal/wire"
	"github.com/sightline/sightline/transport"
)

// One client's commands are handled at the higher of these steady rates. The rest wait.
const commandsPerSecond, commandsPerTick = 500, 32

// Queue is the server's end of one client's commands.
type Queue struct {
	stream   []byte
	received uint64
	// taken counts the commands that have left the stream.
	taken   uint64
	mustAck bool
	// held is set while whole commands wait for their turn. No more are taken in then, so the client's Send holds back.
	held, finishing bool
	// spent is how much of the burst is used up, as of tick spentAt.
	spent   float64
	spentAt uint64
	chunk   []byte

	// relayed is the stream's name if its commands are passed on, and acked only once that is confirmed. Else it is 0.
	relayed, confirmed uint64
	// unconfirmed has where each ends that was passed on.
	unconfirmed []uint64
	// Former may be nil.
	Former FormerNames
}

// FormerNames are the ids that a client had from another of a cluster's gateways.
type FormerNames interface {
	// Ticks are those whose ids are known.
	Ticks() session.Ticks
	// Find returns the entity that had an id at one of those ticks, if this gateway has it.
	Find(id frame.NetID, tick uint64) ecs.Entity
	// Filling reports that the player may not yet receive here all that they will.
	Filling() bool
}

// resolver finds the entities of a command. An id from another gateway counts only for what the player receives at this one.
func (c *Queue) resolver(scene *scenes.Scene, r *replication.Receiver, namedAt uint64) codec.Resolver {
	return func(id frame.NetID) ecs.Entity {
		if !c.isFormer(namedAt) {
			return r.Names.Resolve(scene, id, namedAt)
		} else if e := c.Former.Find(id, namedAt); scene.Alive(e) && r.IDOf(e) != 0 {
			return e
		}
		return ecs.Entity{}
	}
}

func (c *Queue) isFormer(tick uint64) bool { return c.Former != nil && c.Former.Ticks().Has(tick) }

// Relayed makes the queue of a cluster's gateway, for a stream of which some has been acked.
func Relayed(stream uint64, acked message.Progress) Queue {
	return Queue{relayed: stream, received: acked.Bytes, confirmed: acked.Bytes, taken: acked.Commands}
}

// Taken counts the commands that have been given to their handlers.
func (c *Queue) Taken() uint64 { return c.taken }

// Stream is 0 unless the queue is relayed.
func (c *Queue) Stream() uint64 { return c.relayed }

// Confirm has the first so many commands of a stream acked.
func (c *Queue) Confirm(stream, count uint64) {
	if later := c.taken - count; stream == c.relayed && later < uint64(len(c.unconfirmed)) {
		at := len(c.unconfirmed) - 1 - int(later)
		c.confirmed, c.mustAck = c.unconfirmed[at], true
		c.unconfirmed = slices.Delete(c.unconfirmed, 0, at+1)
	}
}

// overrun reports more unconfirmed commands than this library's client sends.
func (c *Queue) overrun() bool {
	count := len(c.unconfirmed)
	return count > message.CommandBurst || count > 0 && c.unconfirmed[count-1]-c.confirmed > message.MaxLastCommands
}

// A Place is a command's in a relayed stream. Its Number counts from 1.
type Place struct{ Stream, Number uint64 }

// Read takes what Sender.Write wrote. Bytes past a gap are dropped: they will come again.
func (c *Queue) Read(r *wire.Reader) { c.read(r, !c.held) }

// ReadLast is Read for a client that is leaving. A gap means that the commands were for a session that is over.
func (c *Queue) ReadLast(r *wire.Reader) (gap bool) { return c.read(r, true) }

// Finish lets the next Dispatch handle all that this library's client can have left: what is held, and what was unacked.
func (c *Queue) Finish() { c.spent, c.finishing = -message.CommandBurst, true }

func (c *Queue) read(r *wire.Reader, wanted bool) (gap bool) {
	from, chunk, present := message.ReadChunk(r, c.chunk[:0])
	if !present {
		return false
	}
	c.chunk, c.mustAck, gap = chunk, true, from > c.received
	if known := c.received - from; wanted && !gap && known < uint64(len(c.chunk)) && r.OK() {
		c.stream, c.received = append(c.stream, c.chunk[known:]...), from+uint64(len(c.chunk))
	}
	return gap
}

// WriteAck appends the count of bytes received, if the client is still sending them.
func (c *Queue) WriteAck(w *wire.Writer) {
	count := c.received
	if c.relayed != 0 {
		count = c.confirmed
	}
	message.WriteAck(w, count, c.mustAck)
	c.mustAck = false
}

// Dispatcher hands clients' commands to the game.
type Dispatcher struct {
	Handlers message.Handlers
	Scene    *scenes.Scene
	Schema   *schema.Schema
	TickRate int
	// Handling is, for a relayed queue, the command that the handlers are being given.
	Handling Place
}

// Dispatch handles each whole command of one client, while wanted says so. After a failure that client must go.
func (d *Dispatcher) Dispatch(c *Queue, from ecs.PlayerID, r *replication.Receiver, tick uint64, wanted func() bool) *transport.Closed {
	if len(c.stream) == 0 {
		return nil
	}
	earned := float64(tick-c.spentAt) * max(commandsPerSecond/float64(d.TickRate), commandsPerTick)
	c.spent, c.spentAt, c.held = max(min(c.spent, 0), c.spent-earned), tick, false
	rest := c.stream
	defer func() { c.stream = append(c.stream[:0], rest...) }()
	for wanted() {
		length, used := binary.Uvarint(rest)
		if used < 0 || length > message.MaxCommandSize+message.CommandHeaderMax {
			return &transport.Closed{Code: transport.OverLimit, Reason: fmt.Sprintf("a command is past the limit of %d bytes", message.MaxCommandSize)}
		}
		if used == 0 || len(rest)-used < int(length) {
			break
		}
		body := rest[used:][:length]
		if c.spent+1 > message.CommandBurst || c.overrun() || d.isEarly(c, body, r) {
			c.held = true
			break
		}
		c.spent++
		c.taken++
		rest = rest[used+len(body):]
		if c.relayed != 0 {
			d.Handling, c.unconfirmed = Place{c.relayed, c.taken}, append(c.unconfirmed, c.received-uint64(len(rest)))
		}
		var err error
		if caught := d.Scene.Faults.Catch(func() { err = d.handle(c, body, from, r) }); caught != nil {
			d.Scene.Faults.Report(fmt.Errorf("a command of player %d: %w", from, caught))
			return &transport.Closed{Code: transport.HandlerPanicked, Reason: "the server failed to handle a command"}
		} else if err != nil {
			return &transport.Closed{Code: transport.BadPacket, Reason: "a command: " + err.Error()}
		}
	}
	return nil
}

// isEarly reports a command from before a resume that names something which the player may be about to receive again.
func (d *Dispatcher) isEarly(c *Queue, body []byte, r *replication.Receiver) (missing bool) {
	index, namedAt, value, _ := message.CutCommandHeader(body)
	if !c.isFormer(namedAt) || index >= uint64(len(d.Schema.Commands)) || c.finishing {
		return false
	}
	decoder, resolve := d.Schema.Commands[index].Codec, c.resolver(d.Scene, r, namedAt)
	_ = decoder.DecodeUntrusted(decoder.New(), value, func(id frame.NetID) ecs.Entity { // handle reports a bad one
		missing = missing || id != 0 && resolve(id).IsZero()
		return ecs.Entity{}
	})
	return missing && c.Former.Filling()
}

func (d *Dispatcher) handle(c *Queue, body []byte, from ecs.PlayerID, r *replication.Receiver) error {
	index, namedAt, value, ok := message.CutCommandHeader(body)
	if !ok || index >= uint64(len(d.Schema.Commands)) {
		return errors.New("it is of no known kind")
	}
	return d.Handlers.Call(d.Schema.Commands[index], from, value, c.resolver(d.Scene, r, namedAt), true)
}
