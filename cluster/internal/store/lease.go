package store

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/nats-io/nats.go/jetstream"
)

// A lease's value is one of these states, and then the number of its node's build.
const (
	Serving = "serving"
	// Exporting is a worker that wants every region, so as to save the world.
	Exporting = "exporting"
	Retiring  = "retiring"
)

// Leases are those of all the nodes.
type Leases struct {
	*client
	bucket *bucket
	// renewals has, by key, the last that Lapsed saw of a lease.
	renewals sync.Map
}

// Lease is a key that JetStream expires unless its node renews it.
type Lease struct {
	leases   *Leases
	key      string
	revision uint64
	stop     context.CancelFunc
	stopped  chan struct{}
	hurry    chan struct{}
	build    uint64

	mu    sync.Mutex
	state string
	// until is a little before the soonest that the key can expire.
	until, askedAt time.Time
	term           uint64
	last           renewal
}

// A renewal is a revision of a lease, and a time by this node's clock.
type renewal struct {
	revision uint64
	at       time.Time
}

// Hold takes a lease, and renews it in the background for as long as Term is being asked.
func (ls *Leases) Hold(ctx context.Context, key string, build uint64) (*Lease, error) {
	l := &Lease{leases: ls, key: key, build: build, state: Serving, term: 1, askedAt: time.Now(), stopped: make(chan struct{}), hurry: make(chan struct{}, 1)}
	if err := ls.persist(ctx, l.renew); err != nil {
		return nil, err
	}
	ctx, l.stop = context.WithCancel(ls.tasks.ctx)
	ls.tasks.running.Go(func() { l.keep(ctx) })
	return l, nil
}

func (l *Lease) keep(ctx context.Context) {
	defer close(l.stopped)
	ticker := time.NewTicker(l.leases.Lease / 4)
	defer ticker.Stop()
	for {
		select {
		case <-ctx.Done():
			return
		case <-ticker.C:
		case <-l.hurry:
		}
		l.mu.Lock()
		hung := time.Since(l.askedAt) > l.leases.Lease
		l.mu.Unlock()
		if !hung {
			_ = l.leases.persist(ctx, l.renew) // it fails only when ctx ends
		}
	}
}

func (l *Lease) renew(ctx context.Context) error {
	l.mu.Lock()
	sent, value := time.Now(), fmt.Appendf(nil, "%s %d", l.state, l.build)
	l.mu.Unlock()
	revision, err := l.leases.bucket.Update(ctx, l.key, value, l.revision)
	if isConflict(err) {
		return l.recover(ctx)
	} else if err != nil {
		return err
	}
	l.revision = revision
	l.mu.Lock()
	defer l.mu.Unlock()
	l.until, l.last = sent.Add(l.leases.Lease-l.leases.Lease/8), renewal{revision, sent}
	return nil
}

// recover tells a renewal whose answer was lost from a key that has expired.
func (l *Lease) recover(ctx context.Context) error {
	entry, err := l.leases.bucket.Get(ctx, l.key)
	switch {
	case err == nil:
		l.revision = entry.Revision()
	case errors.Is(err, jetstream.ErrKeyNotFound):
		l.mu.Lock()
		defer l.mu.Unlock()
		l.revision, l.until, l.term = 0, time.Time{}, l.term+1
	default:
		return err
	}
	return errAgain
}

// Term rises each time that the lease has expired. held is false while it may have.
func (l *Lease) Term() (term uint64, held bool) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.askedAt = time.Now()
	return l.term, l.askedAt.Before(l.until)
}

// SentAt returns when the last renewal that succeeded was sent, if it has a revision.
func (l *Lease) SentAt(revision uint64) (time.Time, bool) {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.last.at, l.last.revision == revision
}

// Announce tells the other nodes of a new state. A node that is Retiring stays so.
func (l *Lease) Announce(state string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.state != Retiring {
		l.state = state
	}
	signal(l.hurry)
}

// Drop gives the lease up, so that nobody need wait for it to expire.
func (l *Lease) Drop(ctx context.Context) error {
	l.stop()
	<-l.stopped
	return l.leases.persist(ctx, func(ctx context.Context) error { return l.leases.bucket.Delete(ctx, l.key) })
}

// Lapsed reports that a lease is surely not there. NATS expires one by its wall clock, so late if that has stepped back.
// One that has not been renewed for a whole lease since an earlier call is therefore removed here.
func (ls *Leases) Lapsed(ctx context.Context, key string) bool {
	entry, err := ls.bucket.Get(ctx, key)
	if errors.Is(err, jetstream.ErrKeyNotFound) {
		ls.renewals.Delete(key)
		return true
	} else if err != nil {
		return false
	}
	seen, _ := ls.renewals.Load(key)
	if first, _ := seen.(renewal); first.revision != entry.Revision() {
		ls.renewals.Store(key, renewal{entry.Revision(), time.Now()})
	} else if time.Since(first.at) > ls.Lease {
		// The next call finds out whether this worked.
		_ = ls.bucket.stream.Purge(ctx, jetstream.WithPurgeSubject(ls.bucket.subject(key)), jetstream.WithPurgeSequence(first.revision+1))
	}
	return false
}
