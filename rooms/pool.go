package rooms

import (
	"container/heap"
	"context"
	"slices"
	"sync"
	"time"

	"github.com/sightline/sightline/internal/parallel"
)

const (
	// maxCatchUp is how far behind a room may fall before the ticks that it missed are dropped.
	maxCatchUp = 250 * time.Millisecond
	// shortestSleep lets a thread take a run of rooms each time that it wakes.
	shortestSleep = time.Millisecond
)

// pool ticks rooms on a few threads. A thread takes whichever room is due first, so a slow room holds up only one.
type pool struct {
	threads *parallel.Pool
	began   time.Time
	// round is the rooms of one tickAll.
	round     []*turn
	tickRound func(thread, from, to int)

	mu      sync.Mutex
	waiting turns
	stopped bool
}

// A turn is a room's place in the pool. While the room ticks, it is in no list.
type turn struct {
	room        *Room
	due, period time.Duration
}

func newPool(threads int) *pool {
	p := &pool{threads: parallel.NewPool(threads), began: time.Now()}
	p.tickRound = func(_, from, to int) {
		for i := from; i < to; i++ {
			if !p.round[i].room.tick() {
				p.round[i] = nil
			}
		}
	}
	return p
}

func (p *pool) add(r *Room) {
	p.putBack(&turn{room: r, due: time.Since(p.began), period: time.Second / time.Duration(r.engine.Host.TickRate)})
}

func (p *pool) putBack(t *turn) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.stopped {
		go t.room.end(nil)
	} else {
		heap.Push(&p.waiting, t)
	}
}

// stop ends the rooms, which must all have been closed.
func (p *pool) stop() {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, t := range p.waiting {
		go t.room.end(nil)
	}
	p.waiting, p.stopped = nil, true
}

func (p *pool) tickAll() {
	p.mu.Lock()
	p.round, p.waiting = p.waiting, p.round[:0]
	p.mu.Unlock()
	p.threads.Run(len(p.round), len(p.round)*parallel.WorthSharing, p.tickRound)
	p.round = slices.DeleteFunc(p.round, func(t *turn) bool { return t == nil })
	p.mu.Lock()
	defer p.mu.Unlock()
	opened := p.waiting
	p.waiting = p.round
	heap.Init(&p.waiting)
	for _, t := range opened {
		heap.Push(&p.waiting, t)
	}
	clear(opened)
	p.round = opened
}

func (p *pool) run(ctx context.Context) {
	var running sync.WaitGroup
	for range p.threads.Threads() {
		running.Go(func() { p.work(ctx) })
	}
	running.Wait()
}

func (p *pool) work(ctx context.Context) {
	timer := time.NewTimer(0)
	defer timer.Stop()
	for ctx.Err() == nil {
		t, wait := p.take()
		if t == nil {
			timer.Reset(max(wait, shortestSleep))
			select {
			case <-timer.C:
			case <-ctx.Done():
			}
		} else if t.room.tick() {
			p.putBack(t)
		}
	}
}

// take returns a room that is due, or else how long to wait for one.
func (p *pool) take() (t *turn, wait time.Duration) {
	// A room that is opened or put back meanwhile may be due sooner than any that is here.
	const longestSleep = 4 * time.Millisecond
	now := time.Since(p.began)
	p.mu.Lock()
	defer p.mu.Unlock()
	if len(p.waiting) == 0 {
		return nil, longestSleep
	}
	if wait := p.waiting[0].due - now; wait > 0 {
		return nil, min(wait, longestSleep)
	}
	t = heap.Pop(&p.waiting).(*turn)
	t.due += t.period
	if now-t.due > maxCatchUp {
		t.due = now
	}
	return t, 0
}

// turns is a heap, with the one that is due first on top.
type turns []*turn

func (ts turns) Len() int           { return len(ts) }
func (ts turns) Less(i, j int) bool { return ts[i].due < ts[j].due }
func (ts turns) Swap(i, j int)      { ts[i], ts[j] = ts[j], ts[i] }
func (ts *turns) Push(t any)        { *ts = append(*ts, t.(*turn)) }

func (ts *turns) Pop() any {
	last := len(*ts) - 1
	t := (*ts)[last]
	(*ts)[last], *ts = nil, (*ts)[:last]
	return t
}
