package node

import (
	"context"
	"errors"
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

// A manifest is what the first node stores, and all others must agree with. The cluster's ticks count from then.
type manifest struct {
	Grid     grid.Grid
	TickRate int
	// Types are the parts of a record, and then the schema as clients see it.
	Types []schema.Entry
}

// agree stores the manifest if it is the first, and else compares it with that.
func (m *manifest) agree(ctx context.Context, s *store.Store) error {
	stored, err := s.Edit(ctx, manifestKey, func(old []byte) ([]byte, bool) { return journal.Marshal(manifestVersion, m), len(old) == 0 })
	if err != nil {
		return err
	}
	theirs, err := journal.Unmarshal[manifest](manifestVersion, stored.Value)
	if err == nil {
		err = m.compare(&theirs)
	}
	if err != nil {
		return fmt.Errorf("this node cannot join the cluster %q: %w", s.Name, err)
	}
	return nil
}

func (m *manifest) compare(stored *manifest) error {
	if m.Grid != stored.Grid || m.TickRate != stored.TickRate {
		return fmt.Errorf("it has the grid %+v at %d ticks a second, and this node %+v at %d", stored.Grid, stored.TickRate, m.Grid, m.TickRate)
	}
	if slices.Equal(m.Types, stored.Types) {
		return nil
	}
	for _, entry := range slices.Concat(m.Types, stored.Types) {
		if !slices.Contains(m.Types, entry) || !slices.Contains(stored.Types, entry) {
			return fmt.Errorf("%.100q is missing from one of them, or has other fields or options", entry.Name)
		}
	}
	return errors.New("its prefabs or carried types are in another order")
}
