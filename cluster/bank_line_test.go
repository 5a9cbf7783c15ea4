//go:build unix

package cluster

import (
	"net"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/require"
)

// A line passes one node's connections on to NATS. While it is cut, it swallows all bytes and tells neither end.
type line struct {
	net.Listener
	cut atomic.Bool

	mu    sync.Mutex
	conns []net.Conn
}

func newLine(t *testing.T, to string) *line {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	l := &line{Listener: listener}
	t.Cleanup(l.close)
	go func() {
		for {
			near, err := l.Accept()
			if err != nil {
				return
			}
			far, err := net.Dial("tcp", to)
			if err != nil {
				near.Close()
				continue
			}
			l.mu.Lock()
			l.conns = append(l.conns, near, far)
			l.mu.Unlock()
			go l.pass(near, far)
			go l.pass(far, near)
		}
	}()
	return l
}

func (l *line) pass(from, to net.Conn) {
	defer to.Close()
	buffer, swallowed := make([]byte, 32<<10), false
	for {
		count, err := from.Read(buffer)
		swallowed = swallowed || l.cut.Load()
		if err == nil && !swallowed {
			_, err = to.Write(buffer[:count])
		}
		if err != nil {
			return
		}
	}
}

// mend ends the connections, since they have gaps.
func (l *line) mend() {
	l.cut.Store(false)
	l.mu.Lock()
	defer l.mu.Unlock()
	for _, conn := range l.conns {
		conn.Close()
	}
	l.conns = nil
}

func (l *line) close() {
	l.Close()
	l.mend()
}
