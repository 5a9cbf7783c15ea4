package host

import (
	"slices"
	"time"

	"github.com/sightline/sightline/internal/session"
	"github.com/sightline/sightline/transport"
)

// drainSteps bounds the time that Drain takes.
const drainSteps = 2 * session.QuietSteps

// Drain goes on sending frames until every client that still answers holds the last tick. repeat must commit a tick in
// which the world does not change, and send it.
func (h *Host) Drain(reason string, repeat func(tick uint64)) {
	h.Lobby.Shut(transport.Closed{Code: transport.ShuttingDown, Reason: reason})
	last, period := h.tick, min(time.Second/time.Duration(h.TickRate), time.Second/10)
	behind := func(p *peer) bool {
		return p.conn != nil && p.receiver != nil && (p.receiver.Baseline() < last || p.receiver.Backlog()+p.receiver.ValueBacklog() > 0)
	}
	for waited, quiet := time.Duration(0), time.Duration(0); ; waited, quiet = waited+period, quiet+period {
		h.tick++
		for _, p := range h.list {
			if h.receiveAcks(p) && behind(p) {
				quiet = 0
			}
		}
		repeat(h.tick) // even if nobody is behind: it commits the events that were emitted since the last tick
		if !slices.ContainsFunc(h.list, behind) || waited >= drainSteps*session.FarewellStep || quiet >= session.QuietSteps*session.FarewellStep {
			return
		}
		time.Sleep(period)
	}
}

// receiveAcks handles no command, since no system will run after it. It reports whether anything came.
func (h *Host) receiveAcks(p *peer) bool {
	if p.conn == nil {
		return false
	}
	before := p.traffic.BytesReceived
	if err := p.flood.Drain(p.conn, func(packet []byte) error { return h.replies.readPacket(p, packet) }); err != nil {
		h.fail(p, err)
	}
	return p.traffic.BytesReceived > before
}

// Shutdown ends every connection, and turns away all that come later. It returns once the clients have been told, so
// that the process may exit.
func (h *Host) Shutdown(reason string) {
	why := transport.Closed{Code: transport.ShuttingDown, Reason: reason}
	h.Lobby.Shut(why)
	for _, id := range h.Players() {
		h.RemovePlayer(id, why)
	}
	for len(h.farewells.partings) > 0 {
		time.Sleep(session.FarewellStep)
		h.farewells.step(func(p *parting) bool { return p.farewell.Hopeless() })
	}
	h.Lobby.Closer.Wait()
}
