package host

import (
	"github.com/sightline/sightline/internal/stream"
	"github.com/sightline/sightline/transport"
)

const (
	// MinBudget is a full packet each second. With less, a client could wait for a frame until it timed out.
	MinBudget = transport.MaxPacket
	// smallestFrame is the least credit for which a frame is worth its header.
	smallestFrame = 64
)

// budget meters one player's bytes. Credit carries over only while it is too little for a frame, and debt until it is
// paid.
type budget struct {
	perSecond int
	credit    float64
}

// ValidBudget reports whether a budget is none, or enough to keep a connection.
func ValidBudget(bytesPerSecond int) bool { return bytesPerSecond == 0 || bytesPerSecond >= MinBudget }

// allow is called once a tick. It returns how many bytes may be sent now, or 0 for no frame, and how many in each tick.
// Values and events go in whole chunks, for which a small budget must save up: wanted is the size that they call for.
func (b *budget) allow(tickRate, wanted int) (now, sustained int) {
	if b.perSecond == 0 {
		return stream.MaxBytes, stream.MaxBytes
	}
	perTick := float64(b.perSecond) / float64(tickRate)
	if perTick >= float64(wanted) {
		b.credit = min(b.credit, 0)
	}
	b.credit = min(b.credit, float64(wanted)) + perTick
	if b.credit < float64(wanted) {
		return 0, 0
	}
	return int(min(b.credit, stream.MaxBytes)), int(min(perTick, stream.MaxBytes))
}

func (b *budget) spend(bytes int) {
	if b.perSecond != 0 {
		b.credit -= float64(bytes)
	}
}
