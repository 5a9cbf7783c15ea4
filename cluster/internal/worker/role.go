package worker

import (
	"fmt"
	"maps"
	"slices"

	"github.com/sightline/sightline/cluster/internal/journal"
	"github.com/sightline/sightline/cluster/internal/letter"
	"github.com/sightline/sightline/cluster/internal/link"
	"github.com/sightline/sightline/cluster/internal/node"
	"github.com/sightline/sightline/cluster/internal/ordered"
	"github.com/sightline/sightline/cluster/internal/replica"
	"github.com/sightline/sightline/ecs"
	"github.com/sightline/sightline/transport"
)

// TakePacket brings the ghosts up to date.
func (w *Worker) TakePacket(p *node.Peer, packet *link.Packet) {
	w.events.near.follow(packet.Tick, func() { w.Apply(p, packet) })
	w.World.Copies.Bury()
}

// TakeLetter passes a letter to the part that it is for. Mail waits for the next tick.
func (w *Worker) TakeLetter(p *node.Peer, l *letter.Letter) error {
	switch l.Kind {
	case letter.News:
		w.outbox.hasten()
		w.leavers.askAgain(p)
		return letter.Open(l, nil, func(news letter.NewsBody) {
			w.World.Copies.Supersede(news.Region, news.Claim)
			w.Calm.TakeNews(p.Node, news.Region)
		})
	case letter.Interest:
		w.Interest.set(p, l.Body)
		p.Ready = true
	case letter.RollCall:
		w.Directory.Presume(l.Player)
		w.Directory.Identify(l.Player, string(l.Body))
		w.rollCalls.reply(rollCallTicks, p.Node, letter.Letter{Kind: letter.Present, Player: l.Player})
	case letter.Settle:
		w.settlements.ask(p.Node, l.Player)
	case letter.Leaving:
		w.Sessions.NoteLeave(l.Player)
		w.leavers.takeQuestion(p.Node, l.Player)
	case letter.Cleared:
		w.leavers.takeAnswer(p.Node, l.Player)
	case letter.Announcement:
		return letter.Open(l, nil, w.timetable.expect)
	case letter.Parcel:
		return w.Handover.takeParcel(l.Body)
	case letter.Acks:
		return letter.Open(l, nil, func(acks []journal.Ack) {
			for _, ack := range acks {
				w.outbox.takeAck(ack)
			}
		})
	case letter.Heard:
		return letter.Open(l, nil, w.owed.takeHeard)
	case letter.Summons:
		return letter.Open(l, nil, func(s summons) { w.meetings.takeSummons(p, s) })
	case letter.Whereabouts:
		return letter.Open(l, nil, w.meetings.takeSightings)
	case letter.CursorWanted:
		if w.Directory.Presume(l.Player) != nil {
			return letter.Open(l, nil, func(request cursorRequest) { w.cursors.takeRequest(l.Player, request) })
		}
	case letter.Receipt:
		return letter.Open(l, nil, w.Handover.takeReceipt)
	case letter.Release:
		return letter.Open(l, nil, w.acquisitions.takeRelease)
	case letter.PawnChanged:
		return letter.Open(l, nil, func(pawn uint64) { w.calls.dropOtherPawns(l.Player, pawn) })
	default:
		if !l.IsMail() {
			return letter.ErrUnknownKind
		}
		w.Mailer.Arrived = append(w.Mailer.Arrived, *l)
	}
	return nil
}

// Greet repeats what a new peer has missed.
func (w *Worker) Greet(p *node.Peer) {
	w.news.repeat(p)
	if p.Gateway {
		w.owed.repeat(p.Node)
	} else {
		w.Calm.Forget(p.Node)
		w.acquisitions.repeat(p)
		w.leavers.askAgain(p)
	}
}

// Part sends nothing more to a peer.
func (w *Worker) Part(p *node.Peer) {
	w.Interest.set(p, nil)
	w.leavers.forget(p.Node)
	if !p.Gateway && !p.Retiring {
		w.outbox.suspect()
	}
	p.Ready, w.Interest.allStale = false, true
}

// Holds reports a region that this worker simulates.
func (w *Worker) Holds(region uint16) bool { return w.Regions.holds(region) }

// RegionChanged drops a region that another worker has taken.
func (w *Worker) RegionChanged(number uint16) {
	w.Interest.allStale = true
	if w.Members.Holders[number] != w.Members.Self && w.Holds(number) {
		w.Claims.Lose(w.Regions.ByNumber[number])
	}
}

// LoseInput tells the player's gateway.
func (w *Worker) LoseInput(id ecs.PlayerID) {
	if p := w.Directory.Players[id]; p != nil {
		w.Network.Peer(p.Gateway).Tell(letter.Letter{Kind: letter.InputLost, Player: id})
	}
}

// PolicyApplies to every player who has not left.
func (w *Worker) PolicyApplies(id ecs.PlayerID) bool { return w.Roster.Enrol(id) }

