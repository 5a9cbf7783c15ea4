package store

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"github.com/nats-io/nats.go"
)

// The client library holds one lock while it writes, dials or logs in, and most of its calls wait for that. So a tick
// makes none of them: it reads what the handlers here have noted, and leaves its messages to the sender.

func (s *Store) connect() (err error) {
	ping := s.pingInterval()
	options := append([]nats.Option{
		// Nothing is buffered while the connection is down: what was missed is repaired from newer state.
		nats.MaxReconnects(-1), nats.ReconnectWait(2 * retryWait), nats.ReconnectBufSize(-1),
		// By default a silent server is left after six minutes, and a second refused login is the last.
		nats.PingInterval(ping), nats.MaxPingsOutstanding(2), nats.FlusherTimeout(3 * ping), nats.IgnoreAuthErrorAbort(),
		nats.ErrorHandler(func(_ *nats.Conn, _ *nats.Subscription, err error) { s.fault(err) }),
	}, s.Options...)
	s.Conn, err = nats.Connect(s.URL, append(options, s.addHandlers)...)
	if err != nil {
		return fmt.Errorf("connecting to NATS: %w", err)
	}
	s.noteConnection(s.Conn)
	return nil
}

func (s *Store) pingInterval() time.Duration { return max(s.patience(), 500*time.Millisecond) }

// addHandlers keeps those of the game's options.
func (s *Store) addHandlers(o *nats.Options) error {
	theirs := *o
	o.ReconnectOnFlusherError = true
	o.ReconnectedCB = func(conn *nats.Conn) {
		s.noteConnection(conn)
		signal(s.leases.rewatch) // a watcher takes ten seconds to notice a restart by itself
		signal(s.state.rewatch)
		callHandler(theirs.ReconnectedCB, conn)
	}
	o.DisconnectedErrCB = func(conn *nats.Conn, err error) {
		s.connected.Store(false)
		if theirs.DisconnectedErrCB != nil {
			theirs.DisconnectedErrCB(conn, err)
		} else {
			callHandler(theirs.DisconnectedCB, conn)
		}
	}
	o.ClosedCB = func(conn *nats.Conn) {
		s.Fail(fmt.Errorf("the connection to NATS has ended for good: %w", cmp.Or(conn.LastError(), nats.ErrConnectionClosed)))
		callHandler(theirs.ClosedCB, conn)
	}
	return nil
}

func callHandler(handler nats.ConnHandler, conn *nats.Conn) {
	if handler != nil {
		handler(conn)
	}
}

func (s *Store) noteConnection(conn *nats.Conn) {
	s.maxPayload.Store(conn.MaxPayload())
	s.connected.Store(true)
}

// Connected never waits.
func (s *Store) Connected() bool { return s.connected.Load() }

// Publish copies a message, which may be lost. It never waits.
func (s *Store) Publish(subject string, data []byte) { s.sender.add(subject, data, s.pingInterval()) }

// Flush waits until NATS has all that was published, and this node all that NATS had for it.
func (s *Store) Flush(ctx context.Context) error {
	s.sender.send(s.Conn)
	return s.Conn.FlushWithContext(ctx)
}
