package store

import (
	"context"
	"fmt"
	"sync"
)

// Tasks runs a node's work beside its ticks, and brings the results back to the goroutine that ticks.
type Tasks struct {
	// InStep is set for a node that must act the same however fast NATS answers. Only Await then runs results, and it runs
	// those of Go first, in the order of the calls.
	InStep bool

	report  func(error)
	ctx     context.Context
	stop    context.CancelCauseFunc
	running sync.WaitGroup

	mu      sync.Mutex
	results []func()
	wake    chan struct{}
	pending int
	inTurn  []chan func()
}

func newTasks(report func(error)) *Tasks {
	t := &Tasks{report: report, wake: make(chan struct{}, 1)}
	t.ctx, t.stop = context.WithCancelCause(context.Background())
	return t
}

func signal(c chan struct{}) {
	select {
	case c <- struct{}{}:
	default:
	}
}

func (t *Tasks) post(result func()) {
	t.mu.Lock()
	t.results = append(t.results, result)
	t.mu.Unlock()
	signal(t.wake)
}

func (t *Tasks) fault(err error) { t.post(func() { t.report(fmt.Errorf("NATS: %w", err)) }) }

// Go runs work on a goroutine of its own, and has Drain call what it returns, which may be nil.
func (t *Tasks) Go(work func(ctx context.Context) (then func())) {
	t.pending++
	post := t.post
	if t.InStep {
		turn := make(chan func(), 1)
		t.inTurn, post = append(t.inTurn, turn), func(result func()) { turn <- result }
	}
	t.running.Go(func() {
		then := work(t.ctx)
		post(func() {
			t.pending--
			if then != nil {
				then()
			}
		})
	})
}

// Drain runs the results that have come, in order.
func (t *Tasks) Drain() {
	if !t.InStep {
		t.runResults()
	}
}

func (t *Tasks) runResults() {
	t.mu.Lock()
	results := t.results
	t.results = nil
	t.mu.Unlock()
	for _, result := range results {
		result()
	}
}

// Await drains until done says so.
func (t *Tasks) Await(ctx context.Context, done func() bool) error {
	for {
		var turn chan func()
		wake := t.wake
		if len(t.inTurn) > 0 {
			wake, turn = nil, t.inTurn[0]
		} else {
			t.runResults()
			if done() {
				return nil
			} else if len(t.inTurn) > 0 {
				continue
			}
		}
		select {
		case <-wake:
		case result := <-turn:
			t.inTurn = t.inTurn[1:]
			result()
		case <-t.ctx.Done():
			return t.Err()
		case <-ctx.Done():
			return fmt.Errorf("waiting for NATS: %w", ctx.Err())
		}
	}
}

// Woken signals that there may be results to Drain.
func (t *Tasks) Woken() <-chan struct{} { return t.wake }

// Idle reports that nothing given to Go is under way.
func (t *Tasks) Idle() bool { return t.pending == 0 }

// Fail ends all work, and the node's ticks. The first cause stands. Any goroutine may call it.
func (t *Tasks) Fail(cause error) { t.stop(cause) }

// Err is why the node cannot go on, or nil.
func (t *Tasks) Err() error { return context.Cause(t.ctx) }