// PlayerChanged may change which gateways need what.
func (w *Worker) PlayerChanged(now, before *node.Player) {
	w.Interest.followPlayer(now, before, w.Roster.Enrolled[now.ID])
	if now.Gateway != before.Gateway {
		w.owed.follow(now.ID)
	}
	// Whoever left a team must be out of it on a gateway before any state that this worker sends from now on.
	if now.Team != before.Team && before.Team != 0 {
		w.Network.TellGateways(now.TeamLetter())
	}
}

// PlayerLeft has OnLeave run wherever the game may have something of the player's, and at their home in any case.
func (w *Worker) PlayerLeft(p *node.Player, _ transport.Closed) {
	if w.Roster.Enrolled[p.ID] || w.Holds(w.Mailer.Home(p.ID)) {
		w.leavers.add(p.ID)
	} else {
		w.cursors.forget(p.ID)
	}
	w.owed.forget(p.ID)
	w.Interest.namingStale = true
	w.Interest.allStale = w.Interest.allStale || p.Watch.All
}

// PlayerStayed happens only on a gateway.
func (w *Worker) PlayerStayed(ecs.PlayerID) {}

// Restore starts to simulate a region from its journal, under a term of the worker's lease.
func (w *Worker) Restore(term uint64, found *journal.Image) {
	r := w.Regions.add(found.Region, term, found)
	w.recorder.ids.skipTo(found.Serial)
	if found.Populated && !found.Final {
		w.acquisitions.announce(release{By: found.Writer, After: found.Tick, Until: w.Clock.Tick})
	}
	w.Handover.assume(r, slices.Collect(maps.Values(found.Entities)), r.claim, found.Holders, !found.Final)
	w.cursors.restore(r, found.Players)
	for id, p := range ordered.Map(found.Players) {
		w.players.recall(id, p.Issued)
		if p.OnTrial && found.Final {
			w.cursors.setOnTrial(id, false)
		} else if p.OnTrial {
			w.trials.guilty = append(w.trials.guilty, id)
		}
	}
	w.inherit(r, found.Outbox, !found.Final)
	if found.Undeliverable != nil {
		w.Report(found.Undeliverable)
	}
	if err := w.walls.restore(found.Walls.Raised, found.Walls.Removed); err != nil {
		w.Report(err)
	}
	w.Interest.allStale = true
}

// inherit goes on with what a region's last worker had sent.
func (w *Worker) inherit(r *region, sent journal.Outbox, died bool) {
	w.Handover.inherit(sent, died)
	w.outbox.hasten()
	w.recorder.claimed = true
	for _, p := range r.Parcels {
		p.arrivedAt = w.Clock.Tick
		w.Handover.bequeath(p)
	}
	for _, data := range sent.Notices {
		l, err := letter.Parse(data)
		switch {
		case err != nil || !w.notices.add(l):
		case l.Kind == letter.Release:
			err = letter.Open(&l, nil, w.acquisitions.announce)
		default:
			err = w.Settings.Repeat(&l)
		}
		if err != nil {
			w.Report(fmt.Errorf("a stored letter of kind %d: %w", l.Kind, err))
		}
	}
}

// adopt catches up on what an entity has missed on its way to this worker.
func (w *Worker) adopt(e *replica.Entry) {
	w.acquisitions.adopt(e)
	w.guests.receive(e)
	if w.arrived != nil {
		w.arrived(e.Entity)
	}
	// A command may come with a pawn, before any commit has seen that.
	if id, pawns := e.Players()[1], &w.Engine.Audiences.Pawns; id != 0 && w.Roster.Enrol(id) && pawns.Entity(w.Engine.Scene, id).IsZero() {
		pawns.Assign(w.Engine.Scene, id, e.Entity)
	}
	if owner := e.Players()[0]; owner != 0 && owner != ecs.AbsentPlayer {
		w.players.recall(owner, true)
	}
}

// startOver follows the loss of all regions. Nothing that the worker did after its last stored tick may be felt.
func (w *Worker) startOver() {
	w.log.restart(w.Members.Self)
	for _, then := range w.recorder.takeWaiters() {
		then(false)
	}
	w.recorder.clearOutbox()
	clear(w.mailbox.acks)
	clear(w.mailbox.gone)
	kept := func(l letter.Letter) bool { return l.From != 0 }
	w.Mailer.Arrived, w.Mailer.Unrouted = slices.DeleteFunc(w.Mailer.Arrived, kept), slices.DeleteFunc(w.Mailer.Unrouted, kept)
	w.Network.Discard()
	for _, p := range w.Network.Peers {
		w.Greet(p)
	}
}

// forget is for an entity that this worker no longer simulates.
func (w *Worker) forget(e *replica.Entry) {
	e.Misplaced, e.Guest = false, false
	w.Regions.forget(e)
	w.Interest.forget(e)
	w.mailbox.marks.forget(e)
	w.acquisitions.forget(e)
}
