package cluster

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/sightline/sightline"
	"github.com/sightline/sightline/cluster/internal/link"
	"github.com/sightline/sightline/cluster/internal/replica"
	"github.com/sightline/sightline/ecs"
	"github.com/sightline/sightline/systems/predict"
)

// Worker simulates its share of the regions with the game's systems. It has no connections.
type Worker struct {
	// Server is for Do, Stats and the inspector, and for the game's calls. Only the Worker may tick it.
	Server *sightline.Server
	w      *worker
}

type worker struct {
	node
	regions
	addresses
	wallKeeper
	reveals

	// lastSerial counts ids, and never falls behind the tick.
	lastSerial uint64
	// heard has the last letter from each sender, for the entities that have had some lately.
	heard map[*replica.Entry][]chain
	// gone has the region that each entity lately left for.
	gone map[uint64]forwarding
	// leavers wait for the game's OnLeave, and events for the state that they go with.
	leavers           []ecs.PlayerID
	events            []pendingEvent
	inputs, spareMail []letter
	replies           []reply
	recording         []byte
	// failure is a fault in what JetStream holds, which ends the worker.
	failure error
	// misuse is the first mistake of the game's that the tick found after the commit.
	misuse     error
	quietSince uint64
}

type forwarding struct {
	region uint16
	tick   uint64
}

// NewWorker joins the cluster. ctx bounds only that.
func NewWorker(ctx context.Context, config Config) (*Worker, error) {
	w, err := newWorker(config)
	if err == nil {
		err = w.connect(ctx)
	}
	if err != nil {
		return nil, err
	}
	return &Worker{w.server, w}, nil
}

func newWorker(config Config) (*worker, error) {
	w := &worker{heard: map[*replica.Entry][]chain{}, gone: map[uint64]forwarding{}}
	if err := w.prepare(config, w, replica.Config{Minds: w.meet, NewID: w.newID, Ended: w.ended, Repolicied: w.hurry}); err != nil {
		return nil, err
	}
	w.initRegions(len(w.holders))
	w.initAddresses(len(w.holders))
	w.initWalls(w.inner.Walls)
	w.initReveals()
	w.inner.Feeder.Route = predict.Route{Exchange: w.beginTick}
	w.inner.Viewers.OnGained, w.inner.Viewers.OnLost = nil, nil // only a gateway knows
	return w, nil
}

// Stats costs by the number of regions. From another goroutine, call it inside Server.Do.
func (w *Worker) Stats() Stats {
	stats := w.w.describe()
	stats.Leaving = w.w.straying.Len()
	for _, r := range w.w.held {
		stats.Regions, stats.Simulated = stats.Regions+1, stats.Simulated+r.entries.Len()
	}
	return stats
}

// EntityID names an entity on every node, for as long as it lives. 0 is none.
type EntityID uint64

// ID returns 0 for an entity that is not replicated.
func (w *Worker) ID(e sightline.Entity) EntityID { return EntityID(w.w.world.RefID(e)) }

// Entity returns this worker's handle for an id. It is not Alive while the entity is too far away to be a ghost, but
// can still be put in a component or an event. Call it outside any query.
func (w *Worker) Entity(id EntityID) sightline.Entity { return w.w.world.RefEntity(uint64(id)) }

// Run ticks until a tick fails or ctx ends, and then leaves the cluster. If ctx ended, it first hands its regions to
// the other workers, or with none, checkpoints them.
func (w *Worker) Run(ctx context.Context) error { return w.w.serve(ctx) }

func (w *worker) serve(ctx context.Context) error {
	defer w.leave()
	if err := w.run(0, w.step, func() bool { return ctx.Err() != nil }); err != nil {
		return err
	}
	w.retire()
	deadline := time.Now().Add(2*w.config.Lease + time.Second)
	err := w.run(0, w.step, func() bool { return w.retired() || time.Now().After(deadline) })
	if err == nil && len(w.held)+w.underWay > 0 {
		err = errors.New("cluster: the worker could not hand its regions over, so they go back to their last checkpoints")
	}
	return err
}

