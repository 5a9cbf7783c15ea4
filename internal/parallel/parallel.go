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
	shares  []share      // by worker, for those in this loop
	batch   int
	body    func(worker, from, to int)
}

// A share is the indexes that a worker takes first. It is the same in every tick, so that they stay in its cache.
type share struct {
	next atomic.Int64
	end  int
	_    [112]byte
}

// WorthSharing is the work, counted in visible pairs, for each helper. With less, moving data between cores costs more than it saves.
const WorthSharing = 80_000

// NewPool makes a pool in which the caller is one of the workers.
func NewPool(workers int) *Pool {
	p := &Pool{shares: make([]share, workers)}
	for worker := 1; worker < workers; worker++ {
		p.helpers = append(p.helpers, func() {
			defer p.done.Done()
			p.drain(worker)
			p.running.Add(-1)
		})
	}
	return p
}

// Workers bounds the worker numbers that a loop's body is given.
func (p *Pool) Workers() int { return len(p.helpers) + 1 }

// WorkersFor is how many workers so much work is worth. A nil pool has one.
func (p *Pool) WorkersFor(work int) int {
	if p == nil {
		return 1
	}
	return 1 + min(len(p.helpers), work/WorthSharing)
}

// Run calls body for batches of the indexes below count, each from one index up to another.
// With little work in all, the caller does it alone.
func (p *Pool) Run(count, work int, body func(worker, from, to int)) {
	p.RunBeside(func() {}, count, work, body)
}

// RunBeside is Run, but the caller calls own first, while the helpers wake and begin. A nil pool leaves all to the caller.
func (p *Pool) RunBeside(own func(), count, work int, body func(worker, from, to int)) {
	const batchesPerWorker = 16
	workers := min(count, p.WorkersFor(work))
	if workers <= 1 {
		own()
		body(0, 0, count)
		return
	}
	helpers := p.helpers[:workers-1]
	p.shares, p.batch, p.body = p.shares[:workers], 1+count/(workers*batchesPerWorker), body
	for i := range p.shares {
		p.shares[i].next.Store(int64(count * i / workers))
		p.shares[i].end = count * (i + 1) / workers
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

func (p *Pool) drain(worker int) {
	for i := range p.shares {
		s := &p.shares[(worker+i)%len(p.shares)]
		for end := int(s.next.Add(int64(p.batch))); end-p.batch < s.end; end = int(s.next.Add(int64(p.batch))) {
			p.body(worker, end-p.batch, min(end, s.end))
		}
	}
}
