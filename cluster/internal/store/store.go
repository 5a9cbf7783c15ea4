// Package store is a node's connection to NATS, and all that a cluster keeps in JetStream: a lease for each node, a
// bucket of small shared values, and a journal for each region. It knows nothing of what the values mean.
//
// Calls that take a context wait for the network, and try again until it ends. A tick gives them to Tasks.Go.
package store

import (
	"context"
	"fmt"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
)

// Config says where a cluster's state is.
type Config struct {
	// Name prefixes every subject, stream and bucket.
	Name, URL string
	Options   []nats.Option
	Replicas  int
	Memory    bool
	Lease     time.Duration
}

func (c *Config) patience() time.Duration { return min(c.Lease/3, 5*time.Second) }

// Store is one node's parts.
type Store struct {
	Config
	Tasks      *Tasks
	Connection *Connection
	Leases     *Leases
	Values     *Values
	Journals   *Journals

	client *client
}

// New makes a store that has not connected. report is called from Tasks.Drain.
func New(config Config, report func(error)) *Store {
	s := &Store{Config: config, Tasks: newTasks(report)}
	s.client = &client{Config: &s.Config, tasks: s.Tasks}
	s.Leases, s.Values = &Leases{client: s.client, bucket: newBucket()}, &Values{client: s.client, bucket: newBucket()}
	s.Connection = &Connection{config: &s.Config, tasks: s.Tasks, sender: sender{wake: make(chan struct{}, 1)}, reconnected: s.rewatch}
	s.Journals = &Journals{client: s.client, connection: s.Connection}
	return s
}

// Open connects, and makes whatever the cluster does not have yet.
func (s *Store) Open(ctx context.Context) error {
	err := s.Connection.open()
	if err != nil {
		return err
	}
	s.client.js, err = jetstream.New(s.Connection.NATS)
	if err == nil {
		err = provisioner{s.client, s.Journals, s.Values.bucket, s.Leases.bucket}.create(ctx)
	}
	if err != nil {
		s.Close()
		return fmt.Errorf("preparing JetStream for the cluster %q: %w", s.Name, err)
	}
	return nil
}

// Close ends all that is under way.
func (s *Store) Close() {
	s.Tasks.Fail(nil)
	s.Tasks.running.Wait()
	s.Connection.close()
}