func (w *worker) step() error {
	w.listen()
	return w.advance()
}

func (w *worker) listen() {
	defer w.timed(time.Now())
	w.receive()
}

// advance runs a tick on what has come so far.
func (w *worker) advance() error {
	defer w.timed(time.Now())
	w.govern()
	if w.tick++; !w.entitled() {
		w.stall()
		return w.failure
	}
	err := w.commit()
	if errors.Is(err, ecs.ErrQueryOpen) || !w.entitled() {
		return err
	}
	w.surveyWalls(w.tick + w.second)
	w.announce()
	w.sendReplies()
	w.publish()
	w.store.Drain()
	w.writeJournals()
	w.forwardMail()
	w.flush()
	err, w.misuse = errors.Join(err, w.misuse, w.failure), nil
	return err
}

// exchange is a step between ticks.
func (w *worker) exchange() {
	defer w.timed(time.Now())
	w.receive()
	if w.govern(); w.entitled() {
		w.publish()
		w.flush()
	}
}

// stall is a tick in which the worker may not act. What other workers have told it must outlast that, since a lost
// call could be a hide. They stop sending within a lease, so it does not fill up.
func (w *worker) stall() {
	w.sparedUntil = w.tick + w.patience
	w.mail = slices.DeleteFunc(w.mail, func(l letter) bool { return w.expired(&l) })
	w.unrouted = slices.DeleteFunc(w.unrouted, func(l letter) bool { return w.expired(&l) })
}

// beginTick runs where a server would take in its clients' commands and inputs.
func (w *worker) beginTick() (relay bool) {
	w.populate()
	for len(w.leavers) > 0 {
		leavers := w.leavers
		w.leavers = nil
		w.seeOff(leavers...)
	}
	w.readMail()
	w.surveyWalls(0)
	return true
}

func (w *worker) Simulates() bool { return len(w.held) > 0 }

func (w *worker) BeforeCommit() {
	w.inner.Events.Divert(w.divertEvent)
	w.inner.Keys.Divert(w.divertKey)
	w.inner.Misuse(w.scan())
	if w.sweep() {
		w.sweepMail()
		w.sweepReveals()
		w.sweepWalls()
		w.tidy()
	}
}

func (w *worker) scan() error {
	defer w.placeNewborn(nil)
	return errors.Join(w.world.Scan(), w.checkAcquisitions())
}

func (w *worker) takePacket(p *peer, packet *link.Packet) {
	w.applyPacket(p, packet)
	w.world.Bury()
}

func (w *worker) takeLetter(p *peer, l *letter) error {
	switch l.kind {
	case newsLetter:
		return open(&w.node, l, func(news newsBody) error { w.world.Supersede(news.Region, news.Claim); return nil })
	case interestLetter:
		w.takeInterest(p, l.body)
	case rollCallLetter:
		w.presume(l.player)
		w.replyAfter(rollCallTicks, p.Node, letter{kind: presentLetter, player: l.player})
	case parcelLetter:
		return w.takeParcel(l.body)
	case receiptLetter:
		return open(&w.node, l, func(r receipt) error { w.takeReceipt(r); return nil })
	case releaseLetter:
		return open(&w.node, l, func(r release) error { w.takeRelease(r); return nil })
	case resignLetter:
		return open(&w.node, l, func(pawn uint64) error { w.resign(l.player, pawn); return nil })
	default:
		if l.kind >= mailKinds {
			return errUnknownKind
		}
		w.mail = append(w.mail, *l)
	}
	return nil
}

func (w *worker) greet(p *peer) {
	for _, r := range w.held {
		if r.news != nil {
			p.Post(r.news)
		}
	}
	if !p.Gateway {
		w.repeatReleases(p)
	}
}

func (w *worker) part(p *peer) {
	w.takeInterest(p, nil)
	p.ready, w.allStale = false, true
}
