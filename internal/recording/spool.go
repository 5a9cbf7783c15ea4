package recording

import (
	"fmt"
	"io"
	"sync"

	"github.com/sightline/sightline/internal/dense"
)

// Spool writes blocks on a goroutine of its own, so that whoever adds them never waits.
type Spool struct {
	limit int
	ended chan struct{}

	mu      sync.Mutex
	added   sync.Cond
	waiting []Block
	backlog int // in bytes, with the blocks that are being written
	spare   [][]byte
	err     error
}

// NewSpool starts one that fails once more than limit bytes wait for w. It stops after an EndBlock.
func NewSpool(w io.Writer, limit int) *Spool {
	s := &Spool{limit: limit, ended: make(chan struct{})}
	s.added.L = &s.mu
	go s.run(w)
	return s
}

// Add copies a block. It returns the spool's error, if it has failed.
func (s *Spool) Add(b Block) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.backlog > s.limit {
		s.fail(fmt.Errorf("the writer is too slow: %d bytes wait for it, past the limit of %d", s.backlog, s.limit))
	}
	if s.err != nil {
		return s.err
	}
	var buffer []byte
	if len(s.spare) > 0 {
		buffer = dense.Pop(&s.spare)
	}
	b.Bytes = append(buffer[:0], b.Bytes...)
	s.waiting, s.backlog = append(s.waiting, b), s.backlog+headSize+len(b.Bytes)
	s.added.Signal()
	return nil
}

// Abort ends the spool with an error, unless it has one.
func (s *Spool) Abort(err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.fail(err)
}

// fail needs the lock.
func (s *Spool) fail(err error) {
	select {
	case <-s.ended:
	default:
		s.err, s.waiting, s.spare = err, nil, nil
		close(s.ended)
		s.added.Signal()
	}
}

// Ended is closed once all is written, or the spool has failed.
func (s *Spool) Ended() <-chan struct{} { return s.ended }

// Err is why it has failed, or nil.
func (s *Spool) Err() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.err
}

func (s *Spool) run(w io.Writer) {
	for blocks := s.trade(nil); blocks != nil; blocks = s.trade(blocks) {
		for _, b := range blocks {
			if err := b.Write(w); err != nil || b.Kind == EndBlock || s.Err() != nil {
				s.Abort(err)
				return
			}
		}
	}
}

// trade takes back the blocks that are written, and waits for more. It returns nil after a failure.
func (s *Spool) trade(written []Block) []Block {
	const mostSpare = 8
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, b := range written {
		s.backlog -= headSize + len(b.Bytes)
		if len(s.spare) < mostSpare {
			s.spare = append(s.spare, b.Bytes)
		}
	}
	clear(written)
	for len(s.waiting) == 0 && s.err == nil {
		s.added.Wait()
	}
	blocks := s.waiting
	s.waiting = written[:0]
	return blocks
}
