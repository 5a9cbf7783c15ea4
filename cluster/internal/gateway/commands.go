package gateway

import (
	"slices"

	"github.com/sightline/sightline/cluster/internal/journal"
	"github.com/sightline/sightline/cluster/internal/letter"
	"github.com/sightline/sightline/cluster/internal/node"
	"github.com/sightline/sightline/cluster/internal/ordered"
	"github.com/sightline/sightline/cluster/internal/replica"
	"github.com/sightline/sightline/ecs"
	"github.com/sightline/sightline/internal/server/host"
	"github.com/sightline/sightline/transport"
)

// commands sends each command to the workers until one has stored what it did, and only then has the client's acked.
// So the client still has those that a gateway takes with it, and the player's cursor keeps any from counting twice.
type commands struct {
	host     *host.Host
	mailer   *node.Mailer
	members  *node.Members
	sessions *node.Sessions
	clock    *node.Clock
	anchor   func(ecs.PlayerID) *replica.Entry
	queues   map[ecs.PlayerID]*commandQueue
}

type commandQueue struct {
	letters []letter.Letter
	// posted counts those that are on their way, to the worker sentTo.
	posted           int
	sentTo, resendAt uint64
	// deaths counts the workers that have died with the first in hand.
	deaths int
	// drained is called once none is left.
	drained func()
}

const (
	// mostPosted is how many of one player's commands are on their way at a time.
	mostPosted = 512
	// mostDeaths is how many workers in a row may die with a command before its player is thrown out.
	mostDeaths = 3
)

// add is called while the host's dispatcher is handling the command.
func (cs *commands) add(l letter.Letter) {
	place := cs.host.Dispatcher.Handling
	l.Sender, l.After, l.Serial, l.From = place.Stream, place.Number-1, place.Number, cs.members.Self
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
		to, region := cs.anchor(id), cs.mailer.Home(id)
		if to != nil && int(to.Region) < len(cs.members.Holders) {
			region = to.Region
		}
		q.sentTo = cs.members.Holders[region]
		cs.mailer.Send(to, q.letters[q.posted])
	}
}

// resend comes in each tick. The commands that two workers have died with go one player at a time, to find whose it was.
func (cs *commands) resend() {
	for id, q := range ordered.Map(cs.queues) {
		if q.deaths > 1 && (cs.clock.Tick+uint64(id)*3)%cs.clock.Second != 0 {
			continue
		}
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
		q.deaths, q.resendAt = 0, cs.clock.Tick+2*cs.clock.Heartbeat
		if len(q.letters) == 0 {
			cs.forget(id)
		}
	}
}

// blame is for a worker that has died. A handler may have ended its process in a way that no recover can stop.
func (cs *commands) blame(worker uint64) {
	for id, q := range cs.queues {
		if q.sentTo != worker {
			continue
		}
		q.sentTo, q.deaths = 0, q.deaths+1
		if q.deaths == mostDeaths {
			cs.sessions.RemovePlayer(id, transport.Closed{Code: transport.HandlerPanicked, Reason: "the server failed to handle a command"})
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
