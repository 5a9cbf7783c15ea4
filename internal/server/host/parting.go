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

// closer ends connections, and keeps each until its client has been told why.
type closer struct {
	*shared
	// closed counts them by reason.
	closed   map[transport.Code]uint64
	closing  []<-chan struct{}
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
func (cl *closer) part(conn transport.Conn, leg uint64, why transport.Closed, message []byte) {
	if message == nil {
		cl.close(conn, why)
		return
	}
	cl.closed[why.Code]++
	ticks := max(partingSeconds*cl.TickRate, session.QuietSteps)
	leaving := &parting{conn: conn, why: why, farewell: session.NewFarewell(message, leg), until: cl.tick + uint64(ticks)}
	cl.partings = append(cl.partings, leaving)
	leaving.send()
}

// lastEvents returns the farewell of a player who is being removed, or nil if no reliable event is on its way to them.
func (cl *closer) lastEvents(p *peer, why transport.Closed) []byte {
	var w wire.Writer
	hasEvents := cl.writeFarewell(&w, p, why)
	if !hasEvents {
		return nil
	}
	return w.Bytes()
}

func (cl *closer) writeFarewell(w *wire.Writer, p *peer, why transport.Closed) (hasEvents bool) {
	w.Put(uint64(why.Code), 8)
	w.Blob([]byte(strings.ToValidUTF8(why.Reason[:min(len(why.Reason), maxReason)], "")))
	w.Flag(p.welcome.KeptWorld)
	return p.outbox.WriteLast(w, cl.Events, p.id, p.receiver)
}

// send ignores an error, which the next Receive reports.
func (p *parting) send() { p.farewell.Step(func(packet []byte) { _ = p.conn.Send(packet) }) }

func (cl *closer) step(givenUp func(*parting) bool) {
	cl.closing = slices.DeleteFunc(cl.closing, isClosed)
	cl.partings = slices.DeleteFunc(cl.partings, func(p *parting) bool {
		err := p.flood.Drain(p.conn, func(packet []byte) error {
			p.farewell.Read(packet)
			return nil
		})
		over := err != nil || p.farewell.Delivered() || givenUp(p)
		if over {
			cl.hangUp(p.conn, p.why)
		} else {
			p.send()
		}
		return over
	})
}

func (cl *closer) close(conn transport.Conn, why transport.Closed) {
	cl.closed[why.Code]++
	cl.hangUp(conn, why)
}

func (cl *closer) hangUp(conn transport.Conn, why transport.Closed) {
	conn.Close(why)
	cl.closing = append(cl.closing, transport.Linger(conn))
}

func isClosed(done <-chan struct{}) bool {
	select {
	case <-done:
		return true
	default:
		return false
	}
}
