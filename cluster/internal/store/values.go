package store

import (
	"context"
	"errors"

	"github.com/nats-io/nats.go/jetstream"
)

// Edit replaces a shared value with what edit makes of it, by compare-and-set, so edit may be called many times.
// It is given nothing for a key that is not there. It returns nothing to delete the key, and false to leave it alone.
// Edit returns the value that the key then has.
func (s *Store) Edit(ctx context.Context, key string, edit func(old []byte) (value []byte, write bool)) (Change, error) {
	var now Change
	err := s.persist(ctx, func(ctx context.Context) error {
		now = Change{Key: key}
		if entry, err := s.state.Get(ctx, key); err == nil {
			now.Value, now.Revision = entry.Value(), entry.Revision()
		} else if !errors.Is(err, jetstream.ErrKeyNotFound) {
			return err
		}
		value, write := edit(now.Value)
		if !write {
			return nil
		}
		revision, err := s.write(ctx, key, value, now.Revision)
		now.Value, now.Revision = value, revision
		if isConflict(err) {
			return errAgain
		}
		return err
	})
	return now, err
}

func (s *Store) write(ctx context.Context, key string, value []byte, after uint64) (revision uint64, err error) {
	switch {
	case len(value) == 0 && after == 0:
	case len(value) == 0:
		// A delete does not say its revision, but it is later than this one.
		revision, err = after+1, s.state.Delete(ctx, key, jetstream.LastRevision(after))
	case after == 0:
		revision, err = s.state.Create(ctx, key, value)
	default:
		revision, err = s.state.Update(ctx, key, value, after)
	}
	for old := s.written.Load(); err == nil && revision > old && !s.written.CompareAndSwap(old, revision); {
		old = s.written.Load()
	}
	return revision, err
}

// Compact frees what deleted keys still take.
func (s *Store) Compact() {
	s.running.Go(func() {
		if err := s.state.PurgeDeletes(s.ctx); err != nil && s.ctx.Err() == nil {
			s.fault(err)
		}
	})
}
