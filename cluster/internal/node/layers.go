package node

import (
	"context"
	"errors"
	"math"

	"github.com/sightline/sightline/cluster/internal/store"
	"github.com/sightline/sightline/internal/engine"
	"github.com/sightline/sightline/spatial"
)

// layers keeps the last fresh layer of the cluster in JetStream.
type layers struct {
	store *store.Store
	last  *store.Counter
	clock *Clock
}

const layersKey = "layers"

func (l layers) New() (fresh spatial.Layer, err error) {
	err = l.edit(func(last spatial.Layer) spatial.Layer {
		fresh = last + 1
		return max(last, fresh)
	})
	if err == nil && fresh == 0 {
		err = engine.ErrNoLayers
	}
	return fresh, err
}

func (l layers) Last() (spatial.Layer, error) { return l.Reserve(0) }

func (l layers) Reserve(used spatial.Layer) (was spatial.Layer, err error) {
	err = l.edit(func(last spatial.Layer) spatial.Layer {
		was = last
		return max(last, used)
	})
	return was, err
}

// Issuer is when the cluster was founded, which all its nodes know.
func (l layers) Issuer() uint64 { return uint64(l.clock.founded.UnixNano()) }

func (l layers) edit(next func(last spatial.Layer) spatial.Layer) error {
	if l.store.Connection.NATS == nil {
		return errors.New("the node has not joined its cluster: Setup runs on every node, so use Populate")
	}
	ctx, cancel := context.WithTimeout(context.Background(), min(l.store.Lease/2, DefaultLease))
	defer cancel()
	_, err := l.last.Raise(ctx, func(stored uint64) uint64 {
		last := max(spatial.Layer(min(stored, math.MaxUint32)), engine.FirstFreshLayer-1)
		if now := next(last); now != last {
			return uint64(now)
		}
		return stored
	})
	return err
}
