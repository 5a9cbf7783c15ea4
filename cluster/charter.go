package cluster

import (
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/sightline/sightline/cluster/internal/exact"
	"github.com/sightline/sightline/cluster/internal/store"
	"github.com/sightline/sightline/internal/schema"
)

// FormatVersion is that of all that a cluster stores and sends. It is the first two bytes of each checkpoint.
const FormatVersion = 1

const charterKey = "charter"

// A charter is what the first node stores, and all others must agree with. The cluster's ticks count from then.
type charter struct {
	Grid     Grid
	TickRate int
	// Types are the parts of a record, and then the schema as clients see it.
	Types []schema.Entry
}

func versioned() []byte { return binary.LittleEndian.AppendUint16(nil, FormatVersion) }

// unversion reads what follows a version.
func unversion[T any](data []byte) (value T, err error) {
	if len(data) < 2 {
		return value, exact.ErrMalformed
	}
	if version := binary.LittleEndian.Uint16(data); version != FormatVersion {
		return value, fmt.Errorf("it has version %d of the format, and this node reads version %d", version, FormatVersion)
	}
	return exact.Unmarshal[T](data[2:], nil)
}

func (n *node) agree(ctx context.Context) error {
	ours := charter{n.config.Grid, n.inner.TickRate, slices.Concat(n.world.Describe(), n.inner.Snap.Schema.Describe())}
	stored, err := n.store.Edit(ctx, charterKey, func(old []byte) ([]byte, bool) {
		return exact.Marshal(versioned(), &ours, nil), len(old) == 0
	})
	if err != nil {
		return err
	}
	theirs, err := unversion[charter](stored.Value)
	if err == nil {
		err = ours.compare(&theirs)
	}
	if err != nil {
		return fmt.Errorf("this node cannot join the cluster %q: %w", n.config.Name, err)
	}
	return nil
}

func (c *charter) compare(stored *charter) error {
	if c.Grid != stored.Grid || c.TickRate != stored.TickRate {
		return fmt.Errorf("it has the grid %+v at %d ticks a second, and this node %+v at %d", stored.Grid, stored.TickRate, c.Grid, c.TickRate)
	}
	if slices.Equal(c.Types, stored.Types) {
		return nil
	}
	for _, entry := range slices.Concat(c.Types, stored.Types) {
		if !slices.Contains(c.Types, entry) || !slices.Contains(stored.Types, entry) {
			return fmt.Errorf("%.100q is missing from one of them, or has other fields or options", entry.Name)
		}
	}
	return errors.New("its prefabs or carried types are in another order")
}

// clock follows the NATS server's, so that nodes agree on the tick however their own are set.
type clock struct {
	// The NATS server's clock read theirs when this node's read ours.
	theirs, ours time.Time
	founded      time.Time
}

// observe believes a later time at once, since delays only make a time look early, and an earlier one slowly.
func (c *clock) observe(change store.Change) {
	const slew = time.Millisecond
	if expected := c.theirs.Add(change.Heard.Sub(c.ours)); c.ours.IsZero() || change.At.After(expected.Add(-slew)) {
		c.theirs, c.ours = change.At, change.Heard
	} else {
		c.theirs = c.theirs.Add(-slew)
	}
}

func (c *clock) now() time.Time { return c.theirs.Add(time.Since(c.ours)) }

func (n *node) tickAt(t time.Time) uint64 {
	return uint64(max(t.Sub(n.founded), 0).Seconds() * float64(n.second))
}

func (n *node) timeOf(tick uint64) time.Time {
	return n.founded.Add(time.Duration(float64(tick) / float64(n.second) * float64(time.Second)))
}
