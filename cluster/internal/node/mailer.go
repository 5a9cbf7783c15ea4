package node

import (
	"fmt"
	"slices"

	"github.com/sightline/sightline/cluster/internal/letter"
	"github.com/sightline/sightline/cluster/internal/replica"
	"github.com/sightline/sightline/ecs"
)

// Mailer gets mail to the worker that has its region.
type Mailer struct {
	// Arrived has reached this worker, and Unrouted waits for its region to have one.
	Arrived, Unrouted []letter.Letter
	// Until the tick SparedUntil, a worker that was stalled lets nothing expire that has waited for it.
	SparedUntil uint64

	network *Network
	members *Members
	clock   *Clock
	// holds reports a region that this node simulates.
	holds     func(region uint16) bool
	loseInput func(ecs.PlayerID)
	report    func(error)
}

// AnyRegion is that of mail for an entity that is too far away to be a ghost. It goes to every worker, and those
// that know where the entity is pass it on. Its serial keeps it from being read twice.
const AnyRegion = replica.NoRegion

// Home is the region that deals with a player who has no entity.
func (m *Mailer) Home(id ecs.PlayerID) uint16 { return uint16(int(id) % len(m.members.Holders)) }

// Send sends a letter to where an entity is. With none it goes to the player's home.
func (m *Mailer) Send(to *replica.Entry, l letter.Letter) {
	l.Tick, l.Region = m.clock.Tick, m.Home(l.Player)
	if l.From == 0 {
		l.Sender = m.members.Self
	}
	if to != nil {
		l.Region, l.Entity = to.Region, to.ID
		if !to.Shown {
			l.Region = AnyRegion
		}
	}
	m.Route(l)
}

// Route passes a letter on towards its region.
func (m *Mailer) Route(l letter.Letter) {
	switch {
	case l.Region == AnyRegion && m.network.AllHeld():
		m.network.TellWorkers(l)
		m.Arrived = append(m.Arrived, l)
	case l.Region == AnyRegion:
		m.Unrouted = append(m.Unrouted, l)
	case int(l.Region) >= len(m.members.Holders):
	case m.holds(l.Region):
		m.Arrived = append(m.Arrived, l)
	case m.network.WorkerOf(l.Region) != nil:
		m.network.WorkerOf(l.Region).Tell(l)
	default:
		m.Unrouted = append(m.Unrouted, l)
	}
}

// recall takes back the mail that a dead worker may not have read, for whoever takes its regions. It leaves commands to
// their gateways, which may now suspect them.
func (m *Mailer) recall(dead *Peer) {
	for _, data := range dead.Unacked() {
		if l, err := letter.Parse(data); err == nil && l.IsMail() && l.Kind != letter.Command {
			l.Suspect = l.Kind == letter.Tell && !dead.Retiring
			m.Unrouted = append(m.Unrouted, l)
		}
	}
}

// Reroute tries again the mail whose regions had no worker.
func (m *Mailer) Reroute() {
	waiting := m.Unrouted
	m.Unrouted = nil
	for _, l := range slices.DeleteFunc(waiting, m.Expire) {
		m.Route(l)
	}
}

// Expire reports whether a letter has waited too long, and if so tells of its loss. An input is of no use after a second.
func (m *Mailer) Expire(l letter.Letter) bool {
	switch tick := m.clock.Tick; {
	case l.Kind == letter.Input && l.Tick+m.clock.Second < tick:
		m.loseInput(l.Player)
	case l.From != 0: // it will come again
		return l.Tick+m.clock.Second < tick
	case l.Kind != letter.Input && max(l.Tick+m.clock.Timeout, m.SparedUntil) < tick:
		m.report(fmt.Errorf("a letter of kind %d for region %d found no worker, and is lost", l.Kind, l.Region))
	default:
		return false
	}
	return true
}

// Stall is a tick in which a worker may not act. The mail that is sent only once must outlast that. Other nodes stop
// sending within a lease, so it does not fill up.
func (m *Mailer) Stall() {
	m.SparedUntil = m.clock.Tick + m.clock.Timeout
	m.Arrived = slices.DeleteFunc(m.Arrived, m.Expire)
	m.Unrouted = slices.DeleteFunc(m.Unrouted, m.Expire)
}
