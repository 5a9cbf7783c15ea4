package store

import (
	"context"
	"errors"
	"os"
	"sync"
	"time"

	"github.com/nats-io/nats.go"
)

// mostUnsent is how many bytes may wait for a connection that is stuck. More are lost, and repaired.
const mostUnsent = 32 << 20

// A sender publishes a tick's messages on a goroutine of its own, in order.
type sender struct {
	wake chan struct{}

	mu      sync.Mutex
	waiting batch
	// busySince is zero unless a batch is being published.
	busySince time.Time

	// turn is held while publishing.
	turn  sync.Mutex
	spare batch
}

type batch struct {
	data     []byte
	messages []message
}

type message struct {
	subject string
	size    int
}

func (s *sender) add(subject string, data []byte, stuckAfter time.Duration) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if len(s.waiting.data) > mostUnsent && !s.busySince.IsZero() && time.Since(s.busySince) > stuckAfter {
		return
	}
	s.waiting = batch{append(s.waiting.data, data...), append(s.waiting.messages, message{subject, len(data)})}
	signal(s.wake)
}

func (s *sender) run(ctx context.Context, conn *nats.Conn) {
	for {
		select {
		case <-s.wake:
			s.send(conn)
		case <-ctx.Done():
			return
		}
	}
}

func (s *sender) send(conn *nats.Conn) {
	s.turn.Lock()
	defer s.turn.Unlock()
	s.mu.Lock()
	taken := s.waiting
	s.waiting, s.busySince = s.spare, time.Now()
	s.mu.Unlock()

	rest := taken.data
	for _, m := range taken.messages {
		err := conn.Publish(m.subject, rest[:m.size]) // a lost message is repaired
		if errors.Is(err, os.ErrDeadlineExceeded) {
			// Each of the others would wait as long, and keep the pings from noticing that the server is gone.
			_ = conn.ForceReconnect() // it fails only when the connection is closed
			break
		}
		rest = rest[m.size:]
	}
	s.spare = batch{taken.data[:0], taken.messages[:0]}
	s.mu.Lock()
	s.busySince = time.Time{}
	s.mu.Unlock()
}
