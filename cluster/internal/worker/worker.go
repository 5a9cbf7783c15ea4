// Package worker drives the engine for a node that simulates some regions. Its input is mail and ghosts, and its output is
// state for other nodes, mail, and its log.
package worker

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/sightline/sightline"
	"github.com/sightline/sightline/cluster/internal/node"
	"github.com/sightline/sightline/cluster/internal/replica"
	"github.com/sightline/sightline/cluster/internal/store"
	"github.com/sightline/sightline/ecs"
	"github.com/sightline/sightline/internal/engine"
	"github.com/sightline/sightline/internal/snapshot"
	"github.com/sightline/sightline/systems/visibility"
)

// Config is what a worker needs beyond a node's.
type Config struct {
	node.Config
	Populate   func(sim *sightline.Sim, region int)
	Checkpoint time.Duration
}

// Worker composes the parts, and runs them in order. No part knows of it.
type Worker struct {
	*node.Node
	*saves
	Regions  *regions
	Claims   *claims
	Handover *handover
	Interest *interest
	Loads    *loads

	config       Config
	authority    *replica.Authority
	deferred     *deferred
	births       *births
	walls        *walls
	news         *news
	mailbox      *mailbox
	acquisitions *acquisitions
	calls        *calls
	players      *players
	handlers     *handlers
	rollCalls    *rollCalls
	events       *events
	log          *writeAheadLog
	recorder     *recorder
	checkpoints  *checkpoints
	outbox       *outbox
	owed         *owedEvents
	notices      *notices
	leavers      *leavers
	cursors      *cursors
	meetings     *meetings
	visits       *visits
	guests       *guests
	timetable    *timetable
	trials       *trials
	settlements  *settlements
	janitor      *janitor

	died []snapshot.Slot
	// quietUntil is the tick from which a tick that fails is reported again.
	quietUntil uint64
	// quietSince is the last tick in which a retiring worker still had mail to pass on.
	quietSince uint64
}

// New makes a worker that has not connected.
func New(config Config) (*Worker, error) {
	w := &Worker{config: config}
	if _, err := node.New(config.Config, false, w); err != nil {
		return nil, err
	}
	w.walls.fix()
	return w, nil
}

