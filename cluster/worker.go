package cluster

import (
	"context"

	"github.com/sightline/sightline"
	"github.com/sightline/sightline/cluster/internal/worker"
)

// Worker simulates its share of the regions with the game's systems. It has no connections.
type Worker struct {
	// Server is for Do, Stats and the inspector, and for the game's calls. Only the Worker may tick it.
	Server *sightline.Server
	w      *worker.Worker
}

// NewWorker joins the cluster. ctx bounds only that.
func NewWorker(ctx context.Context, config Config) (*Worker, error) {
	w, err := newWorker(config)
	if err == nil {
		err = w.Connect(ctx)
	}
	if err != nil {
		return nil, err
	}
	w.Loads.Counts = !config.local
	return &Worker{w.Server, w}, nil
}

func newWorker(config Config) (*worker.Worker, error) {
	config, err := config.withDefaults()
	if err != nil {
		return nil, err
	}
	return worker.New(worker.Config{Config: config.forNode(), Checkpoint: config.Checkpoint, Populate: func(sim *sightline.Sim, number int) {
		if config.Populate != nil {
			config.Populate(sim, config.Grid.region(number))
		}
	}})
}

// Stats costs by the number of regions. From another goroutine, call it inside Server.Do.
func (w *Worker) Stats() Stats {
	stats := statsOf(w.w.Node)
	stats.Regions, stats.Leaving, stats.Handovers = len(w.w.Regions.Held), w.w.Interest.Straying.Len(), w.w.Handover.Count
	for _, r := range w.w.Regions.Held {
		stats.Simulated += r.Entries.Len()
	}
	return stats
}

// EntityID names an entity on every node, for as long as it lives. 0 is none.
type EntityID uint64

// ID returns 0 for an entity that is not replicated.
func (w *Worker) ID(e sightline.Entity) EntityID { return EntityID(w.w.World.RefID(e)) }

// Entity returns this worker's handle for an id. It is not Alive while the entity is too far away to be a ghost, but
// can still be put in a component or an event. Call it outside any query.
func (w *Worker) Entity(id EntityID) sightline.Entity { return w.w.World.RefEntity(uint64(id)) }

// Export saves the whole world of a running cluster, as of one moment. The other workers hand this one their regions, and
// get them back once it has saved, so regions stand still for a few ticks twice, and this worker needs room for all.
// Call it in Server.Do, or a system. done is called between two later ticks, on the goroutine that ticks.
func (w *Worker) Export(done func(*sightline.Save, error)) { w.w.Export(done) }

// Run ticks until a tick fails or ctx ends, and then leaves the cluster. If ctx ended, it first hands its regions to
// the other workers, or with none, checkpoints them.
func (w *Worker) Run(ctx context.Context) error { return w.w.Run(ctx) }
