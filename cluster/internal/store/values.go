package store

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"sync/atomic"

	"github.com/nats-io/nats.go/jetstream"
)

// Values are the small ones that all nodes share.
type Values struct {
	*client
	bucket *bucket
	// newest is the last change that the node has heard of.
	newest atomic.Pointer[Change]
	// written is the newest revision that this node wrote, and seen the newest that Drain has passed on.
	written atomic.Uint64
	seen    uint64
}

// Get returns no value for a key that is not there.
func (v *Values) Get(ctx context.Context, key string) (Change, error) {
	return v.Edit(ctx, key, func([]byte) ([]byte, bool) { return nil, false })
}

// Put replaces a value, or with none deletes it.
func (v *Values) Put(ctx context.Context, key string, value []byte) (Change, error) {
	return v.Edit(ctx, key, func([]byte) ([]byte, bool) { return value, true })
}

// Amend is Edit in the background.
func (v *Values) Amend(key string, edit func(old []byte) (value []byte, write bool)) {
	v.tasks.Go(func(ctx context.Context) func() {
		_, _ = v.Edit(ctx, key, edit) // it fails only when the node stops
		return nil
	})
}

// Edit replaces a shared value with what edit makes of it, by compare-and-set, so edit may be called many times.
// It is given nothing for a key that is not there. It returns nothing to delete the key, and false to leave it alone.
// Edit returns the value that the key then has.
func (v *Values) Edit(ctx context.Context, key string, edit func(old []byte) (value []byte, write bool)) (Change, error) {
	var now Change
	err := v.persist(ctx, func(ctx context.Context) error {
		now = Change{Key: key}
		if entry, err := v.bucket.Get(ctx, key); err == nil {
			now.Value, now.Revision = entry.Value(), entry.Revision()
		} else if !errors.Is(err, jetstream.ErrKeyNotFound) {
			return err
		}
		value, write := edit(now.Value)
		if !write {
			return nil
		}
		revision, err := v.write(ctx, key, value, now.Revision)
		now.Value, now.Revision = value, revision
		if isConflict(err) {
			return errAgain
		}
		return err
	})
	return now, err
}

func (v *Values) write(ctx context.Context, key string, value []byte, after uint64) (revision uint64, err error) {
	switch {
	case len(value) == 0 && after == 0:
	case len(value) == 0:
		// A delete does not say its revision, but it is later than this one.
		revision, err = after+1, v.bucket.Delete(ctx, key, jetstream.LastRevision(after))
	case after == 0:
		revision, err = v.bucket.Create(ctx, key, value)
	default:
		revision, err = v.bucket.Update(ctx, key, value, after)
	}
	for old := v.written.Load(); err == nil && revision > old && !v.written.CompareAndSwap(old, revision); {
		old = v.written.Load()
	}
	return revision, err
}

// Compact frees what deleted keys still take.
func (v *Values) Compact() {
	v.tasks.running.Go(func() {
		if err := v.bucket.PurgeDeletes(v.tasks.ctx); err != nil && v.tasks.ctx.Err() == nil {
			v.tasks.fault(err)
		}
	})
}

// Written is the newest revision of a shared value that this node has written.
func (v *Values) Written() uint64 { return v.written.Load() }

// Seen is the newest revision of a shared value that Drain has passed on.
func (v *Values) Seen() uint64 { return v.seen }

// checkHistory ends the node if NATS has gone back to before a shared value that the node has heard of, as one that does
// not sync does in a power cut. What the node has in memory would not fit what is stored from then on.
func (v *Values) checkHistory(ctx context.Context) error {
	heard := v.newest.Load()
	if heard == nil {
		return nil
	}
	stored, err := v.bucket.stream.GetLastMsgForSubject(ctx, v.bucket.subject(heard.Key))
	gone := errors.Is(err, jetstream.ErrMsgNotFound)
	if err != nil && !gone {
		return err
	}
	if gone || stored.Sequence < heard.Revision || stored.Sequence == heard.Revision && !stored.Time.Equal(heard.At) {
		deleted := gone && len(heard.Value) == 0 // Compact frees those
		if !deleted {
			v.tasks.Fail(fmt.Errorf("%w: revision %d of %s is gone. Run NATS with sync_interval: always", ErrLost, heard.Revision, heard.Key))
		}
	}
	return v.tasks.Err()
}

// ParseNumber reads a decimal one from a key or a value. Anything else is 0.
func ParseNumber[Text string | []byte](text Text) uint64 {
	number, _ := strconv.ParseUint(string(text), 10, 64)
	return number
}
