package store

import (
	"context"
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

// Watch has Drain pass on every lease and shared value, and then each change. It returns once the present ones are in.
// Whenever some may have been missed, all are passed on again.
func (s *Store) Watch(ctx context.Context, lease, value func(Change)) error {
	watchers := [...]*watcher{{Store: s, bucket: &s.leases, changed: lease}, {Store: s, bucket: &s.state, changed: func(c Change) {
		s.seen = max(s.seen, c.Revision)
		value(c)
	}}}
	for _, w := range watchers {
		s.running.Go(w.run)
	}
	return s.Await(ctx, func() bool { return watchers[0].loaded && watchers[1].loaded })
}

type watcher struct {
	*Store
	bucket  *bucket
	changed func(Change)
	newest  uint64 // revision
	loaded  bool   // it belongs to the goroutine that drains
}

func (w *watcher) run() {
	for w.ctx.Err() == nil {
		ctx, cancel := context.WithCancel(w.ctx)
		starting := time.AfterFunc(w.patience(), cancel)
		updates, err := w.bucket.WatchAll(ctx)
		starting.Stop()
		if err != nil {
			cancel()
			time.Sleep(retryWait)
			continue
		}
		w.follow(updates.Updates())
		cancel()
		go func() { // the updates stall on a full channel, even when they are stopping
			for range updates.Updates() {
				continue
			}
		}()
	}
}

// follow returns when the watch must start again. One NATS server feeds it, and if that dies, the client library takes
// ten seconds or more to notice. So in a silence it asks whether there is news, which must then come.
func (w *watcher) follow(updates <-chan jetstream.KeyValueEntry) {
	check := time.NewTicker(w.patience())
	defer check.Stop()
	for silent, overdue := true, false; ; {
		select {
		case <-w.bucket.rewatch:
			return
		case <-w.ctx.Done():
			return
		case <-check.C:
			if silent && overdue && len(updates) == 0 {
				return
			}
			silent, overdue = true, silent && w.hasNews()
		case entry, open := <-updates:
			silent = false
			if !open {
				return
			}
			w.pass(entry)
		}
	}
}

// pass is given nil once the present values are in.
func (w *watcher) pass(entry jetstream.KeyValueEntry) {
	if entry == nil {
		w.post(func() { w.loaded = true })
		return
	}
	w.newest = max(w.newest, entry.Revision())
	change := Change{entry.Key(), entry.Value(), entry.Revision(), entry.Created(), time.Now()}
	w.post(func() { w.changed(change) })
}

func (w *watcher) hasNews() bool {
	ctx, cancel := context.WithTimeout(w.ctx, w.patience()/2)
	defer cancel()
	_, err := w.bucket.stream.GetMsg(ctx, w.newest+1, jetstream.WithGetMsgSubject(">"))
	return err == nil
}
