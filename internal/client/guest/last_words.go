package guest

import (
	"errors"
	"fmt"
	"math"
	"time"

	"github.com/sightline/sightline/internal/client/sender"
	"github.com/sightline/sightline/internal/compat"
	"github.com/sightline/sightline/internal/message"
	"github.com/sightline/sightline/internal/schema"
	"github.com/sightline/sightline/internal/session"
	"github.com/sightline/sightline/internal/stream"
	"github.com/sightline/sightline/internal/wire"
	"github.com/sightline/sightline/transport"
)

// lastWords deliver the commands of a client that is leaving. They share nothing that the guest will change.
type lastWords struct {
	schema   *schema.Schema
	commands sender.Commands
	farewell *session.Farewell
	report   func(error)
	// These are for a handshake that is not done, in which the server may yet describe its schema.
	hello       *session.Hello
	packets     [][]byte
	description session.FarewellInbox
}

func (g *Guest) lastWords() *lastWords {
	words := &lastWords{schema: g.Schema, commands: g.Commands.Clone(), report: g.Scene.Faults.Report, hello: g.newHello(g.leg)}
	if !g.welcomed {
		words.packets = g.hello
	}
	words.writeFarewell()
	return words
}

func (words *lastWords) writeFarewell() {
	var w wire.Writer
	words.commands.Write(&w, 0, math.MaxInt)
	words.farewell = session.NewFarewell(w.Bytes(), words.hello.Leg)
}

func (words *lastWords) say(conn transport.Conn, why transport.Closed) {
	waiting := words.commands.Unacked()
	send := func(packet []byte) { _ = conn.Send(packet) } // Receive reports a connection that has ended
	for step := 0; words.listen(conn); step++ {
		if len(words.packets) > 0 {
			send(words.packets[step%len(words.packets)])
		}
		words.farewell.Step(send)
		time.Sleep(session.FarewellStep)
	}
	if !words.farewell.Delivered() {
		words.report(fmt.Errorf("the client was closed, and the server may not have its last %d commands", waiting))
	}
	conn.Close(why)
	<-transport.Linger(conn)
}

// listen reports whether there is reason to go on.
func (words *lastWords) listen(conn transport.Conn) bool {
	for range maxPacketsPerUpdate {
		packet, err := conn.Receive()
		if packet == nil {
			return err == nil && !words.farewell.Delivered() && !words.farewell.Hopeless()
		}
		words.farewell.Read(packet)
		described := words.readDescription(packet)
		if described != nil {
			err = words.adapt(described)
		}
		if err != nil {
			return false
		}
	}
	return !words.farewell.Hopeless()
}

// readDescription returns nil unless the packet completes the server's description of its schema.
func (words *lastWords) readDescription(packet []byte) []byte {
	if len(words.packets) == 0 || stream.IsFramePacket(packet) {
		return nil
	}
	header, payload, err := wire.ParsePacket(packet, 0)
	if err != nil || header.Kind != wire.Farewell || header.Tick != words.hello.Leg {
		return nil
	}
	_ = words.description.Add(payload, message.MaxLastEvents) // the whole then never comes
	if data, _ := words.description.Message(); len(data) > 0 && data[0] == session.Described {
		return data[1:]
	}
	return nil
}

// adapt starts the handshake again, with the commands as the server's build writes them.
func (words *lastWords) adapt(described []byte) error {
	adapter, err := compat.New(words.schema, described, compat.Server)
	if err != nil {
		return err
	}
	lost := words.commands.Adapt(adapter)
	if lost > 0 {
		return errors.New("a command does not fit the server's build")
	}
	words.hello.Leg++
	words.hello.Adapted, words.hello.Tick, words.description = digestOf(adapter), 0, session.FarewellInbox{}
	words.writeFarewell()
	words.packets, err = words.hello.Packets()
	return err
}
