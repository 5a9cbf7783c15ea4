// Package parallel shares a loop among goroutines without allocating. No goroutine outlives the loop.
package parallel

import (
	"sync"
	"sync/atomic"
)

// Pool runs one loop at a time.
type Pool struct {
	helpers      []func() // made once, since a go statement with arguments allocates
	done         sync.WaitGroup
	next         atomic.Int64
	count, batch int
	body         func(worker, from, to int)
}

// worthSharing is the work, counted in visible pairs, below which waking a thread costs more than it saves.
const worthSharing = 20_000

// NewPool makes a pool in which the caller is one of the workers.
func NewPool(workers int) *Pool {
	p := &Pool{}
	for worker := 1; worker < workers; worker++ {
		p.helpers = append(p.helpers, func() {
			defer p.done.Done()
			p.drain(worker)
		})
	}
	return p
}

// Workers bounds the worker numbers that a loop's body is given.
func (p *Pool) Workers() int { return len(p.helpers) + 1 }

// Run calls body for batches of the indexes below count, each from one index up to another. Each worker gets its
// batches in ascending order.
// With little work in all, the caller does it alone.
func (p *Pool) Run(count, work int, body func(worker, from, to int)) {
	const batchesPerWorker = 16
	helpers := p.helpers[:max(0, min(len(p.helpers), count-1, work/worthSharing))]
	if len(helpers) == 0 {
		body(0, 0, count)
		return
	}
	p.count, p.batch, p.body = count, 1+count/((len(helpers)+1)*batchesPerWorker), body
	p.next.Store(0)
	p.done.Add(len(helpers))
	for _, help := range helpers {
		go help()
	}
	p.drain(0)
	p.done.Wait()
}

func (p *Pool) drain(worker int) {
	for {
		end := int(p.next.Add(int64(p.batch)))
		if end-p.batch >= p.count {
			return
		}
		p.body(worker, end-p.batch, min(end, p.count))
	}
}
