package main

import (
	"math/rand/v2"
	"time"

	"github.com/sightline/sightline/transport"
)

// lagged makes a connection slow and lossy, for trying the game as a distant player would have it.
type lagged struct {
	transport.Conn
	link *transport.Link
	// clock is the time that the link has reached, in steps of a millisecond.
	clock time.Time
}

func addLag(conn transport.Conn, roundTrip time.Duration, loss float64) transport.Conn {
	if roundTrip == 0 && loss == 0 {
		return conn
	}
	link := transport.NewLink(rand.Uint64(), transport.Faults{Delay: int(roundTrip.Milliseconds() / 2), Loss: loss})
	return &lagged{Conn: link.Wrap(conn), link: link, clock: time.Now()}
}

// Receive is called in every tick, so it keeps the link's time.
func (l *lagged) Receive() ([]byte, error) {
	for now := time.Now(); l.clock.Before(now); l.clock = l.clock.Add(time.Millisecond) {
		l.link.Advance()
	}
	return l.Conn.Receive()
}

// Linger has a hub that is stopping wait until the player has been told why.
func (l *lagged) Linger() <-chan struct{} { return transport.Linger(l.Conn) }
