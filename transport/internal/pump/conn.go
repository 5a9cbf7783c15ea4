// Package pump makes a transport.Conn, which never blocks, out of a socket that does. It puts a bounded queue and a
// goroutine in each direction.
package pump

import (
	"net/netip"
	"sync"
	"time"

	"github.com/sightline/sightline/transport"
)

const (
	// defaultTimeout is how long a peer may take nothing before it is closed with TimedOut.
	defaultTimeout = 10 * time.Second
	// closeTimeout is how long a socket has to tell its peer why it closes.
	closeTimeout = 2 * time.Second
	// maxSendQueue holds two of the largest frames, so the newest is whole even while the next is being queued.
	maxSendQueue = 128
	// maxSendAge keeps a queue of small frames from holding seconds of them.
	maxSendAge      = 250 * time.Millisecond
	maxReceiveQueue = 256
	// maxOverflow is how many packets a client may push out of a server's queue before that queue is next emptied.
	maxOverflow = 4096
)

// TimeoutOrDefault replaces a timeout of zero or less.
func TimeoutOrDefault(timeout time.Duration) time.Duration {
	if timeout <= 0 {
		return defaultTimeout
	}
	return timeout
}

// Socket is one connection of a real transport. Read runs on one goroutine, Write and Close on another.
type Socket interface {
	// Read waits for a message, whose bytes are valid until the next call. It need not return more than
	// MaxPacket+1 of them. The error is a *transport.Closed if the peer gave a reason or broke a rule.
	Read() ([]byte, error)
	// Write waits until the network has taken the packets.
	Write(packets [][]byte) error
	// Close tells the peer why the connection ends, and may wait for it to hear.
	Close(why transport.Closed)
	// Abort frees the socket and makes the other methods return. It may be called at any time, more than once.
	Abort(why transport.Closed)
}

// Conn is a transport.Conn on a Socket. Its Close is safe on any goroutine.
type Conn struct {
	socket      Socket
	remote      netip.Addr
	timeout     time.Duration
	closesFlood bool
	born        time.Time
	wake        chan struct{} // tells the writer of new packets, or of the end
	freed       chan struct{}

	mu       sync.Mutex
	outgoing queue
	incoming queue
	lent     *packet // what Receive last returned
	overflow int
	ended    error
	abort    *time.Timer // runs from the end on
}

// Serve gives the server's end of a connection to accept, and returns once the socket is freed.
func Serve(socket Socket, remote netip.Addr, timeout time.Duration, accept func(transport.Conn)) {
	conn := newConn(socket, timeout)
	conn.remote, conn.closesFlood = remote, true
	accept(conn)
	conn.run()
}

// Client returns the client's end of a connection. A full queue never closes it, as the game may only have paused.
func Client(socket Socket, timeout time.Duration) transport.Conn {
	conn := newConn(socket, timeout)
	go conn.run()
	return conn
}

func newConn(socket Socket, timeout time.Duration) *Conn {
	return &Conn{socket: socket, timeout: timeout, born: time.Now(), wake: make(chan struct{}, 1), freed: make(chan struct{})}
}

// Send queues a packet. One of a size that the peer would refuse ends the connection.
func (c *Conn) Send(data []byte) error {
	if err := checkSize(data); err != nil {
		c.end(err)
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.ended != nil {
		return c.ended
	}
	p := newPacket(data)
	p.queuedAt = time.Since(c.born)
	c.outgoing.push(p, maxSendQueue)
	c.wakeWriter()
	return nil
}

// Receive returns the packets that arrived before the end, and then the end.
func (c *Conn) Receive() ([]byte, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.lent != nil {
		packets.Put(c.lent)
		c.lent = nil
	}
	if len(c.incoming) == 0 {
		c.overflow = 0
		return nil, c.ended
	}
	c.lent = c.incoming.pop()
	return c.lent.bytes(), nil
}

// Close ends the connection in the background.
func (c *Conn) Close(why transport.Closed) { c.end(Reason(why.Code, why.Reason)) }

// RemoteAddr makes Conn a transport.Addressed.
func (c *Conn) RemoteAddr() netip.Addr { return c.remote }

func (c *Conn) end(cause error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.ended != nil {
		return
	}
	c.ended = cause
	c.abort = time.AfterFunc(closeTimeout, func() { c.socket.Abort(transport.ReasonFor(cause)) })
	c.wakeWriter()
}

func (c *Conn) wakeWriter() {
	select {
	case c.wake <- struct{}{}:
	default:
	}
}
