package loopback

import (
	"errors"
	"time"

	"github.com/sightline/sightline/transport"
)

// Lockstep makes each end of a real connection wait for what the other has sent, so that a test that steps both on one
// goroutine gets the same answers as over a pipe.
func Lockstep(a, b transport.Conn) (transport.Conn, transport.Conn) {
	first, second := &lockstep{Conn: a}, &lockstep{Conn: b}
	first.peer, second.peer = second, first
	return first, second
}

type lockstep struct {
	transport.Conn
	peer     *lockstep
	underWay int // to this end
	closed   bool
}

func (l *lockstep) Send(packet []byte) error {
	l.peer.underWay++
	return l.Conn.Send(packet)
}

func (l *lockstep) Receive() ([]byte, error) {
	for start := time.Now(); time.Since(start) < patience; time.Sleep(50 * time.Microsecond) {
		packet, err := l.Conn.Receive()
		if packet != nil {
			l.underWay--
		}
		if packet != nil || err != nil || l.underWay == 0 && !l.peer.closed {
			return packet, err
		}
	}
	return nil, errors.New("a packet was lost on the loopback interface")
}

func (l *lockstep) Close(why transport.Closed) {
	l.closed = true
	l.Conn.Close(why)
}
