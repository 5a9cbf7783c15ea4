package quic

import (
	"fmt"
	"math"

	"github.com/sightline/sightline/transport"
	"github.com/sightline/sightline/transport/internal/pump"
)

// firstCode keeps our codes apart from HTTP/3's, and from the 0 that libraries and browsers close with by themselves.
const firstCode = 0x5100

func wireCode(code transport.Code) uint32 { return firstCode + uint32(code) }

// peerClosed returns a *transport.Closed if the code is one of ours.
func peerClosed(code uint64, reason string) error {
	if code < firstCode || code > firstCode+math.MaxUint8 {
		return fmt.Errorf("quic: connection closed with code %#x: %.100q", code, reason)
	}
	return pump.Reason(transport.Code(code-firstCode), reason)
}
