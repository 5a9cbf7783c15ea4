package ws

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/sightline/sightline/transport"
	"github.com/sightline/sightline/transport/internal/pump"
)

const farewellPrefix = "closed "

func farewell(why transport.Closed) []byte {
	return fmt.Appendf(nil, "%s%d %s", farewellPrefix, why.Code, why.Reason)
}

// parseFarewell turns a text message into the reason for which it ends the connection.
func parseFarewell(text []byte) *transport.Closed {
	rest, isFarewell := strings.CutPrefix(string(text), farewellPrefix)
	number, reason, _ := strings.Cut(rest, " ")
	code, err := strconv.ParseUint(number, 10, 8)
	if !isFarewell || err != nil {
		return pump.Reason(transport.BadPacket, "a text message")
	}
	return pump.Reason(transport.Code(code), reason)
}
