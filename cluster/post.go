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
	chains         map[uint64]chain // by entity
}

// A chain is the last letter that one sender has sent to one entity.
type chain struct{ Sender, Serial, Tick uint64 }

// home is the region that deals with a player who has no entity.
func (n *node) home(id ecs.PlayerID) uint16 { return uint16(int(id) % len(n.holders)) }

// mailTo sends a letter after all others that this node has sent to the entity. With none it goes to the player's home.
func (n *node) mailTo(e *replica.Entry, l letter) {
	if l.tick, l.region, l.sender = n.tick, n.home(l.player), n.id; e != nil {
		n.serial++
		l.region, l.entity, l.serial, l.after = e.Region, e.ID, n.serial, n.chains[e.ID].Serial
		n.chains[e.ID] = chain{n.id, n.serial, n.tick}
	}
	n.route(l)
}

func (n *node) route(l letter) {
	if int(l.region) >= len(n.holders) {
		return
	}
	if p := n.peers[n.holders[l.region].node]; n.role.holds(l.region) {
		n.mail = append(n.mail, l)
	} else if p != nil {
		p.Post(l.bytes())
	} else {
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

// expired bounds the mail that waits. An input is of no use after a second.
func (n *node) expired(l *letter) bool {
	if l.kind == inputLetter {
		return l.tick+n.second < n.tick
	}
	expired := l.tick+n.patience < n.tick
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
