package congestion

import (
	"math"

	"github.com/sightline/sightline/internal/stream"
)

// lossEstimator tells the loss that a line has anyway from the loss of giving it too much. Each is a share of the bytes.
type lossEstimator struct {
	// usual is what the line loses when it has room.
	usual                     float32
	lastOffered, lastReceived float32 // in the period before
}

// measure takes a period's bytes. It returns their loss, and by how much chance alone may pass the usual among so few packets.
func (e *lossEstimator) measure(offered, received float32) (loss, chance float32) {
	// Reordering moves bytes from one period to the next, which cancels out over both.
	both := max(offered+e.lastOffered, 1)
	loss = 1 - min((received+e.lastReceived)/both, 1)
	e.lastOffered, e.lastReceived = offered, received
	return loss, 1.5 * float32(math.Sqrt(float64(e.usual*stream.MaxPacket/both)))
}

// learn takes the loss of a period in which the line had room.
func (e *lossEstimator) learn(loss float32) { e.usual += float32((loss - e.usual) / 8) }

// forgetPeriod follows a change of rate, after which the period before says nothing.
func (e *lossEstimator) forgetPeriod() { e.lastOffered, e.lastReceived = 0, 0 }
