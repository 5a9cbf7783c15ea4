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
	// A longer time between two updates is a pause, as when a browser hides the tab. It uses up no more patience than this.
	longestUpdate = time.Second
)

// redialer keeps a guest connected. It is the one part of a client that uses the clock and a goroutine.
type redialer struct {
	dial transport.Dialer
	// timeout is the silence after which a connection is given up, and patience how long it then tries for another.
	timeout, patience time.Duration

	dialed            chan dialed // nil unless a dial is under way
	cancel            context.CancelFunc
	backoff           time.Duration
	frames            uint64
	heardAt, polledAt time.Time
	// lost is set from the loss of a connection to the next frame, and trying is how long that has lasted.
	lost   bool
	trying time.Duration
	// paused is set if there has been a pause since the last frame.
	paused bool
}

type dialed struct {
	conn transport.Conn
	err  error
}

// Dial has the guest connect in the background, and resume by itself when the connection breaks.
func (g *Guest) Dial(dial transport.Dialer, timeout, patience time.Duration) {
	g.redialer = &redialer{dial: dial, timeout: timeout, patience: patience, polledAt: time.Now()}
	g.redialer.start()
}

// start dials in the background.
func (r *redialer) start() {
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
		attempt, done := context.WithTimeout(ctx, r.timeout)
		defer done()
		conn, err := r.dial(attempt)
		select {
		case result <- dialed{conn, err}:
		case <-ctx.Done():
			if err == nil {
				conn.Close(transport.Closed{Code: transport.Left})
			}
		}
	}()
}

// stop ends any dial that is under way.
func (r *redialer) stop() {
	if r.dialed != nil {
		r.cancel()
		r.dialed = nil
	}
}

// beginUpdate counts the time since the last.
func (r *redialer) beginUpdate() {
	now := time.Now()
	elapsed := now.Sub(r.polledAt)
	r.polledAt, r.paused = now, r.paused || elapsed > min(longestUpdate, r.timeout)
	if r.lost {
		r.trying += min(elapsed, longestUpdate, r.timeout)
	}
}

// poll follows each update. It attaches a connection that has been dialed, and returns why one was lost, if it was.
func (r *redialer) poll(g *Guest) (lost error) {
	select {
	case result := <-r.dialed:
		r.stop()
		if result.err != nil {
			return fmt.Errorf("dialing: %w", result.err)
		}
		r.heardAt = time.Now()
		if err := g.attach(result.conn); err != nil {
			why := transport.Closed{Code: transport.OverLimit, Reason: err.Error()}
			result.conn.Close(why)
			return &why
		}
	default:
	}
	if g.Frames != r.frames {
		r.frames, r.heardAt, r.backoff = g.Frames, time.Now(), 0
		r.lost, r.trying, r.paused = false, 0, false
	} else if g.conn != nil && time.Since(r.heardAt) > r.timeout {
		why := transport.Closed{Code: transport.TimedOut, Reason: fmt.Sprintf("no frame came for %v", r.timeout)}
		g.detach(why)
		return &why
	}
	return nil
}

// retry dials again and reports true, if the link alone was at fault. The first connection gets no second try,
// unless a pause may have spoilt it.
func (r *redialer) retry(g *Guest, lost error) bool {
	r.lost = true
	why, reasoned := errors.AsType[*transport.Closed](lost)
	if g.Welcome.Player == 0 && !g.moved && !r.paused || r.trying >= r.patience ||
		reasoned && why.Code != transport.TimedOut && why.Code != transport.Overloaded {
		return false
	}
	r.start()
	return true
}

// restart is for a connection that the game has attached itself.
func (r *redialer) restart() {
	r.stop()
	r.heardAt = time.Now()
}
