package pump

import (
	"time"

	"github.com/sightline/sightline/transport"
)

// run moves packets until the connection ends, and then frees the socket.
func (c *Conn) run() {
	defer close(c.freed)
	readerDone := make(chan struct{})
	go func() {
		defer close(readerDone)
		c.end(c.readAll())
	}()
	why := transport.ReasonFor(c.writeAll(readerDone))
	c.socket.Close(why)
	c.socket.Abort(why)
	c.abort.Stop()
	<-readerDone
}

func (c *Conn) readAll() error {
	for {
		data, err := c.socket.Read()
		if err != nil {
			return err
		}
		if err := checkSize(data); err != nil {
			return err
		}
		if err := c.deliver(data); err != nil {
			return err
		}
	}
}

func (c *Conn) deliver(data []byte) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.ended != nil {
		return c.ended
	}
	if c.incoming.push(newPacket(data), maxReceiveQueue) && c.closesFlood {
		c.overflow++
	}
	if c.overflow > maxOverflow {
		return Reason(transport.OverLimit, "a flood of packets")
	}
	return nil
}

// writeAll returns why the connection ended, after writing what was queued before that.
func (c *Conn) writeAll(readerDone <-chan struct{}) error {
	stalled := time.AfterFunc(c.timeout, func() { c.end(Reason(transport.TimedOut, "the peer stopped reading")) })
	var batch queue
	var views [][]byte
	for {
		stalled.Stop()
		<-c.wake
		stalled.Reset(c.timeout)
		ended := c.takeOutgoing(&batch)
		for _, p := range batch {
			views = append(views, p.bytes())
		}
		if err := c.socket.Write(views); err != nil {
			c.endAfterReader(err, readerDone)
		}
		clear(views)
		views = views[:0]
		batch.drop(len(batch))
		if ended != nil {
			stalled.Stop()
			return ended
		}
	}
}

func (c *Conn) takeOutgoing(empty *queue) (ended error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.outgoing.dropStale(maxSendAge)
	*empty, c.outgoing = c.outgoing, *empty
	return c.ended
}

// A write mostly fails because the peer has closed, and then the reader is about to learn why.
func (c *Conn) endAfterReader(cause error, readerDone <-chan struct{}) {
	select {
	case <-readerDone:
	case <-time.After(closeTimeout):
		c.end(cause)
	}
}
