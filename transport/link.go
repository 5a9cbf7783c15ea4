package transport

import (
	"errors"
	"math/rand/v2"
	"slices"
	"sync"

	"github.com/sightline/sightline/internal/dense"
)

// Faults is what one direction of a Link does to packets. The zero value delivers everything at once.
// Times count calls of Link.Advance.
type Faults struct {
	Loss    float64 // the share of packets that never arrive
	Repeat  float64 // the share that arrive twice
	Reorder float64 // the share that are held back for 1 to 4 steps more
	Delay   int     // the steps that every packet takes
	Jitter  int     // up to this many steps more, at random
}

const (
	maxHoldBack = 4
	// maxQueued bounds a direction whose reader has stopped. Packets past it are lost.
	maxQueued = 4096
)

// Link is an in-memory connection whose faults follow from a seed. Its two ends may be on different goroutines.
type Link struct {
	mu       sync.Mutex
	now      int
	closed   *Closed
	down, up direction
}

type direction struct {
	faults Faults
	random *rand.Rand
	queue  []flight // by arrival
	spare  [][]byte
	lent   []byte // what Receive last returned
	// draining is set once the sender has closed in good order. Its reason then follows the packets in flight.
	draining bool
}

type flight struct {
	arrival int
	packet  []byte
}

// NewLink makes a link with the same faults in both directions.
func NewLink(seed uint64, faults Faults) *Link {
	return &Link{
		down: direction{faults: faults, random: rand.New(rand.NewPCG(seed, 1))},
		up:   direction{faults: faults, random: rand.New(rand.NewPCG(seed, 2))},
	}
}

// Pipe returns the two ends of a link with no faults.
func Pipe() (serverEnd, clientEnd Conn) {
	link := NewLink(0, Faults{})
	return link.ServerEnd(), link.ClientEnd()
}

// ServerEnd is the end to give to the server.
func (l *Link) ServerEnd() Conn { return &linkEnd{link: l, out: &l.down, in: &l.up} }

// ClientEnd is the end to give to the client.
func (l *Link) ClientEnd() Conn { return &linkEnd{link: l, out: &l.up, in: &l.down} }

// SetFaults applies to the packets sent from now on.
func (l *Link) SetFaults(toClient, toServer Faults) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.down.faults, l.up.faults = toClient, toServer
}

// Advance moves the link's time on by one step. Call it once per tick.
func (l *Link) Advance() {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.now++
}

func (d *direction) happens(share float64) bool { return share > 0 && d.random.Float64() < share }

func (d *direction) launch(now int, packet []byte) {
	if len(d.queue) == maxQueued {
		return
	}
	arrival := now + d.faults.Delay
	if d.faults.Jitter > 0 {
		arrival += d.random.IntN(d.faults.Jitter + 1)
	}
	if d.happens(d.faults.Reorder) {
		arrival += 1 + d.random.IntN(maxHoldBack)
	}
	var buffer []byte
	if len(d.spare) > 0 {
		buffer = dense.Pop(&d.spare)
	}
	if cap(buffer) < len(packet) {
		buffer = make([]byte, 0, min(4*len(packet), max(len(packet), MaxPacket)))
	}
	at := len(d.queue)
	for at > 0 && d.queue[at-1].arrival > arrival {
		at--
	}
	d.queue = slices.Insert(d.queue, at, flight{arrival, append(buffer[:0], packet...)})
}

type linkEnd struct {
	link    *Link
	out, in *direction
}

var errEmptyPacket = errors.New("transport: a packet cannot be empty")

func (e *linkEnd) Send(packet []byte) error {
	e.link.mu.Lock()
	defer e.link.mu.Unlock()
	switch {
	case e.link.closed != nil:
		return e.link.closed
	case len(packet) == 0:
		return errEmptyPacket
	case e.out.happens(e.out.faults.Loss):
		return nil
	}
	e.out.launch(e.link.now, packet)
	if e.out.happens(e.out.faults.Repeat) {
		e.out.launch(e.link.now, packet)
	}
	return nil
}

func (e *linkEnd) Receive() ([]byte, error) {
	e.link.mu.Lock()
	defer e.link.mu.Unlock()
	in := e.in
	if in.lent != nil {
		in.spare, in.lent = append(in.spare, in.lent), nil
	}
	if len(in.queue) > 0 && in.queue[0].arrival <= e.link.now {
		in.lent = in.queue[0].packet
		in.queue = slices.Delete(in.queue, 0, 1)
		return in.lent, nil
	}
	if e.link.closed != nil && (len(in.queue) == 0 || !in.draining) {
		return nil, e.link.closed
	}
	return nil, nil
}

func (e *linkEnd) Close(why Closed) {
	e.link.mu.Lock()
	defer e.link.mu.Unlock()
	if e.link.closed == nil {
		e.link.closed = &why
		e.out.draining = why.Code == Left || why.Code == Kicked || why.Code == ShuttingDown
	}
}
