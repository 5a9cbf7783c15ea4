package worker

import (
	"cmp"
	"errors"
	"time"

	"github.com/sightline/sightline"
	"github.com/sightline/sightline/cluster/internal/replica"
	"github.com/sightline/sightline/ecs"
	"github.com/sightline/sightline/internal/engine"
)

// Listen takes in what has come.
func (w *Worker) Listen() {
	defer w.Timed(time.Now())
	w.Receive()
}

// Advance runs a tick on what has come so far, unless another worker may have one of this one's regions, or the log is
// a second behind.
func (w *Worker) Advance() error {
	defer w.Timed(time.Now())
	w.Claims.Update()
	if !w.timetable.keeping() {
		w.guests.expire()
	}
	w.Clock.Tick++
	if !w.Claims.secure() || w.log.behind(w.Clock.Tick-min(w.Clock.Second, w.Clock.Tick)) {
		w.stall()
		return w.Claims.failure
	}
	w.Calm.Observe()
	w.meetings.expire()
	w.visits.update()
	w.export()
	return errors.Join(w.Server.Tick(), w.Claims.failure)
}

func (w *Worker) stall() {
	w.Mailer.Stall()
	if len(w.Regions.Held)+w.Regions.changing == 0 { // its heirs have all this, and by the time it wakes, that may be long past
		w.recorder.clearOutbox()
	}
}

// step is a tick of Run. A mistake or a panic in the game's code is reported, and ends no worker: a client could have
// provoked it, and the next worker would meet it too.
func (w *Worker) step() error {
	w.Listen()
	w.Await(w.timetable.patience(), w.timetable.complete)
	var err error
	if caught := w.Engine.Scene.Faults.Catch(func() { err = w.Advance() }); caught != nil {
		err = caught
	}
	if w.Claims.failure != nil || errors.Is(err, sightline.ErrNoDefaultScope) {
		return cmp.Or(err, w.Claims.failure)
	}
	if err != nil && w.Clock.Tick >= w.quietUntil {
		w.quietUntil = w.Clock.Tick + w.Clock.Second
		w.Report(err)
	}
	w.Listen()
	w.Await(w.Clock.Left(), w.finishTick)
	return nil
}

// finishTick is called in what is left of a tick's time, and reports that nothing more can need it. The tick's packets leave
// the moment that it is stored. A pawn that has jumped gets its events at once, and one that has left gets its inputs.
func (w *Worker) finishTick() bool {
	inputsStray := w.Clock.Tick <= w.mailbox.lastLeftAt+w.Config.Slack
	if w.events.near.unsent || inputsStray && w.mailbox.hasStrayInputs() {
		w.Claims.Update() // the pawn may be back
		w.mailbox.forward()
		w.Exchange()
	}
	return w.log.idle() && !w.events.near.listening() && !inputsStray
}

// Exchange is a step between ticks.
func (w *Worker) Exchange() {
	defer w.Timed(time.Now())
	w.Receive()
	w.Claims.Update()
	if w.Claims.secure() {
		w.Publish()
		w.mailbox.callCursors()
		w.leavers.answer()
		w.record(nil)
		w.Flush()
	}
}

// record hands some entities over, and logs all that has happened.
func (w *Worker) record(departures map[route][]*replica.Entry) {
	parcels := w.Handover.dispatch(departures)
	w.recorder.record()
	if len(parcels) > 0 {
		w.log.whenStored(func(sequence uint64) {
			if sequence != 0 {
				w.Handover.stored(parcels, sequence)
			}
		})
	}
}

// Flush sends all that waits, as soon as the log has all that has happened.
func (w *Worker) Flush() {
	w.Mailer.Reroute()
	w.Network.Hold(w.log.last)
	w.Network.Release(w.log.stored)
}

// ReadWorld has the next Exchange send what the game has changed since the last tick.
func (w *Worker) ReadWorld() error {
	w.authority.Scanner.ReadAll()
	w.births.place(nil)
	return w.checkWorld()
}

