package inspect

import (
	"context"
	"sync"
	"time"

	"github.com/sightline/sightline/internal/moment"
	"github.com/sightline/sightline/rooms"
)

// hubWorlds has a world for each room that a page has asked about.
type hubWorlds struct {
	hub    *rooms.Hub
	mu     sync.Mutex
	byRoom map[*rooms.Room]*roomWorld
}

type roomWorld struct {
	*world
	// counted is closed once the room has brought row up to date. The hubWorlds' lock guards both.
	counted chan struct{}
	row     roomRow
}

type roomRow struct {
	Name           string
	Tick           uint64
	Players, Pairs int
	// Seconds is how long its last tick took.
	Seconds float64
	Stalled bool
}

// of needs the lock.
func (h *hubWorlds) of(room *rooms.Room) *roomWorld {
	if h.byRoom[room] == nil {
		if h.byRoom == nil {
			h.byRoom = map[*rooms.Room]*roomWorld{}
		}
		h.byRoom[room] = &roomWorld{world: newWorld(room.Server(), nil), row: roomRow{Name: room.Name()}}
		go h.forgetAtEnd(room)
	}
	return h.byRoom[room]
}

func (h *hubWorlds) forgetAtEnd(room *rooms.Room) {
	<-room.Done()
	h.mu.Lock()
	defer h.mu.Unlock()
	delete(h.byRoom, room)
}

func (h *hubWorlds) find(name string) *world {
	room := h.hub.Room(name)
	if room == nil {
		return nil
	}
	h.mu.Lock()
	defer h.mu.Unlock()
	return h.of(room).world
}

// list returns nil if there is no hub. A room that does not tick soon has its last row.
func (h *hubWorlds) list(ctx context.Context) []roomRow {
	if h == nil {
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, moment.Patience+time.Second) // a room may tick once a second
	defer cancel()
	var worlds []*roomWorld
	var counts []chan struct{}
	h.mu.Lock()
	for _, room := range h.hub.Rooms() {
		w := h.of(room)
		worlds, counts = append(worlds, w), append(counts, h.count(w))
	}
	h.mu.Unlock()
	for _, counted := range counts {
		select {
		case <-counted:
		case <-ctx.Done():
		}
	}
	h.mu.Lock()
	defer h.mu.Unlock()
	rows := make([]roomRow, len(worlds))
	for i, w := range worlds {
		rows[i] = w.row
		rows[i].Stalled = w.counted == counts[i]
	}
	return rows
}

// count needs the lock. It leaves a room that has stopped no more than one call.
func (h *hubWorlds) count(w *roomWorld) chan struct{} {
	if w.counted == nil {
		w.counted = make(chan struct{})
		w.server.Do(func() {
			stats := w.server.Stats()
			h.mu.Lock()
			defer h.mu.Unlock()
			w.row.Tick, w.row.Players, w.row.Pairs, w.row.Seconds = stats.Tick, len(stats.Players), stats.Pairs, w.server.LastTick().Sum().Seconds()
			close(w.counted)
			w.counted = nil
		})
	}
	return w.counted
}