// Compose makes the parts, each from those before it.
func (w *Worker) Compose(n *node.Node) engine.Driver {
	e, index, g, clock := n.Engine, n.World.Index, &n.Config.Grid, n.Clock
	w.Node, w.Regions, w.deferred = n, newRegions(g.Regions()), &deferred{clock: clock}
	ids := &ids{regions: w.Regions, clock: clock}
	w.authority = replica.NewAuthority(n.World, ids.next, w.forget)
	publisher := w.authority.Publisher
	w.births = &births{e, index, publisher, w.Regions, g}
	w.walls = newWalls(e.Walls, g, clock)
	w.news = &news{walls: w.walls, regions: w.Regions, network: n.Network, mailer: n.Mailer, clock: clock}
	w.Interest = newInterest(n, publisher, w.Regions)
	w.log = &writeAheadLog{store: n.Store, advanced: func() { n.Network.Release(w.log.stored) }, sealed: func() { w.Claims.loseAll() }}
	w.log.restart(n.Members.Self)
	w.outbox, w.owed, w.notices = newOutbox(n), newOwedEvents(n), &notices{clock: clock, sentAt: map[string]uint64{}}
	w.leavers = &leavers{network: n.Network, regions: w.Regions, clock: clock, awaited: map[ecs.PlayerID]map[uint64]bool{}}
	e.Events.Admit = w.owed.admit
	w.cursors = newCursors(n, w.Regions)
	w.visits = &visits{
		index: index, publisher: publisher, clock: clock, of: map[*replica.Entry]visit{}, wanted: map[uint64]visit{}, summonedAt: map[uint64]uint64{},
	}
	w.meetings = &meetings{
		index: index, regions: w.Regions, visits: w.visits, cursors: w.cursors, network: n.Network, clock: clock, calm: n.Calm,
		whereabouts: map[uint64]forwarding{}, waits: map[meeting]wait{},
	}
	w.Interest.visits = w.visits.of
	marks := &marks{index: index, clock: clock, calm: n.Calm, unlogged: publisher.Unlogged, of: map[*replica.Entry][]mark{}}
	w.mailbox = newMailbox(n, w.Regions, w.outbox, w.cursors, marks, w.LoseInput)
	w.recorder = &recorder{
		log: w.log, scene: e.Scene, clock: clock, authority: w.authority, regions: w.Regions, marks: marks, outbox: w.outbox, owed: w.owed,
		notices: w.notices, walls: w.walls, ids: ids,
	}
	n.Settings.Log = w.recorder.addNotice
	w.trials = &trials{cursors: w.cursors, marks: marks, recorder: w.recorder}
	w.acquisitions = newAcquisitions(n, w.Regions, ids, w.outbox, w.notices)
	w.guests = &guests{audiences: e.Audiences, index: index, interest: w.Interest, clock: clock}
	w.calls = &calls{index, w.acquisitions, e, n.World.PolicyRecords, publisher, w.mailbox, w.outbox, n.Network, n.Roster, w.guests}
	w.players = &players{
		Sessions: n.Sessions, Settings: n.Settings, directory: n.Directory, roster: n.Roster, policies: n.World.PolicyRecords, acquisitions: w.acquisitions,
		cursors: w.cursors, leavers: w.leavers, doubted: map[ecs.PlayerID]bool{},
	}
	w.saves = &saves{node: n, regions: w.Regions, outbox: w.outbox, players: w.players}
	w.settlements = &settlements{regions: w.Regions, players: w.players, directory: n.Directory, network: n.Network, clock: clock, calm: w.Calm}
	w.rollCalls = &rollCalls{regions: w.Regions, mailer: n.Mailer, network: n.Network, clock: clock}
	w.handlers = &handlers{
		engine: e, index: index, directory: n.Directory, roster: n.Roster, calls: w.calls, walls: w.walls, rollCalls: w.rollCalls,
		meetings: w.meetings, trials: w.trials, owed: w.owed, players: w.players, callbacks: &w.players.callbacks, loseInput: w.LoseInput, report: n.Report,
	}
	near := &nearEvents{
		config: &n.Config, engine: e, regions: w.Regions, network: n.Network, directory: n.Directory, clock: clock, calm: n.Calm,
		kept: map[uint64][]*nearEvent{},
	}
	w.events = &events{engine: e, index: index, network: n.Network, directory: n.Directory, owed: w.owed, near: near}
	w.timetable = &timetable{clock: clock, network: n.Network, expected: map[route]uint64{}}
	w.Handover = &handover{
		index: index, format: n.World.Format, authority: w.authority, regions: w.Regions, interest: w.Interest, mailbox: w.mailbox, deferred: w.deferred,
		network: n.Network, cursors: w.cursors, owed: w.owed, leavers: w.leavers, timetable: w.timetable, clock: clock,
		self: n.Members.Self, arrived: w.adopt, misuse: e.Misuse,
	}
	w.Claims = &claims{
		store: n.Store, members: n.Members, clock: clock, format: n.World.Format, authority: w.authority, regions: w.Regions, deferred: w.deferred,
		walls: w.walls, report: n.Report, cursors: w.cursors, log: w.log, restore: w.Restore, lost: w.startOver,
		term: 1, busyUntil: make([]uint64, g.Regions()),
	}
	w.checkpoints = &checkpoints{
		store: n.Store, members: n.Members, clock: clock, format: n.World.Format, log: w.log, regions: w.Regions, claims: w.Claims, handover: w.Handover,
		recorder: w.recorder, every: clock.Ticks(w.config.Checkpoint),
	}
	w.Loads = newLoads(n, w.Regions, w.Interest)
	e.Begun = append(e.Begun, w.Loads.update)
	w.janitor = &janitor{store: n.Store, members: n.Members, directory: n.Directory, sessions: n.Sessions, clock: clock, grace: e.Host.Grace}
	return engine.Driver{
		Stages: stages{w}, Players: w.players, Entities: w.calls, Callbacks: &w.players.callbacks, Commands: &w.handlers.commands,
		Observe: func(*[]visibility.Observer, visibility.Observer) {}, // only a gateway knows what a player receives
	}
}

// Run ticks until a tick fails or ctx ends, and then leaves the cluster. If ctx ended, it first gives its regions up.
func (w *Worker) Run(ctx context.Context) error {
	defer w.Leave()
	defer w.endExports(nil, errors.New("cluster: the worker stopped before it could export the world"))
	if err := w.RunTicks(0, w.step, func() bool { return ctx.Err() != nil }); err != nil {
		return err
	}
	w.Retire()
	deadline := time.Now().Add(2*w.Store.Lease + time.Second)
	err := w.RunTicks(0, w.step, func() bool { return w.Retired() || time.Now().After(deadline) })
	if err == nil && len(w.Regions.Held)+w.Regions.changing > 0 {
		err = errors.New("cluster: the worker could not hand its regions over, so their volatile state goes back to their last checkpoints")
	}
	return err
}

// Unacked counts the letters whose effects the worker has yet to hear of.
func (w *Worker) Unacked() int { return w.outbox.count }

// Retire asks the other workers to take this one's regions.
func (w *Worker) Retire() {
	w.quietSince = w.Clock.Tick
	w.Members.Lease.Announce(store.Retiring)
}

// Retired reports that the regions are given up, and that their mail has reached their next workers, if there are any.
func (w *Worker) Retired() bool {
	if len(w.Regions.Held)+w.Regions.changing > 0 || !w.Claims.share.empty() {
		return false
	}
	heirs := slices.DeleteFunc(slices.Clone(w.Network.Peers), func(p *node.Peer) bool { return !w.Members.Works(p.Node) })
	if len(heirs) == 0 {
		return true
	} else if slices.ContainsFunc(heirs, func(p *node.Peer) bool { return len(p.Unacked()) > 0 }) {
		return false
	}
	// Gateways go on sending here until they hear of the new workers.
	if holders := w.Members.Holders; len(w.Mailer.Arrived)+len(w.Mailer.Unrouted) > 0 || slices.Contains(holders, 0) || slices.Contains(holders, w.Members.Self) {
		w.quietSince = w.Clock.Tick
	}
	return w.Clock.Tick >= w.quietSince+w.Clock.Heartbeat
}
