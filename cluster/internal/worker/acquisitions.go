package worker

import (
	"maps"
	"slices"

	"github.com/sightline/sightline/cluster/internal/letter"
	"github.com/sightline/sightline/cluster/internal/node"
	"github.com/sightline/sightline/cluster/internal/replica"
	"github.com/sightline/sightline/ecs"
	"github.com/sightline/sightline/internal/policy"
	"github.com/sightline/sightline/internal/snapshot"
	"github.com/sightline/sightline/systems/visibility"
)

// acquisitions lets any worker release what any has acquired. Each is part of its target's record. A release of one that is
// not here goes to every worker, and each remembers it for a while, since the target or the acquisition may be on its way.
type acquisitions struct {
	index     *replica.Index
	policies  *replica.PolicyRecords
	roster    *snapshot.Roster
	directory *node.Directory
	mailer    *node.Mailer
	outbox    *outbox
	notices   *notices
	network   *node.Network
	clock     *node.Clock
	regions   *regions
	ids       *ids
	self      uint64

	targets  map[uint64]*replica.Entry // by serial
	released map[uint64]uint64         // the tick at which each was
	undone   []release
}

// A release ends the acquisition with a Serial. Without one it ends all that a dead worker made after its last stored tick,
// since their handles were lost with it.
type release struct{ Serial, By, After, Until uint64 }

func newAcquisitions(n *node.Node, regions *regions, ids *ids, outbox *outbox, notices *notices) *acquisitions {
	return &acquisitions{
		index: n.World.Index, policies: n.World.PolicyRecords, roster: &n.Engine.Snap.Roster, directory: n.Directory, mailer: n.Mailer, network: n.Network,
		clock: n.Clock, regions: regions, ids: ids, outbox: outbox, notices: notices, self: n.Members.Self,
		targets: map[uint64]*replica.Entry{}, released: map[uint64]uint64{},
	}
}

func (as *acquisitions) Acquire(id ecs.PlayerID, entity ecs.Entity) visibility.Handle {
	e := as.index.Tree.Root(entity)
	if e == nil || !as.roster.Known(id) || len(as.regions.Held) == 0 {
		return visibility.Handle{}
	}
	a := replica.Acquisition{Serial: as.ids.next(), By: as.self, Player: id}
	as.add(e, a)
	return policy.HandleOf(a.Serial)
}

func (as *acquisitions) add(e *replica.Entry, a replica.Acquisition) {
	if !e.Own {
		as.outbox.send(e, letter.New(letter.Acquire, a.Player, a, nil))
	} else if !as.isReleased(a) {
		as.targets[a.Serial] = e
		as.policies.Acquire(e, a)
	}
}

func (as *acquisitions) isReleased(a replica.Acquisition) bool {
	_, released := as.released[a.Serial]
	return released || slices.ContainsFunc(as.undone, func(r release) bool {
		return r.By == a.By && tickOf(a.Serial) > r.After && tickOf(a.Serial) <= r.Until
	})
}

func (as *acquisitions) end(e *replica.Entry, over func(replica.Acquisition) bool) {
	for _, a := range as.policies.Release(e, over) {
		delete(as.targets, a.Serial)
	}
}

func (as *acquisitions) Release(handle visibility.Handle) {
	serial := policy.SerialOf(handle)
	if e := as.targets[serial]; e != nil {
		as.end(e, func(a replica.Acquisition) bool { return a.Serial == serial })
	} else if _, released := as.released[serial]; serial != 0 && !released {
		as.announce(release{Serial: serial})
	}
}

func (as *acquisitions) announce(r release) {
	l := letter.New(letter.Release, 0, r, nil)
	as.notices.add(l)
	as.network.TellWorkers(l)
	as.takeRelease(r)
}

// repeat is for a worker that is new, or whose link broke with some releases on their way.
func (as *acquisitions) repeat(p *node.Peer) {
	for _, r := range as.undone {
		p.Tell(letter.New(letter.Release, 0, r, nil))
	}
	for serial := range as.released {
		p.Tell(letter.New(letter.Release, 0, release{Serial: serial}, nil))
	}
}

func (as *acquisitions) takeRelease(r release) {
	switch _, known := as.released[r.Serial]; {
	case known || slices.Contains(as.undone, r):
	case r.Serial == 0:
		as.undone = append(as.undone, r)
		for _, e := range as.targets {
			as.end(e, as.isReleased)
		}
	default:
		as.released[r.Serial] = as.clock.Tick
		if e := as.targets[r.Serial]; e != nil {
			as.end(e, as.isReleased)
		}
	}
}

// adopt takes those of an entity that has come, but for any that ended while it was on its way.
func (as *acquisitions) adopt(e *replica.Entry) {
	for _, a := range e.Acquisitions() {
		as.targets[a.Serial] = e
	}
	as.end(e, func(a replica.Acquisition) bool { return as.directory.Presume(a.Player) == nil || as.isReleased(a) })
}

func (as *acquisitions) forget(e *replica.Entry) {
	for _, a := range e.Acquisitions() {
		delete(as.targets, a.Serial)
	}
}

func (as *acquisitions) sweep() {
	old := func(tick uint64) bool { return max(tick+4*as.clock.Timeout, as.mailer.SparedUntil) < as.clock.Tick }
	maps.DeleteFunc(as.released, func(_, tick uint64) bool { return old(tick) })
	as.undone = slices.DeleteFunc(as.undone, func(r release) bool { return old(r.Until) })
}
