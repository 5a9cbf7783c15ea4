package engine

import (
	"errors"
	"math"

	"github.com/sightline/sightline/spatial"
)

// FirstFreshLayer is the first that is given out. Those below are the game's to choose.
const FirstFreshLayer spatial.Layer = 1 << 31

// ErrNoLayers is for a world that has used up its fresh layers.
var ErrNoLayers = errors.New("all fresh layers have been given out")

// Layers gives out layers that nothing has used. On a cluster its calls wait for JetStream.
type Layers interface {
	New() (spatial.Layer, error)
	// Last is the newest that was given out, or the one before FirstFreshLayer.
	Last() (spatial.Layer, error)
	// Reserve has New skip those up to last, which a loaded world may use.
	Reserve(last spatial.Layer) error
}

// ownLayers are a single server's.
type ownLayers struct{ last spatial.Layer }

func (l *ownLayers) New() (spatial.Layer, error) {
	if l.last == math.MaxUint32 {
		return 0, ErrNoLayers
	}
	l.last++
	return l.last, nil
}

func (l *ownLayers) Last() (spatial.Layer, error) { return l.last, nil }

func (l *ownLayers) Reserve(last spatial.Layer) error {
	l.last = max(l.last, last)
	return nil
}
