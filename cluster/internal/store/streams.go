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

const (
	// A NATS cluster that has just started, or has lost its leader, answers nothing for up to ten seconds.
	longestCreation = 30 * time.Second
	longestAttempt  = 3 * time.Second
)

// create makes the streams, or finds them made.
func (s *Store) create(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, longestCreation)
	defer cancel()
	for {
		attempt, cancel := context.WithTimeout(ctx, longestAttempt)
		err := s.createOnce(attempt)
		cancel()
		if !isPassing(err) || ctx.Err() != nil {
			return err
		}
		time.Sleep(4 * retryWait)
	}
}

func isPassing(err error) bool {
	const tooFewServers, noLeader = 10005, 10008
	refusal, refused := errors.AsType[*jetstream.APIError](err)
	return errors.Is(err, context.DeadlineExceeded) || refused && (refusal.ErrorCode == tooFewServers || refusal.ErrorCode == noLeader)
}

func (s *Store) createOnce(ctx context.Context) (err error) {
	s.journals, err = s.js.CreateStream(ctx, s.streamConfig(s.Name+"-journals", s.Name+".journal.*"))
	if err != nil {
		return explainClash(err, "its Replicas are not", s.Replicas)
	}
	if err = s.createBucket(ctx, &s.state, s.Name+"-state", 0); err != nil {
		return err
	}
	return explainClash(s.createBucket(ctx, &s.leases, s.Name+"-leases", s.Lease), "its Lease is not", s.Lease)
}

func explainClash(err error, what string, ours any) error {
	if errors.Is(err, jetstream.ErrStreamNameAlreadyInUse) {
		return fmt.Errorf("%s %v: %w", what, ours, err)
	}
	return err
}

func (s *Store) streamConfig(name, subjects string) jetstream.StreamConfig {
	config := jetstream.StreamConfig{Name: name, Subjects: []string{subjects}, Replicas: s.Replicas}
	if s.Memory {
		config.Storage = jetstream.MemoryStorage
	}
	return config
}

// createBucket does not use CreateKeyValue, which lets any replica answer a read. One that is behind would take a live
// worker's lease for lapsed, or a new session for unknown.
func (s *Store) createBucket(ctx context.Context, b *bucket, name string, lifetime time.Duration) (err error) {
	config := s.streamConfig("KV_"+name, "$KV."+name+".>")
	config.MaxMsgsPerSubject, config.MaxAge, config.Discard, config.AllowRollup = 1, lifetime, jetstream.DiscardNew, true
	b.stream, err = s.js.CreateStream(ctx, config)
	if err == nil {
		b.KeyValue, err = s.js.KeyValue(ctx, name)
	}
	return err
}
