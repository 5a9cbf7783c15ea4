package store

import (
	"context"
	"errors"
	"fmt"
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
	watchers := [...]*watcher{
		{client: s.client, values: s.Values, bucket: s.Leases.bucket, changed: lease},
		{client: s.client, values: s.Values, bucket: s.Values.bucket, changed: func(c Change) {
			s.Values.seen = max(s.Values.seen, c.Revision)
			value(c)
		}},
	}
	for _, w := range watchers {
		s.Tasks.running.Go(w.run)
	}
	return s.Tasks.Await(ctx, func() bool { return watchers[0].loaded && watchers[1].loaded })
}

// rewatch follows a new connection, since a watcher takes ten seconds to notice a restart by itself.
func (s *Store) rewatch() {
	signal(s.Leases.bucket.rewatch)
	signal(s.Values.bucket.rewatch)
}

type watcher struct {
	*client
	values   *Values
	bucket   *bucket
	changed  func(Change)
	revision uint64 // the newest
	started  bool
	loaded   bool // it belongs to the goroutine that drains
}

// consumersLinger is longer than NATS keeps the consumer of a watch that has broken.
const consumersLinger = 15 * time.Second

// start reports only the first failure. Nothing is passed on from a NATS that has lost data.
func (w *watcher) start() (updates jetstream.KeyWatcher, cancel context.CancelFunc, err error) {
	began := time.Now()
	err = w.persist(w.tasks.ctx, func(attempt context.Context) error {
		if err := w.values.checkHistory(attempt); err != nil {
			return err
		}
		var ctx context.Context
		ctx, cancel = context.WithCancel(w.tasks.ctx)
		defer context.AfterFunc(attempt, cancel)()
		var err error
		updates, err = w.bucket.WatchAll(ctx)
		if err != nil {
			cancel()
		}
		if codeOf(err) == tooManyConsumers && (!w.started || time.Since(began) > consumersLinger) {
			w.tasks.Fail(fmt.Errorf("each node needs a consumer of the bucket %s: raise the limit of the stream or the account: %w", w.bucket.Bucket(), err))
		}
		return err
	})
	w.started = true
	return updates, cancel, err
}

func (w *watcher) run() {
	for w.tasks.ctx.Err() == nil {
		updates, cancel, err := w.start()
		if err != nil {
			return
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
		case <-w.tasks.ctx.Done():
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
		w.tasks.post(func() { w.loaded = true })
		return
	}
	change := Change{entry.Key(), entry.Value(), entry.Revision(), entry.Created(), time.Now()}
	if w.bucket != w.values.bucket { // the numbers of leases start again if those are lost, which does no harm
		w.revision = change.Revision
	} else if change.Revision > w.revision {
		w.revision = change.Revision
		w.values.newest.Store(&change)
	}
	w.tasks.post(func() { w.changed(change) })
}

func (w *watcher) hasNews() bool {
	ctx, cancel := context.WithTimeout(w.tasks.ctx, w.patience()/2)
	defer cancel()
	_, err := w.bucket.stream.GetMsg(ctx, w.revision+1, jetstream.WithGetMsgSubject(">"))
	return err == nil || errors.Is(err, jetstream.ErrStreamNotFound)
}
