package gateway

import (
	"cmp"
	"slices"

	"github.com/sightline/sightline/cluster/internal/journal"
	"github.com/sightline/sightline/cluster/internal/letter"
	"github.com/sightline/sightline/cluster/internal/node"
	"github.com/sightline/sightline/cluster/internal/ordered"
	"github.com/sightline/sightline/cluster/internal/replica"
	"github.com/sightline/sightline/ecs"
	"github.com/sightline/sightline/internal/server/host"
)

// commands sends each command to the workers until one has stored what it did, and only then has the client's acked.
// So the client still has those that a gateway takes with it, and the player's cursor keeps any from counting twice.
type commands struct {
	host   *host.Host
	mailer *node.Mailer
	self   uint64
	clock  *node.Clock
	anchor func(ecs.PlayerID) *replica.Entry
	queues map[ecs.PlayerID]*commandQueue
	// Workers that are missed within so many ticks have died together.
	together uint64
}

type commandQueue struct {
	letters []letter.Letter
	// posted counts those that are on their way.
	posted   int
	resendAt uint64
	// diedAt is the tick at which a worker was first missed since the last ack, or 0.
	diedAt uint64
	// drained is called once none is left.
	drained func()
}

// mostPosted is how many of one player's commands are on their way at a time.
const mostPosted = 512

// add is called while the host's dispatcher is handling the command.
func (cs *commands) add(l letter.Letter) {
	place := cs.host.Dispatcher.Handling
	l.Sender, l.After, l.Serial, l.From = place.Stream, place.Number-1, place.Number, cs.self
	if cs.queues[l.Player] == nil {
		cs.queues[l.Player] = &commandQueue{}
	}
	q := cs.queues[l.Player]
	q.letters = append(q.letters, l)
	cs.post(l.Player, q)
}

// post finishes the commands of a player's former client before it starts on the next one's.
func (cs *commands) post(id ecs.PlayerID, q *commandQueue) {
	if q.posted == 0 {
		q.resendAt = cs.clock.Tick + 2*cs.clock.Heartbeat
	}
	for ; q.posted < min(len(q.letters), mostPosted) && q.letters[q.posted].Sender == q.letters[0].Sender; q.posted++ {
		cs.mailer.Send(cs.anchor(id), q.letters[q.posted])
	}
}

// resend comes in each tick.
func (cs *commands) resend() {
	for id, q := range ordered.Map(cs.queues) {
		if cs.clock.Tick >= q.resendAt {
			q.posted = 0
		}
		cs.post(id, q)
	}
}

// hasten has all sent again, since a region has another worker.
func (cs *commands) hasten() {
	for _, q := range cs.queues {
		q.resendAt = 0
	}
}

// takeAcks is given each player in place of an entity.
func (cs *commands) takeAcks(acks []journal.Ack) {
	for _, ack := range acks {
		id := ecs.PlayerID(ack.Entity)
		q := cs.queues[id]
		if q == nil {
			continue
		}
		count := 1 + slices.IndexFunc(q.letters, func(l letter.Letter) bool { return l.Sender == ack.Sender && l.Serial == ack.Serial })
		if count == 0 {
			continue
		}
		cs.host.ConfirmCommands(id, ack.Sender, ack.Serial)
		q.letters, q.posted = slices.Delete(q.letters, 0, count), max(q.posted-count, 0)
		q.diedAt, q.resendAt = 0, cs.clock.Tick+2*cs.clock.Heartbeat
		if len(q.letters) == 0 {
			cs.forget(id)
		}
	}
}

// noteDeath is for a worker's. A handler may have ended its process in a way that no recover can stop, so the commands that
// have waited through two deaths become suspects, which the next worker tries apart.
func (cs *commands) noteDeath() {
	for _, q := range cs.queues {
		q.diedAt, q.resendAt = cmp.Or(q.diedAt, cs.clock.Tick), 0
		for i := 0; i < len(q.letters) && q.diedAt+cs.together < cs.clock.Tick; i++ {
			q.letters[i].Suspect = true
		}
	}
}

// whenDrained calls f once a player's commands have all been handled, or never will be.
func (cs *commands) whenDrained(id ecs.PlayerID, f func()) {
	if q := cs.queues[id]; q != nil {
		q.drained = f
	} else {
		f()
	}
}

func (cs *commands) forget(id ecs.PlayerID) {
	q := cs.queues[id]
	delete(cs.queues, id)
	if q != nil && q.drained != nil {
		q.drained()
	}
}
