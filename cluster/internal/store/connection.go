package store

import (
	"cmp"
	"context"
	"fmt"
	"sync/atomic"
	"time"

	"github.com/nats-io/nats.go"
)

// Connection is a node's with NATS.
//
// The client library holds one lock while it writes, dials or logs in, and most of its calls wait for that. So a tick
// makes none of them: it reads what the handlers here have noted, and leaves its messages to the sender.
type Connection struct {
	// NATS is nil until the node has connected.
	NATS *nats.Conn

	config      *Config
	tasks       *Tasks
	reconnected func()
	sender      sender
	connected   atomic.Bool
	maxPayload  atomic.Int64
}

func (c *Connection) open() (err error) {
	ping := c.pingInterval()
	options := append([]nats.Option{
		// Nothing is buffered while the connection is down: what was missed is repaired from newer state.
		nats.MaxReconnects(-1), nats.ReconnectWait(2 * retryWait), nats.ReconnectBufSize(-1),
		// By default a silent server is left after six minutes, and a second refused login is the last.
		nats.PingInterval(ping), nats.MaxPingsOutstanding(2), nats.FlusherTimeout(3 * ping), nats.IgnoreAuthErrorAbort(),
		nats.ErrorHandler(func(_ *nats.Conn, _ *nats.Subscription, err error) { c.tasks.fault(err) }),
	}, c.config.Options...)
	c.NATS, err = nats.Connect(c.config.URL, append(options, c.addHandlers)...)
	if err != nil {
		return fmt.Errorf("connecting to NATS: %w", err)
	}
	c.noteConnection(c.NATS)
	c.tasks.running.Go(func() { c.sender.run(c.tasks.ctx, c.NATS) })
	return nil
}

func (c *Connection) close() {
	c.sender.send(c.NATS)
	_ = c.NATS.FlushTimeout(c.config.patience()) // the last packets are a courtesy
	c.NATS.Close()
}

func (c *Connection) pingInterval() time.Duration {
	return max(c.config.patience(), 500*time.Millisecond)
}

// addHandlers keeps those of the game's options.
func (c *Connection) addHandlers(o *nats.Options) error {
	theirs := *o
	o.ReconnectOnFlusherError = true
	o.ReconnectedCB = func(conn *nats.Conn) {
		c.noteConnection(conn)
		c.reconnected()
		callHandler(theirs.ReconnectedCB, conn)
	}
	o.DisconnectedErrCB = func(conn *nats.Conn, err error) {
		c.connected.Store(false)
		if theirs.DisconnectedErrCB != nil {
			theirs.DisconnectedErrCB(conn, err)
		} else {
			callHandler(theirs.DisconnectedCB, conn)
		}
	}
	o.ClosedCB = func(conn *nats.Conn) {
		c.tasks.Fail(fmt.Errorf("the connection to NATS has ended for good: %w", cmp.Or(conn.LastError(), nats.ErrConnectionClosed)))
		callHandler(theirs.ClosedCB, conn)
	}
	return nil
}

func callHandler(handler nats.ConnHandler, conn *nats.Conn) {
	if handler != nil {
		handler(conn)
	}
}

func (c *Connection) noteConnection(conn *nats.Conn) {
	c.maxPayload.Store(conn.MaxPayload())
	c.connected.Store(true)
}

// Connected never waits.
func (c *Connection) Connected() bool { return c.connected.Load() }

// Publish copies a message, which may be lost. It never waits.
func (c *Connection) Publish(subject string, data []byte) {
	c.sender.add(subject, data, c.pingInterval())
}

// Flush waits until NATS has all that was published, and this node all that NATS had for it.
func (c *Connection) Flush(ctx context.Context) error {
	c.sender.send(c.NATS)
	return c.NATS.FlushWithContext(ctx)
}

// MaxPayload is the most bytes that one message should have.
func (c *Connection) MaxPayload() int { return int(min(c.maxPayload.Load(), 1<<20)) - headroom }
