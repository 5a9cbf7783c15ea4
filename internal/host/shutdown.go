package host

import "github.com/sightline/sightline/transport"

// Shutdown ends every connection, and turns away all that come later. It returns once the clients have been told, so
// that the process may exit.
func (h *Host) Shutdown(reason string) {
	why := transport.Closed{Code: transport.ShuttingDown, Reason: reason}
	h.closeLobby(why)
	for _, id := range h.Players() {
		h.RemovePlayer(id, why)
	}
	for _, done := range h.closing {
		<-done
	}
}

func (h *Host) closeConn(conn transport.Conn, why transport.Closed) {
	conn.Close(why)
	h.totals.Closed[why.Code]++
	h.closing = append(h.closing, transport.Linger(conn))
}

func isClosed(done <-chan struct{}) bool {
	select {
	case <-done:
		return true
	default:
		return false
	}
}
