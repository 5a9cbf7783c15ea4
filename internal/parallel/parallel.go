// Package parallel shares a loop among goroutines without allocating. No goroutine outlives the loop.
package parallel

import (
	"sync"
	"sync/atomic"
)

// Pool runs one loop at a time.
type Pool struct {
	helpers []func() // made once, since a go statement with arguments allocates
	done    sync.WaitGroup
	running atomic.Int32 // helpers
	shares  []share      // by thread, for those in this loop
	batch   int
	body    func(thread, from, to int)
}

// A share is the indexes that a thread takes first. It is the same in every tick, so that they stay in its cache.
type share struct {
	next atomic.Int64
	end  int
	_    [112]byte
}

// WorthSharing is the work, counted in visible pairs, for each helper. With less, moving data between cores costs more than it saves.
const WorthSharing = 80_000

// NewPool makes a pool in which the caller is one of the threads.
func NewPool(threads int) *Pool {
	p := &Pool{shares: make([]share, threads)}
	for thread := 1; thread < threads; thread++ {
		p.helpers = append(p.helpers, func() {
			defer p.done.Done()
			p.drain(thread)
			p.running.Add(-1)
		})
	}
	return p
}

// Threads bounds the thread numbers that a loop's body is given.
func (p *Pool) Threads() int { return len(p.helpers) + 1 }

// ThreadsFor is how many threads so much work is worth. A nil pool has one.
func (p *Pool) ThreadsFor(work int) int {
	if p == nil {
		return 1
	}
	return 1 + min(len(p.helpers), work/WorthSharing)
}

// Run calls body for batches of the indexes below count, each from one index up to another.
// With little work in all, the caller does it alone.
func (p *Pool) Run(count, work int, body func(thread, from, to int)) {
	p.RunBeside(func() {}, count, work, body)
}

// RunBeside is Run, but the caller calls own first, while the helpers wake and begin. A nil pool leaves all to the caller.
func (p *Pool) RunBeside(own func(), count, work int, body func(thread, from, to int)) {
	const batchesPerThread = 16
	threads := min(count, p.ThreadsFor(work))
	if threads <= 1 {
		own()
		body(0, 0, count)
		return
	}
	helpers := p.helpers[:threads-1]
	p.shares, p.batch, p.body = p.shares[:threads], 1+count/(threads*batchesPerThread), body
	for i := range p.shares {
		p.shares[i].next.Store(int64(count * i / threads))
		p.shares[i].end = count * (i + 1) / threads
	}
	p.running.Store(int32(len(helpers)))
	p.done.Add(len(helpers))
	for _, help := range helpers {
		go help()
	}
	own()
	p.drain(0)
	// A goroutine that sleeps wakes on the helper's core, away from its cache, so first it waits a little awake.
	const spins = 1 << 19
	for left := spins; left > 0 && p.running.Load() > 0; {
		left--
	}
	p.done.Wait()
}

func (p *Pool) drain(thread int) {
	for i := range p.shares {
		s := &p.shares[(thread+i)%len(p.shares)]
		for end := int(s.next.Add(int64(p.batch))); end-p.batch < s.end; end = int(s.next.Add(int64(p.batch))) {
			p.body(thread, end-p.batch, min(end, s.end))
		}
	}
}
