package cluster

import (
	"fmt"
	"maps"

	"github.com/sightline/sightline/cluster/internal/replica"
	"github.com/sightline/sightline/ecs"
)

// postOffice gets mail to the worker that has its region.
type postOffice struct {
	// mail has reached this worker, and unrouted waits for its region to have one.
	mail, unrouted []letter
	serial         uint64
	// Until the tick sparedUntil, a worker that was stalled lets nothing expire that has waited for it.
	sparedUntil uint64
	chains      map[uint64]chain // by entity
}

// A chain is the last letter that one sender has sent to one entity.
type chain struct{ Sender, Serial, Tick uint64 }

// anyRegion is that of mail for an entity that is too far away to be a ghost. It goes to every worker, and those
// that know where the entity is pass it on. Its serial keeps it from being read twice.
const anyRegion = replica.NoRegion

// home is the region that deals with a player who has no entity.
func (n *node) home(id ecs.PlayerID) uint16 { return uint16(int(id) % len(n.holders)) }

// mailTo sends a letter after all others that this node has sent to the entity. With none it goes to the player's home.
func (n *node) mailTo(e *replica.Entry, l letter) {
	if l.tick, l.region, l.sender = n.tick, n.home(l.player), n.id; e != nil {
		n.serial++
		l.region, l.entity, l.serial, l.after = e.Region, e.ID, n.serial, n.chains[e.ID].Serial
		if n.chains[e.ID] = (chain{n.id, n.serial, n.tick}); !e.Shown {
			l.region = anyRegion
		}
	}
	n.route(l)
}

func (n *node) route(l letter) {
	switch {
	case l.region == anyRegion && n.allHeld():
		n.broadcast(l, false)
		n.mail = append(n.mail, l)
	case l.region == anyRegion:
		n.unrouted = append(n.unrouted, l)
	case int(l.region) >= len(n.holders):
	case n.role.holds(l.region):
		n.mail = append(n.mail, l)
	case n.workerOf(l.region) != nil:
		n.workerOf(l.region).Post(l.bytes())
	default:
		n.unrouted = append(n.unrouted, l)
	}
}

func (n *node) reroute() {
	waiting := n.unrouted
	n.unrouted = nil
	for _, l := range waiting {
		if !n.expired(&l) {
			n.route(l)
		}
	}
}

// expired bounds the mail that waits. An input is of no use after a second, and its client is told.
func (n *node) expired(l *letter) bool {
	if l.kind == inputLetter {
		expired := l.tick+n.second < n.tick
		if expired {
			n.role.loseInput(l.player)
		}
		return expired
	}
	expired := max(l.tick+n.patience, n.sparedUntil) < n.tick
	if expired {
		n.report(fmt.Errorf("a letter of kind %d for region %d found no worker, and is lost", l.kind, l.region))
	}
	return expired
}

// chainSeconds is about the longest that a sender names an earlier letter. An entity remembers one for longer.
const chainSeconds = 4

func (n *node) sweepChains() {
	maps.DeleteFunc(n.chains, func(_ uint64, c chain) bool { return c.Tick+chainSeconds*n.second/2 < n.tick })
}
