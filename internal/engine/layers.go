package engine

import (
	"errors"
	"math"
	"math/rand/v2"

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
	// Reserve has New skip those up to last, which a loaded world may use. It returns what Last was.
	Reserve(last spatial.Layer) (spatial.Layer, error)
	// Issuer tells these layers from those with the same numbers that another server or cluster gave out. It never waits.
	Issuer() uint64
}

// ownLayers are a single server's.
type ownLayers struct {
	last   spatial.Layer
	issuer uint64
}

func newOwnLayers() *ownLayers { return &ownLayers{FirstFreshLayer - 1, rand.Uint64()} }

func (l *ownLayers) New() (spatial.Layer, error) {
	if l.last == math.MaxUint32 {
		return 0, ErrNoLayers
	}
	l.last++
	return l.last, nil
}

func (l *ownLayers) Last() (spatial.Layer, error) { return l.last, nil }

func (l *ownLayers) Reserve(last spatial.Layer) (was spatial.Layer, _ error) {
	was, l.last = l.last, max(l.last, last)
	return was, nil
}

func (l *ownLayers) Issuer() uint64 { return l.issuer }
