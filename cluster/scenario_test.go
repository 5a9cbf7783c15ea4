package cluster_test

import (
	"cmp"
	"errors"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/sightline/sightline"
	"github.com/sightline/sightline/cluster"
	"github.com/sightline/sightline/internal/scenario"
	"github.com/sightline/sightline/transport"
)

// scenarioStage has borders at x = 2 and x = 5, which run through most of the scenes.
func scenarioStage(t *testing.T) scenario.Builder {
	return func(schema *sightline.Schema, setup func(*sightline.Server) error, options []sightline.ServerOption) (*scenario.Stage, error) {
		config := cluster.Config{Schema: schema, Setup: setup, Options: options, Grid: cluster.Grid{X: -1, Size: 3, Columns: 3, Rows: 1}, Band: 4}
		local, err := cluster.NewLocal(t.Context(), config, 3, 2)
		if err != nil {
			return nil, err
		}
		stage := &scenario.Stage{Settle: local.Settle, Close: local.Close, Lead: 3}
		stage.Tick = func() error { return errors.Join(local.Settle(), local.Tick()) }
		stage.Name = func(worker int, e sightline.Entity) func(int) sightline.Entity {
			id := local.Workers[worker].ID(e)
			return func(worker int) sightline.Entity { return local.Workers[worker].Entity(id) }
		}
		for _, w := range local.Workers {
			stage.Workers = append(stage.Workers, w.Server)
		}
		for _, g := range local.Gateways {
			stage.Gateways = append(stage.Gateways, g.Server)
		}
		return stage, nil
	}
}

func TestScenariosThroughThreeWorkersAndTwoGateways(t *testing.T) {
	t.Parallel()
	cases, err := scenario.Load(cmp.Or(os.Getenv("SCENARIOS"), "../internal/scenario/testdata"))
	require.NoError(t, err)
	for _, c := range cases {
		t.Run(filepath.Base(c.File)+"/"+c.Title, func(t *testing.T) {
			t.Parallel()
			require.NoError(t, c.RunOn(scenarioStage(t), transport.Pipe))
		})
	}
}
