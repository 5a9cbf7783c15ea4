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

// A parting is the connection of a player who was removed, kept until the client has its last reliable events.
type parting struct {
	conn     transport.Conn
	why      transport.Closed
	farewell *session.Farewell
	flood    session.Flood
	until    uint64
}

// part closes a connection: at once, unless the game ended it while reliable events were on their way.
func (h *Host) part(p *peer, why transport.Closed) {
	var w wire.Writer
	switch {
	case p.left && why.Code == transport.Moved: // the next room has the connection
		return
	case !p.left, why.Code != transport.Kicked && why.Code != transport.ShuttingDown:
		h.closeConn(p.conn, why)
		return
	}
	hasEvents := h.writeFarewell(&w, p, why)
	if !hasEvents {
		h.closeConn(p.conn, why)
		return
	}
	h.totals.Closed[why.Code]++
	ticks := max(partingSeconds*h.TickRate, session.QuietSteps)
	leaving := &parting{conn: p.conn, why: why, farewell: session.NewFarewell(w.Bytes(), p.leg), until: h.tick + uint64(ticks)}
	h.partings = append(h.partings, leaving)
	leaving.send()
}

func (h *Host) writeFarewell(w *wire.Writer, p *peer, why transport.Closed) (hasEvents bool) {
	w.Put(uint64(why.Code), 8)
	w.Blob([]byte(strings.ToValidUTF8(why.Reason[:min(len(why.Reason), maxReason)], "")))
	w.Flag(p.welcome.KeptWorld)
	return p.outbox.WriteLast(w, h.Events, p.id, p.receiver)
}

// send ignores an error, which the next Receive reports.
func (p *parting) send() { p.farewell.Step(func(packet []byte) { _ = p.conn.Send(packet) }) }

func (h *Host) stepPartings(givenUp func(*parting) bool) {
	h.partings = slices.DeleteFunc(h.partings, func(p *parting) bool {
		err := p.flood.Drain(p.conn, func(packet []byte) error {
			p.farewell.Read(packet)
			return nil
		})
		over := err != nil || p.farewell.Delivered() || givenUp(p)
		if over {
			h.hangUp(p.conn, p.why)
		} else {
			p.send()
		}
		return over
	})
}

// takeFarewell answers a client that is leaving, and returns why its connection ends once all its commands have come.
func (h *Host) takeFarewell(p *peer) error {
	if ack := p.farewell.Ack(p.leg); ack != nil {
		_ = p.Send(ack) // the next Receive reports a connection that has ended
	}
	message, whole := p.farewell.Message()
	if !whole {
		return nil
	}
	h.reader.Reset(message)
	p.commands.ReadLast(&h.reader)
	if err := h.reader.Finish(); err != nil {
		return session.Refusal(transport.BadPacket, "a farewell: %v", err)
	}
	return session.Refusal(transport.Left, session.ClientClosed)
}
