package host

import (
	"slices"
	"strings"

	"github.com/sightline/sightline/internal/session"
	"github.com/sightline/sightline/internal/wire"
	"github.com/sightline/sightline/transport"
)

const (
	// partingSeconds is how long a connection may outlive its player.
	partingSeconds = 3
	maxReason      = 512
)

// farewells keeps the connections of players who were removed, until their clients have the last events.
type farewells struct {
	*shared
	partings []*parting
}

// A parting is the connection of a player who was removed, kept until the client has its last reliable events.
type parting struct {
	conn     transport.Conn
	why      transport.Closed
	farewell *session.Farewell
	flood    session.Flood
	until    uint64
}

// part closes the connection of a player who was removed, once the client has the message of lastEvents, if there is one.
func (fs *farewells) part(conn transport.Conn, leg uint64, why transport.Closed, message []byte) {
	if message == nil {
		fs.Lobby.Closer.Close(conn, why)
		return
	}
	fs.Lobby.Closer.Counts[why.Code]++
	ticks := max(partingSeconds*fs.TickRate, session.QuietSteps)
	leaving := &parting{conn: conn, why: why, farewell: session.NewFarewell(message, leg), until: fs.tick + uint64(ticks)}
	fs.partings = append(fs.partings, leaving)
	leaving.send()
}

// lastEvents returns the farewell of a player who is being removed, or nil if no reliable event is on its way to them.
func (fs *farewells) lastEvents(p *peer, why transport.Closed) []byte {
	var w wire.Writer
	writeFarewellHead(&w, why, p.welcome.KeptWorld)
	hasEvents := p.outbox.WriteLast(&w, fs.Events, p.id, p.receiver)
	if !hasEvents {
		return nil
	}
	return w.Bytes()
}

func writeFarewellHead(w *wire.Writer, why transport.Closed, keptWorld bool) {
	w.Put(uint64(why.Code), 8)
	w.Blob([]byte(strings.ToValidUTF8(why.Reason[:min(len(why.Reason), maxReason)], "")))
	w.Flag(keptWorld)
}

// send ignores an error, which the next Receive reports.
func (p *parting) send() { p.farewell.Step(func(packet []byte) { _ = p.conn.Send(packet) }) }

func (fs *farewells) step(givenUp func(*parting) bool) {
	fs.partings = slices.DeleteFunc(fs.partings, func(p *parting) bool {
		err := p.flood.Drain(p.conn, func(packet []byte) error {
			p.farewell.Read(packet)
			return nil
		})
		over := err != nil || p.farewell.Delivered() || givenUp(p)
		if over {
			fs.Lobby.Closer.HangUp(p.conn, p.why)
		} else {
			p.send()
		}
		return over
	})
}
