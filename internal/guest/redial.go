package guest

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"time"

	"github.com/sightline/sightline/transport"
)

const (
	firstBackoff   = 100 * time.Millisecond
	longestBackoff = 2 * time.Second
)

// Redialer keeps a guest connected. It is the one part of a client that uses the clock and a goroutine.
type Redialer struct {
	Dial transport.Dialer
	// Timeout is the silence after which a connection is given up, and Patience how long it then tries for another.
	Timeout, Patience time.Duration

	dialed          chan dialed // nil unless a dial is under way
	cancel          context.CancelFunc
	backoff         time.Duration
	frames          uint64
	heardAt, lostAt time.Time
}

type dialed struct {
	conn transport.Conn
	err  error
}

// Start dials in the background.
func (r *Redialer) Start() {
	wait := r.backoff/2 + rand.N(r.backoff/2+1) // so that a server's clients do not all come back at once
	r.backoff = min(max(firstBackoff, 2*r.backoff), longestBackoff)
	ctx, cancel := context.WithCancel(context.Background())
	result := make(chan dialed)
	r.dialed, r.cancel = result, cancel
	go func() {
		select {
		case <-time.After(wait):
		case <-ctx.Done():
			return
		}
		attempt, done := context.WithTimeout(ctx, r.Timeout)
		defer done()
		conn, err := r.Dial(attempt)
		select {
		case result <- dialed{conn, err}:
		case <-ctx.Done():
			if err == nil {
				conn.Close(transport.Closed{Code: transport.Left})
			}
		}
	}()
}

// Stop ends any dial that is under way.
func (r *Redialer) Stop() {
	if r.dialed != nil {
		r.cancel()
		r.dialed = nil
	}
}

// Poll follows each update. It attaches a connection that has been dialed, and returns why one was lost, if it was.
func (r *Redialer) Poll(g *Guest) (lost error) {
	select {
	case result := <-r.dialed:
		if r.Stop(); result.err != nil {
			return fmt.Errorf("dialing: %w", result.err)
		}
		r.heardAt = time.Now()
		if err := g.Attach(result.conn); err != nil {
			why := transport.Closed{Code: transport.OverLimit, Reason: err.Error()}
			result.conn.Close(why)
			return &why
		}
	default:
	}
	if g.Frames != r.frames {
		r.frames, r.heardAt, r.lostAt, r.backoff = g.Frames, time.Now(), time.Time{}, 0
	} else if g.conn != nil && time.Since(r.heardAt) > r.Timeout {
		why := transport.Closed{Code: transport.TimedOut, Reason: fmt.Sprintf("no frame came for %v", r.Timeout)}
		g.detach(why)
		return &why
	}
	return nil
}

// Retry dials again and reports true, if there is a session to resume and the link alone was at fault.
func (r *Redialer) Retry(g *Guest, lost error) bool {
	if r.lostAt.IsZero() {
		r.lostAt = time.Now()
	}
	why, reasoned := errors.AsType[*transport.Closed](lost)
	if g.Welcome.Player == 0 || time.Since(r.lostAt) >= r.Patience ||
		reasoned && why.Code != transport.TimedOut && why.Code != transport.Overloaded {
		return false
	}
	r.Start()
	return true
}

// Restart is for a connection that the game has attached itself.
func (r *Redialer) Restart() {
	r.Stop()
	r.heardAt = time.Now()
}
