package rooms

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"maps"
	"runtime"
	"slices"
	"sync"
	"time"

	"github.com/sightline/sightline"
	"github.com/sightline/sightline/internal/engine"
	"github.com/sightline/sightline/transport"
)

// MaxName is the most bytes in a room's name.
const MaxName = 256

// Config is for [New]. Only Admit is needed.
type Config struct {
	// Admit is the hook of [sightline.Admit], for all rooms. A new player goes to the Room that it names. An identity that
	// has a player takes that one over, in whichever room that is.
	Admit func(ctx context.Context, credential []byte) (sightline.Login, error)
	// Threads is how many rooms may tick at once. It is GOMAXPROCS by default.
	Threads int
	// MaxPending bounds the handshakes under way, and the calls of the hook. It is 1,024 by default.
	MaxPending int
	// HandshakeTimeout is 10 s by default.
	HandshakeTimeout time.Duration
	// Logger replaces slog.Default(), for refused clients and failed rooms. Each server keeps its own for its own faults.
	Logger *slog.Logger
}

// Hub is the rooms behind one or more listeners. Any goroutine may call its methods.
type Hub struct {
	logger    *slog.Logger
	door      *door
	directory *directory
	pool      *pool
	// ticking is held by Run and Tick.
	ticking sync.Mutex
	// open counts the rooms that have not ended.
	open sync.WaitGroup

	mu      sync.Mutex
	byName  map[string]*Room
	stopped bool
	onOpen  []func(*Room)
	onEnd   []func(*Room, error)
}

// New makes a hub with no rooms.
func New(config Config) (*Hub, error) {
	switch {
	case config.Admit == nil:
		return nil, errors.New("rooms: Config.Admit is nil, so nobody could be admitted")
	case config.Threads < 0 || config.MaxPending < 0 || config.HandshakeTimeout < 0:
		return nil, errors.New("rooms: Threads, MaxPending and HandshakeTimeout must be 0 or more")
	}
	h := &Hub{logger: cmp.Or(config.Logger, slog.Default()), directory: newDirectory(), byName: map[string]*Room{}}
	h.door, h.pool = newDoor(h, config), newPool(cmp.Or(config.Threads, runtime.GOMAXPROCS(0)))
	return h, nil
}

// Accept takes a connection from a listener, as [sightline.Server.Accept] does.
func (h *Hub) Accept(conn transport.Conn) { h.door.lobby.Accept(conn) }

// Open makes a room of a server, and starts to tick it at its own rate. From then on, use the server only in its own
// systems and callbacks, or in [sightline.Server.Do]. Its own hook is not asked. The name is free again once the room is closed.
func (h *Hub) Open(name string, server *sightline.Server) (*Room, error) {
	if server == nil || len(name) > MaxName {
		return nil, fmt.Errorf("rooms: Open needs a server, and a name of at most %d bytes", MaxName)
	}
	r := &Room{hub: h, name: name, server: server, engine: engine.Of(server), done: make(chan struct{})}
	callbacks, err := h.add(r)
	if err != nil {
		return nil, fmt.Errorf("rooms: opening %q: %w", name, err)
	}
	defer h.pool.add(r)
	for _, callback := range callbacks {
		callback(r)
	}
	return r, nil
}

func (h *Hub) add(r *Room) (onOpen []func(*Room), err error) {
	h.mu.Lock()
	defer h.mu.Unlock()
	switch {
	case h.stopped:
		return nil, errors.New("the hub has shut down")
	case h.byName[r.name] != nil:
		return nil, errors.New("a room of that name is open")
	}
	if err := r.engine.Host.Room.Open(r.name, h.door.lobby, listing{h.directory, r}); err != nil {
		return nil, err
	}
	h.byName[r.name] = r
	h.open.Add(1)
	return h.onOpen, nil
}

// Room returns nil unless a room of that name is open.
func (h *Hub) Room(name string) *Room {
	h.mu.Lock()
	defer h.mu.Unlock()
	return h.byName[name]
}

// Rooms lists the open ones, by name.
func (h *Hub) Rooms() []*Room {
	h.mu.Lock()
	list := slices.Collect(maps.Values(h.byName))
	h.mu.Unlock()
	slices.SortFunc(list, func(a, b *Room) int { return cmp.Compare(a.name, b.name) })
	return list
}

// Find returns the room that has an identity's player, or that they are on their way to. It is nil if there is none.
func (h *Hub) Find(identity string) *Room { return h.directory.find(identity) }

// OnOpen is called in each later Open, before the room's first tick, so it may use the server.
func (h *Hub) OnOpen(callback func(*Room)) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.onOpen = append(h.onOpen, callback)
}

// OnEnd is called once a room has shut down, on a goroutine of its own, and may use the server. err is nil after Close.
// Otherwise it is what the room's Tick returned, or a *[sightline.PanicError].
func (h *Hub) OnEnd(callback func(room *Room, err error)) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.onEnd = append(h.onEnd, callback)
}

// Stats describes the connections that have not reached a room, as of the hub's last step.
type Stats struct {
	Handshakes int
	// Closed counts those that were turned away, by reason.
	Closed map[transport.Code]uint64
}

// Stats returns a copy.
func (h *Hub) Stats() Stats {
	stats := h.door.stats.Load()
	return Stats{stats.Handshakes, maps.Clone(stats.Closed)}
}

// Run ticks each room at its rate until ctx ends, and then calls [Hub.Shutdown].
func (h *Hub) Run(ctx context.Context) {
	defer h.Shutdown("the server is stopping")
	h.ticking.Lock()
	defer h.ticking.Unlock()
	var running sync.WaitGroup
	running.Go(func() { h.door.run(ctx) })
	h.pool.run(ctx)
	running.Wait()
}

// Tick is for tests, and for a game with a loop of its own. It takes the handshakes a step further, and ticks each room
// once, whatever its rate. Each call counts as a sixtieth of a second against the HandshakeTimeout. No room may call it.
func (h *Hub) Tick() {
	h.ticking.Lock()
	defer h.ticking.Unlock()
	h.door.step()
	h.pool.tickAll()
}

// Shutdown closes every room, turns away all who come later, and returns once the rooms have ended. It is for a game that
// calls Tick: while Run runs, end its context. No room may call it.
func (h *Hub) Shutdown(reason string) {
	h.ticking.Lock()
	defer h.ticking.Unlock()
	h.mu.Lock()
	h.stopped = true
	h.mu.Unlock()
	h.door.lobby.Shut(transport.Closed{Code: transport.ShuttingDown, Reason: reason})
	h.door.publishStats()
	for _, r := range h.Rooms() {
		r.Close(reason)
	}
	h.pool.stop()
	h.open.Wait()
	h.door.lobby.Closer.Wait()
}
