package store

import (
	"context"
	"errors"
	"time"

	"github.com/nats-io/nats.go/jetstream"
)

// Change is a key's new value, which is empty if the key was deleted.
type Change struct {
	Key      string
	Value    []byte
	Revision uint64
	// At is when it was written, by the NATS server's clock, and Heard when it came, by this node's.
	At, Heard time.Time
}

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
		if now.Value, now.Revision = value, revision; isConflict(err) {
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

// Watch has Drain pass on every lease and shared value, and then each change. It returns once the present ones are in.
// After a reconnection all are passed on again.
func (s *Store) Watch(ctx context.Context, lease, value func(Change)) error {
	var loaded [2]bool
	s.running.Go(func() { s.watch(s.leases, s.rewatch[0], lease, &loaded[0]) })
	s.running.Go(func() {
		s.watch(s.state, s.rewatch[1], func(c Change) {
			s.seen = max(s.seen, c.Revision)
			value(c)
		}, &loaded[1])
	})
	return s.Await(ctx, func() bool { return loaded[0] && loaded[1] })
}

func (s *Store) watch(bucket jetstream.KeyValue, restart chan struct{}, changed func(Change), loaded *bool) {
	for s.ctx.Err() == nil {
		ctx, cancel := context.WithCancel(s.ctx)
		starting := time.AfterFunc(s.patience(), cancel)
		watcher, err := bucket.WatchAll(ctx)
		if starting.Stop(); err != nil {
			cancel()
			time.Sleep(retryWait)
			continue
		}
		s.follow(watcher, restart, changed, loaded)
		cancel()
		go func() { // the watcher stalls on a full channel, even when it is stopping
			for range watcher.Updates() {
				continue
			}
		}()
	}
}

func (s *Store) follow(watcher jetstream.KeyWatcher, restart chan struct{}, changed func(Change), loaded *bool) {
	for {
		select {
		case <-restart:
			return
		case <-s.ctx.Done():
			return
		case entry, open := <-watcher.Updates():
			switch {
			case !open:
				return
			case entry == nil:
				s.post(func() { *loaded = true })
			default:
				change := Change{entry.Key(), entry.Value(), entry.Revision(), entry.Created(), time.Now()}
				s.post(func() { changed(change) })
			}
		}
	}
}
