package loopback

import (
	"bytes"
	"runtime"
	"runtime/pprof"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/sightline/sightline/transport"
)

// Inbox stands where a server would, and keeps the connections that it is given.
type Inbox chan transport.Conn

// NewInbox has room for 16 connections.
func NewInbox() Inbox { return make(Inbox, 16) }

// Accept is for a listener to call.
func (in Inbox) Accept(conn transport.Conn) { in <- conn }

// Next waits for a connection, which is closed when the test ends.
func (in Inbox) Next(t testing.TB) transport.Conn {
	t.Helper()
	select {
	case conn := <-in:
		t.Cleanup(func() { conn.Close(transport.Closed{}) })
		return conn
	case <-time.After(patience):
		require.FailNow(t, "no connection arrived")
		return nil
	}
}

// Packet waits for the next packet, and returns a copy.
func Packet(t testing.TB, conn transport.Conn) []byte {
	t.Helper()
	packet, err := receive(t, conn)
	require.NoError(t, err)
	return bytes.Clone(packet)
}

// End discards packets until the connection ends, and returns the error.
func End(t testing.TB, conn transport.Conn) error {
	t.Helper()
	for {
		if _, err := receive(t, conn); err != nil {
			return err
		}
	}
}

// Reason is End for a connection that must end with a reason.
func Reason(t testing.TB, conn transport.Conn) transport.Closed {
	t.Helper()
	var closed *transport.Closed
	require.ErrorAs(t, End(t, conn), &closed)
	return *closed
}

func receive(t testing.TB, conn transport.Conn) ([]byte, error) {
	t.Helper()
	for start := time.Now(); time.Since(start) < patience; time.Sleep(time.Millisecond) {
		if packet, err := conn.Receive(); packet != nil || err != nil {
			return packet, err
		}
	}
	require.FailNow(t, "nothing arrived")
	return nil, nil
}

// ForbidLeaks fails the test if it leaves more goroutines than it found.
func ForbidLeaks(t testing.TB) {
	before := runtime.NumGoroutine()
	t.Cleanup(func() {
		for start := time.Now(); runtime.NumGoroutine() > before; time.Sleep(time.Millisecond) {
			if time.Since(start) > 10*time.Second {
				var stacks strings.Builder
				require.NoError(t, pprof.Lookup("goroutine").WriteTo(&stacks, 1))
				require.FailNow(t, "goroutines were left behind", stacks.String())
			}
		}
	})
}
