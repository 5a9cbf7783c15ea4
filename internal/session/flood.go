package session

import (
	"fmt"

	"github.com/sightline/sightline/transport"
)

// Refusal makes a reason to end a connection.
func Refusal(code transport.Code, format string, args ...any) *transport.Closed {
	return &transport.Closed{Code: code, Reason: fmt.Sprintf(format, args...)}
}

// Flood counts a connection's packets past the steady rate.
type Flood int

// Drain hands read a bounded number of packets, so that no client can stall the tick. That is twice the steady rate,
// to clear a backlog.
func (f *Flood) Drain(conn transport.Conn, read func([]byte) error) error {
	*f = max(min(*f, 0), *f-PacketsPerTick)
	for count := range 2 * PacketsPerTick {
		packet, err := conn.Receive()
		if packet == nil {
			if count == 0 { // a link that has stalled may bring all of this time's packets at once
				*f = max(*f-OwnPacketsPerTick, -4*PacketBurst)
			}
			return err
		}
		*f++
		switch {
		case len(packet) > transport.MaxPacket:
			return Refusal(transport.OverLimit, "a packet of %d bytes is past the limit of %d", len(packet), transport.MaxPacket)
		case *f > PacketsPerTick+PacketBurst:
			return Refusal(transport.OverLimit, "packets came faster than the limit of %d a tick", PacketsPerTick)
		}
		if err := read(packet); err != nil {
			return err
		}
	}
	return nil
}
