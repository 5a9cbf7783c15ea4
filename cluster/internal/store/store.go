// Package store is a node's connection to NATS, and all that a cluster keeps in JetStream: a lease for each node, a
// bucket of small shared values, and a journal for each region. It knows nothing of what the values mean.
//
// Calls that take a context wait for the network, and try again until it ends. A tick gives them to Go.
package store

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
)

// Config says where a cluster's state is.
type Config struct {
	// Name prefixes every subject, stream and bucket.
	Name, URL string
	Options   []nats.Option
	Replicas  int
	Memory    bool
	Lease     time.Duration
}

// Store is one node's.
type Store struct {
	Config
	Conn *nats.Conn
	// InStep is set for a node that must act the same however fast NATS answers. Only Await then runs results, and it runs
	// those of Go first, in the order of the calls.
	InStep bool

	report        func(error)
	js            jetstream.JetStream
	leases, state bucket
	journals      jetstream.Stream

	ctx     context.Context
	stop    context.CancelCauseFunc
	running sync.WaitGroup

	sender     sender
	connected  atomic.Bool
	maxPayload atomic.Int64
	// newest is the last change to a shared value that the node has heard of.
	newest atomic.Pointer[Change]
	// renewals has, by key, the last that Lapsed saw of a lease.
	renewals sync.Map

	mu      sync.Mutex
	results []func()
	wake    chan struct{}
	pending int
	inTurn  []chan func()
	// written is the newest revision of a value that this node wrote, and seen the newest that Drain has passed on.
	written atomic.Uint64
	seen    uint64
	// Journaled counts the bytes written to journals.
	Journaled atomic.Uint64
}

const retryWait = 50 * time.Millisecond

// New makes a store that has not connected. report is called from Drain.
func New(config Config, report func(error)) *Store {
	s := &Store{Config: config, report: report, wake: make(chan struct{}, 1)}
	s.leases.rewatch, s.state.rewatch = make(chan struct{}, 1), make(chan struct{}, 1)
	s.sender.wake = make(chan struct{}, 1)
	s.ctx, s.stop = context.WithCancelCause(context.Background())
	return s
}

// Open connects, and makes whatever the cluster does not have yet.
func (s *Store) Open(ctx context.Context) error {
	err := s.connect()
	if err != nil {
		return err
	}
	s.js, err = jetstream.New(s.Conn)
	if err == nil {
		err = s.create(ctx)
	}
	if err != nil {
		s.Conn.Close()
		return fmt.Errorf("preparing JetStream for the cluster %q: %w", s.Name, err)
	}
	s.running.Go(func() { s.sender.run(s.ctx, s.Conn) })
	return nil
}

// Close ends all that is under way.
func (s *Store) Close() {
	s.stop(nil)
	s.running.Wait()
	s.sender.send(s.Conn)
	_ = s.Conn.FlushTimeout(s.patience()) // the last packets are a courtesy
	s.Conn.Close()
}

func signal(c chan struct{}) {
	select {
	case c <- struct{}{}:
	default:
	}
}

func (s *Store) post(result func()) {
	s.mu.Lock()
	s.results = append(s.results, result)
	s.mu.Unlock()
	signal(s.wake)
}

func (s *Store) fault(err error) { s.post(func() { s.report(fmt.Errorf("NATS: %w", err)) }) }

// Go runs work on a goroutine of its own, and has Drain call what it returns, which may be nil.
func (s *Store) Go(work func(ctx context.Context) (then func())) {
	s.pending++
	post := s.post
	if s.InStep {
		turn := make(chan func(), 1)
		s.inTurn, post = append(s.inTurn, turn), func(result func()) { turn <- result }
	}
	s.running.Go(func() {
		then := work(s.ctx)
		post(func() {
			s.pending--
			if then != nil {
				then()
			}
		})
	})
}

// Drain runs the results that have come, in order.
func (s *Store) Drain() {
	if !s.InStep {
		s.runResults()
	}
}

func (s *Store) runResults() {
	s.mu.Lock()
	results := s.results
	s.results = nil
	s.mu.Unlock()
	for _, result := range results {
		result()
	}
}

// Await drains until done says so.
func (s *Store) Await(ctx context.Context, done func() bool) error {
	for {
		var turn chan func()
		wake := s.wake
		if len(s.inTurn) > 0 {
			wake, turn = nil, s.inTurn[0]
		} else {
			s.runResults()
			if done() {
				return nil
			} else if len(s.inTurn) > 0 {
				continue
			}
		}
		select {
		case <-wake:
		case result := <-turn:
			s.inTurn = s.inTurn[1:]
			result()
		case <-s.ctx.Done():
			return s.Err()
		case <-ctx.Done():
			return fmt.Errorf("waiting for NATS: %w", ctx.Err())
		}
	}
}

// Idle reports that nothing given to Go is under way.
func (s *Store) Idle() bool { return s.pending == 0 }

// Written is the newest revision of a shared value that this node has written.
func (s *Store) Written() uint64 { return s.written.Load() }

// Seen is the newest revision of a shared value that Drain has passed on.
func (s *Store) Seen() uint64 { return s.seen }

func (s *Store) patience() time.Duration { return min(s.Lease/3, 5*time.Second) }

// errAgain is an attempt's way to ask for another at once.
var errAgain = errors.New("another node wrote first")

// persist repeats attempt until it succeeds or ctx ends. It reports only the first failure.
func (s *Store) persist(ctx context.Context, attempt func(ctx context.Context) error) error {
	var refused refusal
	for reported := false; ; {
		bounded, cancel := context.WithTimeout(ctx, s.patience())
		err := attempt(bounded)
		cancel()
		switch {
		case err == nil:
			return nil
		case ctx.Err() != nil || s.Err() != nil:
			return errors.Join(ctx.Err(), s.Err(), err)
		case errors.Is(err, errAgain):
			continue
		case !reported:
			reported = true
			s.fault(err)
		}
		refused.judge(ctx, s, err)
		select {
		case <-time.After(retryWait):
		case <-ctx.Done():
		}
	}
}

func isConflict(err error) bool {
	refusal, refused := errors.AsType[*jetstream.APIError](err)
	return refused && (refusal.ErrorCode == jetstream.JSErrCodeStreamWrongLastSequence ||
		refusal.ErrorCode == jetstream.JSErrCodeStreamWrongLastSequenceConstant)
}
