package transport

import (
	"errors"
	"fmt"
)

// Code sorts the reasons for which a connection ends.
type Code uint8

// The reasons for which a connection ends.
const (
	Left            Code = iota // the client or the game ended the session
	Kicked                      // the game threw the player out
	ShuttingDown                // the server is stopping
	Replaced                    // the player connected again
	TimedOut                    // the peer went silent, or never finished its handshake
	Overloaded                  // the server has too many connections
	Refused                     // the credential or the session token was not accepted
	WrongVersion                // the peer speaks another protocol version
	SchemaMismatch              // the peer registered other types
	BadPacket                   // the peer sent something that makes no sense
	OverLimit                   // the peer went past a limit of size or rate
	HandlerPanicked             // the game's handler panicked on one of the client's commands
	Moved                       // the player went to another room, on the same connection
)

var codeNames = [...]string{
	"left", "kicked", "shutting down", "replaced", "timed out", "overloaded", "refused", "wrong protocol version",
	"schema mismatch", "bad packet", "over a limit", "handler panicked", "moved",
}

func (c Code) String() string {
	if int(c) < len(codeNames) {
		return codeNames[c]
	}
	return fmt.Sprintf("code %d", uint8(c))
}

// Closed is why a connection ended. Reason may come from the peer: treat it as untrusted text.
type Closed struct {
	Code   Code
	Reason string
}

func (c *Closed) Error() string { return fmt.Sprintf("connection closed (%v): %q", c.Code, c.Reason) }

// ReasonFor returns the reason in the error that ended a connection. Without one it is TimedOut, after which a session
// can be resumed.
func ReasonFor(cause error) Closed {
	if closed, ok := errors.AsType[*Closed](cause); ok {
		return *closed
	}
	return Closed{Code: TimedOut, Reason: "the connection broke"}
}
