package cluster

import (
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"slices"

	"github.com/sightline/sightline/cluster/internal/exact"
	"github.com/sightline/sightline/internal/schema"
)

// formatVersion is that of all that a cluster stores and sends. It is the first two bytes of each checkpoint.
const formatVersion = 1

const charterKey = "charter"

// A charter is what the first node stores, and all others must agree with. The cluster's ticks count from then.
type charter struct {
	Grid     Grid
	TickRate int
	// Types are the parts of a record, and then the schema as clients see it.
	Types []schema.Entry
}

func versioned() []byte { return binary.LittleEndian.AppendUint16(nil, formatVersion) }

// unversion reads what follows a version.
func unversion[T any](data []byte) (value T, err error) {
	if len(data) < 2 {
		return value, exact.ErrMalformed
	}
	if version := binary.LittleEndian.Uint16(data); version != formatVersion {
		return value, fmt.Errorf("it has version %d of the format, and this node reads version %d", version, formatVersion)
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
