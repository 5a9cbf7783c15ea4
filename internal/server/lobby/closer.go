package lobby

import (
	"slices"

	"github.com/sightline/sightline/transport"
)

// Closer ends connections: those that a lobby turns away, and those of the server behind it.
type Closer struct {
	// Counts has how many ended, by reason.
	Counts map[transport.Code]uint64
	// lingering has a channel for each that may still be telling its client why.
	lingering []<-chan struct{}
}

// Close counts a connection, and ends it.
func (c *Closer) Close(conn transport.Conn, why transport.Closed) {
	c.Counts[why.Code]++
	c.HangUp(conn, why)
}

// HangUp ends a connection that has been counted already.
func (c *Closer) HangUp(conn transport.Conn, why transport.Closed) {
	conn.Close(why)
	c.lingering = append(c.lingering, transport.Linger(conn))
}

// Wait returns once every client has been told, or given up on.
func (c *Closer) Wait() {
	for _, done := range c.lingering {
		<-done
	}
}

func (c *Closer) forgetFinished() {
	c.lingering = slices.DeleteFunc(c.lingering, func(done <-chan struct{}) bool {
		select {
		case <-done:
			return true
		default:
			return false
		}
	})
}
