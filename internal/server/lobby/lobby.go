// Package lobby holds connections until their handshake is done. It reads each hello, asks the game's hook, and hands the
// client to a Door: one server's, or that of many rooms.
package lobby

import (
	"fmt"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/sightline/sightline/ecs"
	"github.com/sightline/sightline/internal/session"
	"github.com/sightline/sightline/transport"
)

// Config counts time in ticks. A HandshakeTime of 0 is no limit.
type Config struct {
	TickRate      int
	HandshakeTime uint64
	MaxPending    int
	Hook          Hook
	Report        func(error)
}

// A Door decides what becomes of a candidate that has a Player, a token or a Login. It may Take the candidate, Pass it
// on, FallBack, or return why it is refused. Otherwise it is called again in the next tick.
type Door func(*Candidate) *transport.Closed

// Lobby belongs to the goroutine that ticks, but for the methods that say otherwise.
type Lobby struct {
	Config
	Closer Closer

	door Door
	// front is set in a room. It is the lobby that has the hook, and knows every room's tokens.
	front      *Lobby
	departures *departures
	tick       uint64
	candidates []*Candidate
	// strangers counts the candidates that nobody has vouched for.
	strangers int
	// parsed counts the bytes of strangers' hellos in this tick.
	parsed int
	// authenticating counts the calls of the hook that are running.
	authenticating atomic.Int64

	mu     sync.Mutex
	inbox  inbox
	closed *transport.Closed
}

// inbox is what other goroutines have left since the last tick.
type inbox struct {
	posted     []func()
	arrivals   []*Candidate
	strangers  int
	crowdedOut uint64
}

// New makes an empty lobby.
func New(config Config, door Door) *Lobby {
	return &Lobby{Config: config, Closer: Closer{Counts: map[transport.Code]uint64{}}, door: door, departures: &departures{}}
}

// StandBehind makes this a room's lobby, which leaves logins and unknown tokens to front.
func (l *Lobby) StandBehind(front *Lobby) { l.front, l.departures = front, front.departures }

// Strangers counts the handshakes under way that nobody has vouched for.
func (l *Lobby) Strangers() int { return l.strangers }

// Accept takes a connection from a stranger. Any goroutine may call it.
func (l *Lobby) Accept(conn transport.Conn) {
	c := &Candidate{conn: conn}
	if addressed, ok := conn.(transport.Addressed); ok {
		c.network = transport.NetworkOf(addressed.RemoteAddr())
	}
	if why := l.enter(c); why != nil {
		conn.Close(*why)
	}
}

// Connect takes a connection that the game knows to be a player's. It fails only if the lobby has closed.
func (l *Lobby) Connect(player ecs.PlayerID, conn transport.Conn) *transport.Closed {
	return l.enter(&Candidate{conn: conn, Player: player, trusted: true})
}

// A Passage is a connection between two rooms. The client gets the farewell, and then says hello on the leg.
type Passage struct {
	Conn     transport.Conn
	Leg      uint64
	Farewell *session.Farewell
}

// Continue takes a connection from another room.
func (l *Lobby) Continue(p Passage) *Candidate {
	c := &Candidate{conn: p.Conn, Leg: p.Leg, farewell: p.Farewell, trusted: true, since: l.tick}
	l.candidates = append(l.candidates, c)
	return c
}

// Interrupt undoes Continue, for a player who is moved on. The passage has no connection if that has ended.
func (l *Lobby) Interrupt(c *Candidate) Passage { return Passage{l.Take(c), c.Leg, c.farewell} }

func (l *Lobby) enter(c *Candidate) *transport.Closed {
	l.mu.Lock()
	defer l.mu.Unlock()
	switch {
	case l.closed != nil:
		return l.closed
	case c.trusted:
	case l.inbox.strangers >= l.MaxPending:
		l.inbox.crowdedOut++
		return l.crowded()
	default:
		l.inbox.strangers++
	}
	l.inbox.arrivals = append(l.inbox.arrivals, c)
	return nil
}

