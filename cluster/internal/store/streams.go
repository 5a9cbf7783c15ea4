package store

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/nats-io/nats.go/jetstream"
)

// A bucket is one of key-value pairs, with the stream that it is made of.
type bucket struct {
	jetstream.KeyValue
	stream jetstream.Stream
	// rewatch tells its watcher to start again.
	rewatch chan struct{}
}

func newBucket() *bucket { return &bucket{rewatch: make(chan struct{}, 1)} }

func (b *bucket) subject(key string) string { return "$KV." + b.Bucket() + "." + key }

// These follow the cluster's name in those of its streams and buckets.
const journalsSuffix, stateSuffix, leasesSuffix = "-journals", "-state", "-leases"

const (
	// mostWatchers replaces the server's default of 1,000 consumers for a stream. Each node is one of each bucket.
	mostWatchers = 1 << 16
	// assumedStorage is shared out if an account requires each stream to have a size, but has no limit itself.
	assumedStorage = 2 << 30

	// A NATS cluster that has just started, or has lost its leader, answers nothing for up to ten seconds.
	longestCreation = 30 * time.Second
	longestAttempt  = 3 * time.Second
)

// provisioner gives a store's parts their streams.
type provisioner struct {
	*client
	journals      *Journals
	state, leases *bucket
}

// create makes the streams, or finds them made.
func (p provisioner) create(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, longestCreation)
	defer cancel()
	for {
		attempt, cancel := context.WithTimeout(ctx, longestAttempt)
		err := p.createOnce(attempt)
		cancel()
		if !isPassing(err) || ctx.Err() != nil {
			return err
		}
		time.Sleep(4 * retryWait)
	}
}

func isPassing(err error) bool {
	return errors.Is(err, context.DeadlineExceeded) || codeOf(err) == tooFewServers || codeOf(err) == noLeader
}

func (p provisioner) createOnce(ctx context.Context) (err error) {
	if err := p.checkWhole(ctx); err != nil {
		return err
	}
	p.journals.stream, err = p.openStream(ctx, p.streamConfig(journalsSuffix, p.Name+".journal.*"), 2)
	if err != nil {
		return err
	}
	if err := p.openBucket(ctx, p.state, stateSuffix, 0, 8); err != nil {
		return err
	}
	return p.openBucket(ctx, p.leases, leasesSuffix, p.Lease, 64)
}

// checkWhole refuses to make an empty stream beside the rest of a world. The journals are made before the state, and
// written only after it, so another node that is starting cannot look like that.
func (p provisioner) checkWhole(ctx context.Context) error {
	journals, state := p.streamName(journalsSuffix), p.streamName(stateSuffix)
	for _, pair := range [...][2]string{{state, journals}, {journals, state}} {
		kept, err := p.js.Stream(ctx, pair[0])
		if err == nil && kept.CachedInfo().State.Msgs > 0 {
			_, err = p.js.Stream(ctx, pair[1])
			if errors.Is(err, jetstream.ErrStreamNotFound) {
				return errMissing(pair[1])
			}
		}
		if err != nil && !errors.Is(err, jetstream.ErrStreamNotFound) {
			return err
		}
	}
	return nil
}

// streamConfig has a full stream refuse a write. By default it would drop its oldest message.
func (p provisioner) streamConfig(suffix, subjects string) jetstream.StreamConfig {
	config := jetstream.StreamConfig{Name: p.streamName(suffix), Subjects: []string{subjects}, Replicas: p.Replicas, Discard: jetstream.DiscardNew}
	if p.Memory {
		config.Storage = jetstream.MemoryStorage
	}
	return config
}

// openStream leaves the limits of one that exists to its operator.
func (p provisioner) openStream(ctx context.Context, config jetstream.StreamConfig, divisor int64) (jetstream.Stream, error) {
	stream, err := p.js.Stream(ctx, config.Name)
	if errors.Is(err, jetstream.ErrStreamNotFound) {
		stream, err = p.createStream(ctx, config, divisor)
	}
	if errors.Is(err, jetstream.ErrStreamNameAlreadyInUse) { // by a node that started at the same time
		stream, err = p.js.Stream(ctx, config.Name)
	}
	if err != nil {
		return nil, err
	}
	switch found := stream.CachedInfo().Config; {
	case found.Replicas != config.Replicas:
		return nil, fmt.Errorf("its Replicas are not %d, but %d", config.Replicas, found.Replicas)
	case found.MaxAge != config.MaxAge && config.MaxAge != 0:
		return nil, fmt.Errorf("its Lease is not %v, but %v", config.MaxAge, found.MaxAge)
	case found.Storage != config.Storage:
		return nil, fmt.Errorf("the storage of %s is %v, but must be %v", config.Name, found.Storage, config.Storage)
	case found.MaxAge != config.MaxAge, found.Discard == jetstream.DiscardOld && max(found.MaxBytes, found.MaxMsgs) > 0:
		return nil, fmt.Errorf("the stream %s would drop old messages: it must have no greatest age, and discard new ones", config.Name)
	}
	return stream, nil
}

// createStream gives one that must have a size the account's storage over divisor.
func (p provisioner) createStream(ctx context.Context, config jetstream.StreamConfig, divisor int64) (jetstream.Stream, error) {
	account, err := p.js.AccountInfo(ctx)
	if err != nil {
		return nil, err
	}
	limits := account.Limits
	if tier, tiered := account.Tiers[fmt.Sprint("R", p.Replicas)]; tiered {
		limits = tier.Limits
	}
	storage, largest := limits.MaxStore, limits.StoreMaxStreamBytes
	if p.Memory {
		storage, largest = limits.MaxMemory, limits.MemoryMaxStreamBytes
	}
	config.MaxConsumers = limitOr(limits.MaxConsumers, mostWatchers)
	if limits.MaxBytesRequired {
		share := limitOr(storage, assumedStorage) / int64(p.Replicas) / divisor
		config.MaxBytes = min(share, limitOr(largest, share))
	}
	return p.js.CreateStream(ctx, config)
}

// limitOr returns otherwise for a limit that is not set.
func limitOr[Number int | int64](limit, otherwise Number) Number {
	if limit > 0 {
		return limit
	}
	return otherwise
}

// openBucket does not use CreateKeyValue, which lets any replica answer a read. One that is behind would take a live
// worker's lease for lapsed, or a new session for unknown.
func (p provisioner) openBucket(ctx context.Context, b *bucket, suffix string, lifetime time.Duration, divisor int64) (err error) {
	config := p.streamConfig(suffix, "$KV."+p.Name+suffix+".>")
	config.MaxMsgsPerSubject, config.MaxAge, config.AllowRollup = 1, lifetime, true
	b.stream, err = p.openStream(ctx, config, divisor)
	if err == nil {
		b.KeyValue, err = p.js.KeyValue(ctx, p.Name+suffix)
	}
	return err
}
