package host

import (
	"fmt"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/sightline/sightline/ecs"
	"github.com/sightline/sightline/transport"
)

// lobby holds the connections that have not finished their handshake.
type lobby struct {
	mu       sync.Mutex
	arrivals []*candidate
	closed   *transport.Closed
	// crowdedOut counts those whom Accept has refused since the last tick.
	crowdedOut uint64
	// arrivedStrangers counts the arrivals that came through Accept, and strangers the candidates that did.
	arrivedStrangers, strangers int
	candidates                  []*candidate
	// authenticating counts the calls of the hook that are running.
	authenticating atomic.Int64
	// parsed counts the bytes of strangers' hellos in this tick.
	parsed int
}

// Accept takes a connection from a stranger. Any goroutine may call it.
func (h *Host) Accept(conn transport.Conn) {
	h.mu.Lock()
	defer h.mu.Unlock()
	switch {
	case h.closed != nil:
		conn.Close(*h.closed)
	case h.arrivedStrangers >= h.MaxPending:
		h.crowdedOut++
		conn.Close(*h.crowded())
	default:
		c := &candidate{conn: conn}
		if addressed, ok := conn.(transport.Addressed); ok {
			c.network = transport.NetworkOf(addressed.RemoteAddr())
		}
		h.arrivedStrangers, h.arrivals = h.arrivedStrangers+1, append(h.arrivals, c)
	}
}

// Connect takes a connection that the game knows to be a player's.
func (h *Host) Connect(id ecs.PlayerID, conn transport.Conn) error {
	if conn == nil {
		return fmt.Errorf("the connection for player %d is nil", id)
	} else if h.find(id) == nil {
		return fmt.Errorf("player %d is not in the game: get an id from AddPlayer", id)
	}
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.closed != nil {
		return fmt.Errorf("the server has shut down: %w", h.closed)
	}
	h.arrivals = append(h.arrivals, &candidate{conn: conn, player: id})
	return nil
}

func (h *Host) takeArrivals() {
	h.mu.Lock()
	defer h.mu.Unlock()
	for _, c := range h.arrivals {
		c.since, h.candidates = h.tick, append(h.candidates, c)
	}
	h.strangers, h.arrivedStrangers = h.strangers+h.arrivedStrangers, 0
	h.arrivals = nil
	if h.crowdedOut > 0 {
		h.totals.Closed[transport.Overloaded] += h.crowdedOut
		h.crowdedOut = 0
	}
}

func (h *Host) closeLobby(why transport.Closed) {
	h.mu.Lock()
	h.closed = &why
	h.mu.Unlock()
	h.takeArrivals()
	for _, c := range h.candidates {
		h.release(c, &why)
	}
}

func refusal(code transport.Code, format string, args ...any) *transport.Closed {
	return &transport.Closed{Code: code, Reason: fmt.Sprintf(format, args...)}
}

func (h *Host) admit() {
	h.parsed = 0
	h.takeArrivals()
	for i := 0; i < len(h.candidates); i++ {
		if c := h.candidates[i]; c.conn != nil {
			if why := h.advance(c); why != nil {
				h.turnAway(c, why)
			}
		}
	}
	h.makeRoom()
	h.candidates = slices.DeleteFunc(h.candidates, func(c *candidate) bool { return c.conn == nil })
}

func (h *Host) turnAway(c *candidate, why *transport.Closed) {
	if why.Code != transport.Left {
		h.Snap.Report(fmt.Errorf("a client was turned away: %w", why))
	}
	h.release(c, why)
}

// release takes a candidate out of the lobby, and closes its connection unless why is nil.
func (h *Host) release(c *candidate, why *transport.Closed) {
	if c.conn == nil {
		return
	}
	if why != nil {
		h.closeConn(c.conn, *why)
	}
	if c.cancel != nil {
		c.cancel()
	}
	c.conn = nil
	if c.player == 0 {
		h.strangers--
	}
}
