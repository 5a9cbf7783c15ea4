package host

import (
	"time"

	"github.com/sightline/sightline/transport"
)

// maxLinger is above the time in which the real transports give up on a peer.
const maxLinger = 3 * time.Second

// Shutdown ends every connection, and turns away all that come later. It returns once the clients have been told, so
// that the process may exit.
func (h *Host) Shutdown(reason string) {
	why := transport.Closed{Code: transport.ShuttingDown, Reason: reason}
	h.closeLobby(why)
	for _, id := range h.Players() {
		h.RemovePlayer(id, why)
	}
	deadline := time.After(maxLinger)
	for _, done := range h.closing {
		select {
		case <-done:
		case <-deadline:
			return
		}
	}
}

func (h *Host) closeConn(conn transport.Conn, why transport.Closed) {
	conn.Close(why)
	h.totals.Closed[why.Code]++
	if lingerer, ok := conn.(transport.Lingerer); ok {
		h.closing = append(h.closing, lingerer.Linger())
	}
}

func isClosed(done <-chan struct{}) bool {
	select {
	case <-done:
		return true
	default:
		return false
	}
}
