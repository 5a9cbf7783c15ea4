package node

import (
	"context"
	"fmt"
	"slices"

	"github.com/sightline/sightline/cluster/internal/grid"
	"github.com/sightline/sightline/cluster/internal/journal"
	"github.com/sightline/sightline/cluster/internal/store"
	"github.com/sightline/sightline/internal/schema"
)

const (
	manifestKey     = "charter"
	manifestVersion = 1
)

// A manifest is what the first node stores. It is never replaced, since the cluster's ticks count from when it was written.
type manifest struct {
	// All nodes must have this Grid and TickRate.
	Grid     grid.Grid
	TickRate int
	// Types are the first node's parts of a record, and then its schema as clients see it. They are all that says what
	// is in a page of version 1.
	Types []schema.Entry
}

func (n *Node) manifest() *manifest {
	return &manifest{n.Config.Grid, n.Engine.Host.TickRate, slices.Concat(n.World.Format.Description, n.Engine.Snap.Schema.Describe())}
}

// agree stores the manifest if it is the first, and returns the one that is stored.
func (m *manifest) agree(ctx context.Context, values *store.Values) (*manifest, error) {
	stored, err := values.Edit(ctx, manifestKey, func(old []byte) ([]byte, bool) { return journal.Marshal(manifestVersion, m), len(old) == 0 })
	if err != nil {
		return nil, err
	}
	first, err := journal.Unmarshal[manifest](manifestVersion, stored.Value)
	if err == nil && (m.Grid != first.Grid || m.TickRate != first.TickRate) {
		err = fmt.Errorf("it has the grid %+v at %d ticks a second, and this node %+v at %d", first.Grid, first.TickRate, m.Grid, m.TickRate)
	}
	if err != nil {
		return nil, fmt.Errorf("this node cannot join the cluster %q: %w", values.Name, err)
	}
	return &first, nil
}
