package flat

import (
	"encoding/binary"
	"errors"
	"runtime/debug"
	"sync"

	"github.com/sightline/sightline"
	"github.com/sightline/sightline/internal/bindings/description"
	"github.com/sightline/sightline/internal/client/guest"
	"github.com/sightline/sightline/transport"
)

// Dial makes the dialer for a URL. Each platform has its own, so that it links only the transports that it can use.
type Dial func(url, trustHash string) (transport.Dialer, error)

// Library is one game's clients. Any goroutine may call it, and no call panics.
type Library struct {
	// Game describes the schema.
	Game *description.Game

	schema *sightline.Schema
	setUp  func(*sightline.Client) error
	dial   Dial
	// broken is why no client can be opened.
	broken error

	mutex   sync.Mutex
	clients map[uint32]*client
	last    uint32 // a handle is not used again, so that an old one names nothing
}

// NewLibrary leaves it to Err and Open to report a bad schema.
func NewLibrary(schema *sightline.Schema, setUp func(*sightline.Client) error, dial Dial) *Library {
	// A client that talks to nobody finds every mistake that a real one would.
	sample, err := sightline.NewClient(sightline.NewWorld(), schema, &link{callback: func(Signal, uint32, uint64, []byte) {}})
	if err != nil {
		return Broken(err)
	}
	return &Library{Game: description.Of(guest.Of(sample).Schema), schema: schema, setUp: setUp, dial: dial, clients: map[uint32]*client{}}
}

// Broken returns a library that gives an error to all who try to open a client.
func Broken(why error) *Library { return &Library{broken: why} }

// Err is why no client can be opened, or nil.
func (l *Library) Err() error { return l.broken }

// Open makes a client from encoded [Options], and appends its handle to reply. If ok is false it appends a [Failure].
func (l *Library) Open(callback Callback, options, reply []byte) (result []byte, ok bool) {
	defer catch(reply, &result, &ok)
	c, err := l.open(callback, options)
	if err != nil {
		return appendFailure(reply, err), false
	}
	l.mutex.Lock()
	defer l.mutex.Unlock()
	l.last++
	l.clients[l.last] = c
	return binary.LittleEndian.AppendUint32(reply, l.last), true
}

// Call appends the result of an operation to reply. If ok is false it appends a [Failure].
func (l *Library) Call(handle uint32, request Request, reply []byte) (result []byte, ok bool) {
	defer catch(reply, &result, &ok)
	result, err := l.call(handle, request, reply)
	if err != nil {
		return appendFailure(reply, err), false
	}
	return result, true
}

func (l *Library) call(handle uint32, request Request, reply []byte) ([]byte, error) {
	l.mutex.Lock()
	c := l.clients[handle]
	l.mutex.Unlock()
	switch {
	case c == nil:
		return nil, fail("closed", "the client is closed")
	case request.Op == OpDeliver: // it may come from another thread, or from inside SignalPacket
		return reply, c.link.deliver(request.Data)
	case !c.inUse.TryLock():
		return nil, errors.New("the client is busy in another call: use it from one thread at a time, and not from its link")
	}
	defer c.inUse.Unlock()
	if request.Op == OpClose {
		l.mutex.Lock()
		delete(l.clients, handle)
		l.mutex.Unlock()
	}
	return c.do(request, reply)
}

// catch makes a panic the call's failure.
func catch(reply []byte, result *[]byte, ok *bool) {
	if value := recover(); value != nil {
		*result, *ok = appendFailure(reply, &sightline.PanicError{Value: value, Stack: debug.Stack()}), false
	}
}
