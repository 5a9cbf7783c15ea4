package pump

import (
	"strings"
	"unicode/utf8"

	"github.com/sightline/sightline/transport"
)

// MaxReason is the most bytes of a reason that reach the peer.
const MaxReason = 512

// Reason makes a reason that every transport can carry: valid UTF-8, cut between runes to MaxReason bytes.
func Reason(code transport.Code, text string) *transport.Closed {
	text = strings.ToValidUTF8(text, string(utf8.RuneError))
	if len(text) > MaxReason {
		text = strings.ToValidUTF8(text[:MaxReason], "")
	}
	return &transport.Closed{Code: code, Reason: text}
}

func checkSize(data []byte) error {
	switch {
	case len(data) == 0:
		return Reason(transport.BadPacket, "an empty packet")
	case len(data) > transport.MaxPacket:
		return Reason(transport.OverLimit, "an oversized packet")
	}
	return nil
}