// checkWorld fails while the world has something that a handover would lose.
func (w *Worker) checkWorld() error {
	err := w.authority.Scanner.Finish()
	for e := range engine.Each[ecs.Acquisition](w.Engine.Scene, w.Engine.Scene.IDs.Acquisition) {
		return errors.Join(err, &ecs.EntityError{Entity: e, Err: errors.New("its Acquisition would be lost in a handover: use AcquireVisibility")})
	}
	return err
}

// Publish writes the state and the events that the peers have not been told into their links.
func (w *Worker) Publish() {
	w.Interest.publish()
	w.events.send()
}

// stages are a worker's tick.
type stages struct{ *Worker }

func (w stages) Next() uint64 { return w.Clock.Tick }

// Receive reads the mail, where a single server reads its clients' packets.
func (w stages) Receive() {
	w.Engine.Inputs.Clear()
	w.populate()
	if w.Regions.changing == 0 && w.Calm.AllSimulated() { // a region that nobody simulates may have entities of theirs
		w.players.removeLeavers()
	}
	w.trials.removeGuilty(w.players)
	w.mailbox.read(w.handlers.ready, w.handlers.read)
	w.handlers.feedInputs()
	w.rollCalls.introduce(&w.players.callbacks, w.Roster)
	w.handlers.dropHeldPanic()
	w.news.survey(0)
	w.Engine.Host.Feeder.Relay()
}

var errPopulate = errors.New("cluster: Populate did not return")

// populate is part of a tick, so that no entity is sent before it has been read.
func (w stages) populate() {
	for _, r := range w.Regions.Held {
		if r.unpopulated {
			w.births.place(nil)
			before := w.Claims.failure
			w.Claims.failure = errPopulate // unless it returns, the worker must end before half a region is stored
			w.keepingLease(func() { w.config.Populate(w.Server.Sim, int(r.Number)) })
			w.Claims.failure = before
			w.Engine.Scene.Deferred.Flush()
			w.births.place(r)
			r.unpopulated, r.change().Populated = false, true
		}
	}
}

// keepingLease runs work that may take longer than a lease, which is otherwise renewed only while the worker ticks.
func (w stages) keepingLease(work func()) {
	finished := make(chan struct{})
	defer close(finished)
	go func() {
		for {
			select {
			case <-finished:
				return
			case <-time.After(w.Store.Lease / 4):
				w.Members.Lease.Term()
			}
		}
	}()
	work()
}

func (w stages) Simulate(systems func() error) error {
	if len(w.Regions.Held) == 0 {
		return nil
	}
	return systems()
}

// Commit leaves the tick's events for the gateways to address. The capture fills the entities' records too.
func (w stages) Commit() error {
	w.events.collect()
	w.authority.Scanner.Prepare()
	w.births.place(nil)
	if w.Sweep() {
		w.sweep()
	}
	w.died = w.Engine.CaptureChanges().Died
	err := w.Engine.Commit()
	w.Engine.Misuse(w.checkWorld())
	return err
}

func (w stages) sweep() {
	w.mailbox.sweep()
	w.outbox.sweep()
	w.notices.sweep(w.Calm)
	w.acquisitions.sweep()
	w.walls.sweep()
	w.owed.sweep(w.Calm, w.Engine.Host.Grace)
	clear(w.cursors.askedAt)
	if w.Holds(0) {
		w.janitor.run()
		w.Sessions.ForgetLeavers(w.Calm)
	}
}

// Output logs the tick, and makes the packets that leave once it is stored.
func (w stages) Output() {
	w.authority.EndDead(w.died)
	w.World.Copies.Committed(w.died)
	w.news.survey(w.Clock.Tick + w.Clock.Second)
	w.news.announce()
	w.rollCalls.answer()
	w.players.verify()
	w.settlements.answer()
	w.leavers.answer()
	w.Publish()
	w.mailbox.sendAcks()
	w.outbox.resend()
	w.Handover.resend()
	w.trials.advance()
	w.record(w.Handover.departures())
	w.checkpoints.write()
	w.mailbox.forward()
	w.Flush()
}
