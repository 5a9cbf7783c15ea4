// Package transport is how packets travel between a server and its clients: a small connection interface, and an
// in-memory link with seeded faults. Real sockets are in the packages beneath it.
package transport

import (
	"errors"
	"fmt"
)

// MaxPacket is the most bytes that Sightline puts in one packet, and the most that it accepts.
const MaxPacket = 1100

// Conn carries packets to one peer. It may lose, repeat and reorder them, but never alters or splits one.
//
// No method blocks. Sightline calls them from one goroutine at a time, though not always the same one.
type Conn interface {
	// Send hands over one packet of 1 to MaxPacket bytes, and keeps no reference to it. When the peer is slow it
	// drops packets rather than let a queue grow. An error means that the connection has ended.
	Send(packet []byte) error
	// Receive returns the next packet, or nil if none waits. The bytes are valid until the next call.
	// An error means that the connection has ended. It is a *Closed if either side gave a reason.
	Receive() ([]byte, error)
	// Close ends the connection and tells the peer why, if it can. Later calls do nothing.
	Close(why Closed)
}

// Lingerer is a Conn whose Close goes on in the background. A server that shuts down waits for it.
type Lingerer interface {
	// Linger returns a channel that is closed once the peer has been told why the connection ended, or given up on.
	Linger() <-chan struct{}
}

// Code sorts the reasons for which a connection ends.
type Code uint8

// The reasons for which a connection ends.
const (
	Left           Code = iota // the client or the game ended the session
	Kicked                     // the game threw the player out
	ShuttingDown               // the server is stopping
	Replaced                   // the player connected again
	TimedOut                   // the peer went silent, or never finished its handshake
	Overloaded                 // the server has too many connections
	Refused                    // the credential or the session token was not accepted
	WrongVersion               // the peer speaks another protocol version
	SchemaMismatch             // the peer registered other types
	BadPacket                  // the peer sent something that makes no sense
	OverLimit                  // the peer went past a limit of size or rate
)

var codeNames = [...]string{
	"left", "kicked", "shutting down", "replaced", "timed out", "overloaded", "refused", "wrong protocol version",
	"schema mismatch", "bad packet", "over a limit",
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