// Post has f run on the goroutine that ticks, before the door sees any candidate that comes later. It fails only if the
// lobby has closed. Any goroutine may call it.
func (l *Lobby) Post(f func()) *transport.Closed {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.closed == nil {
		l.inbox.posted = append(l.inbox.posted, f)
	}
	return l.closed
}

// Closed returns why the lobby has closed, or nil. Any goroutine may call it.
func (l *Lobby) Closed() *transport.Closed {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.closed
}

func (l *Lobby) takeInbox() {
	l.mu.Lock()
	in := l.inbox
	l.inbox = inbox{}
	l.mu.Unlock()
	for _, c := range in.arrivals {
		c.since, l.candidates = l.tick, append(l.candidates, c)
	}
	l.strangers += in.strangers
	if in.crowdedOut > 0 {
		l.Closer.Counts[transport.Overloaded] += in.crowdedOut
	}
	for _, f := range in.posted {
		f()
	}
}

// Shut turns away all who wait, and all who come later. A room's go back to the front, which may have another for them.
func (l *Lobby) Shut(why transport.Closed) {
	l.mu.Lock()
	l.closed = &why
	l.mu.Unlock()
	l.takeInbox()
	for _, c := range l.candidates {
		if c.conn != nil && l.front != nil && c.Player == 0 {
			_ = l.passToFront(c) // if that has closed too, the candidate is still here
		}
		l.release(c, &why)
	}
}

// Step takes each handshake as far as it can go in a tick.
func (l *Lobby) Step(tick uint64) {
	l.tick, l.parsed = tick, 0
	l.Closer.forgetFinished()
	l.takeInbox()
	for i := 0; i < len(l.candidates); i++ {
		l.step(l.candidates[i])
	}
	l.makeRoom()
	l.candidates = slices.DeleteFunc(l.candidates, func(c *Candidate) bool { return c.conn == nil })
}

// Prepare takes handshakes as far as the door between two ticks, but for those that it has told to wait.
func (l *Lobby) Prepare() {
	l.takeInbox()
	for _, c := range l.candidates {
		if c.Await == nil {
			l.step(c)
		}
	}
}

func (l *Lobby) step(c *Candidate) {
	if c.conn == nil {
		return
	}
	why := l.advance(c)
	if why == nil {
		return
	}
	brokeInMove := c.farewell != nil && why.Code == transport.TimedOut // the client can resume
	if why.Code != transport.Left && !brokeInMove {
		l.Report(fmt.Errorf("a client was turned away: %w", why))
	}
	l.release(c, why)
}

// Take ends a handshake, and returns its connection.
func (l *Lobby) Take(c *Candidate) transport.Conn {
	conn := c.conn
	l.release(c, nil)
	return conn
}

// Pass moves a candidate to a room's lobby, which calls done once it no longer has the candidate. If that lobby has
// closed, Pass returns why, and does not call done.
func (l *Lobby) Pass(c *Candidate, room *Lobby, done func()) *transport.Closed {
	passed := *c
	passed.trusted, passed.done = true, done
	return l.handOver(c, &passed, room)
}

func (l *Lobby) passToFront(c *Candidate) *transport.Closed {
	passed := *c
	passed.trusted, passed.done, passed.Login = false, nil, nil
	return l.handOver(c, &passed, l.front)
}

func (l *Lobby) handOver(c, passed *Candidate, to *Lobby) *transport.Closed {
	passed.Await, passed.verdict, passed.cancel, passed.described = nil, nil, nil, nil
	why := to.enter(passed)
	if why == nil {
		l.release(c, nil)
	}
	return why
}

// release takes a candidate out of the lobby, and closes its connection unless why is nil.
func (l *Lobby) release(c *Candidate, why *transport.Closed) {
	if c.conn == nil {
		return
	}
	if why != nil {
		l.Closer.Close(c.conn, *why)
	}
	if c.cancel != nil {
		c.cancel()
	}
	if c.done != nil {
		c.done()
	}
	c.conn = nil
	if !c.trusted {
		l.strangers--
	}
}
