package host

import (
	"github.com/sightline/sightline/ecs"
	"github.com/sightline/sightline/internal/wire"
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

// SetBudget reports whether the budget is valid and the player is in the game.
func (h *Host) SetBudget(id ecs.PlayerID, bytesPerSecond int) bool {
	p := h.find(id)
	if p == nil || !ValidBudget(bytesPerSecond) {
		return false
	}
	p.budget.perSecond = bytesPerSecond
	return true
}

// frameSize is called once a tick. It returns how many bytes the frame may have, or 0 for no frame.
func (b *budget) frameSize(tickRate, parts, backlog int) int {
	if b.perSecond == 0 {
		return parts * wire.PartSize
	}
	// Values and events go in whole chunks, for which a small budget must save up.
	needed := min(max(smallestFrame, 4*backlog), transport.MaxPacket)
	perTick := float64(b.perSecond) / float64(tickRate)
	if perTick >= float64(needed) {
		b.credit = min(b.credit, 0)
	}
	b.credit = min(b.credit, float64(needed)) + perTick
	credit := int(min(b.credit, wire.MaxParts*transport.MaxPacket))
	if credit < needed {
		return 0
	}
	packets := (credit + transport.MaxPacket - 1) / transport.MaxPacket
	return min(parts*wire.PartSize, max(credit-packets*wire.MaxHeader, (packets-1)*wire.PartSize))
}

func (b *budget) spend(bytes int) {
	if b.perSecond != 0 {
		b.credit -= float64(bytes)
	}
}
