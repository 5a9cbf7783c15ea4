package recording

import (
	"errors"
	"io"
	"slices"
	"sync"
)

// Ring is a Tape that has the newest blocks of a recording in memory. Any goroutine may use it.
type Ring struct {
	// Span is how many ticks it keeps at least.
	Span uint64

	mu          sync.Mutex
	keys, ticks []Block
}

// ErrDropped is for a tick that a Ring no longer has.
var ErrDropped = errors.New("the tick is no longer kept")

func (b Block) lastTick() uint64 { return b.Tick }

// Add copies a block, and drops those that are too old.
func (r *Ring) Add(b Block) {
	b.Bytes = slices.Clone(b.Bytes)
	r.mu.Lock()
	defer r.mu.Unlock()
	switch b.Kind {
	case KeyBlock:
		r.keys = append(r.keys, b)
	case TicksBlock:
		r.ticks = append(r.ticks, b)
	default:
	}
	for len(r.keys) > 1 && r.keys[1].Tick+r.Span <= b.Tick {
		r.keys = slices.Delete(r.keys, 0, 1)
		r.ticks = slices.Delete(r.ticks, 0, firstAfter(r.ticks, r.keys[0].Tick, Block.lastTick))
	}
}

// Clone returns a ring that keeps what this one has now.
func (r *Ring) Clone() *Ring {
	r.mu.Lock()
	defer r.mu.Unlock()
	return &Ring{Span: r.Span, keys: slices.Clone(r.keys), ticks: slices.Clone(r.ticks)}
}

// Key implements Tape. It returns io.EOF while the ring is empty.
func (r *Ring) Key(tick uint64) (Block, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if len(r.keys) == 0 {
		return Block{}, io.EOF
	}
	return r.keys[max(0, firstAfter(r.keys, tick, Block.lastTick)-1)], nil
}

// After implements Tape.
func (r *Ring) After(tick uint64) (Block, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	switch at := firstAfter(r.ticks, tick, Block.lastTick); {
	case at == len(r.ticks):
		return Block{}, io.EOF
	case tick < r.keys[0].Tick:
		return Block{}, ErrDropped
	default:
		return r.ticks[at], nil
	}
}
