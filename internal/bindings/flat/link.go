package flat

import (
	"bytes"
	"sync"

	"github.com/sightline/sightline/transport"
)

// maxWaiting is how many delivered packets wait for an update. Past that the oldest are lost, as on any link.
const maxWaiting = 4096

// link is a connection whose packets the caller carries.
type link struct {
	callback Callback

	mutex   sync.Mutex
	waiting [][]byte
	closed  *transport.Closed
}

func (l *link) deliver(packet []byte) error {
	if l == nil {
		return wrongArgument("this client has a URL, and carries its own packets")
	}
	if len(packet) == 0 || len(packet) > transport.MaxPacket {
		return wrongArgument("a packet has 1 to %d bytes, not %d", transport.MaxPacket, len(packet))
	}
	l.mutex.Lock()
	defer l.mutex.Unlock()
	if len(l.waiting) == maxWaiting {
		l.waiting = l.waiting[1:]
	}
	l.waiting = append(l.waiting, bytes.Clone(packet))
	return nil
}

func (l *link) Send(packet []byte) error {
	if l.closed != nil {
		return l.closed
	}
	l.callback(SignalPacket, NoType, 0, packet)
	return nil
}

func (l *link) Receive() ([]byte, error) {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	if l.closed != nil {
		return nil, l.closed
	}
	if len(l.waiting) == 0 {
		return nil, nil
	}
	packet := l.waiting[0]
	l.waiting = l.waiting[1:]
	return packet, nil
}

func (l *link) Close(why transport.Closed) {
	if l.closed == nil {
		l.closed = &why
		l.callback(SignalHangUp, NoType, 0, appendFailure(nil, &why))
	}
}
