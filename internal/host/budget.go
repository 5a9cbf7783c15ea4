package host

import (
	"github.com/sightline/sightline/ecs"
	"github.com/sightline/sightline/internal/wire"
	"github.com/sightline/sightline/transport"
)

// smallestFrame is the least credit for which a frame is worth its header.
const smallestFrame = 64

// budget meters one player's bytes. Credit that is not used carries over only until it would fill a packet.
type budget struct {
	perSecond int
	credit    float64
}

// SetBudget reports whether the player is in the game.
func (h *Host) SetBudget(id ecs.PlayerID, bytesPerSecond int) bool {
	p := h.find(id)
	if p != nil {
		p.budget = budget{perSecond: bytesPerSecond}
	}
	return p != nil
}

// frameSize is called once a tick. It returns how many bytes the frame may have, or 0 for no frame.
func (b *budget) frameSize(tickRate, parts, backlog int) int {
	if b.perSecond == 0 {
		return parts * wire.PartSize
	}
	perTick := float64(b.perSecond) / float64(tickRate)
	b.credit = min(b.credit+perTick, max(perTick, transport.MaxPacket))
	credit := int(b.credit)
	// Values and events go in whole chunks, for which a small budget must save up.
	if credit < min(max(smallestFrame, 4*backlog), transport.MaxPacket) {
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
