package worker

import (
	"errors"
	"time"

	"github.com/sightline/sightline/ecs"
	"github.com/sightline/sightline/internal/engine"
)

// Listen takes in what has come.
func (w *Worker) Listen() {
	defer w.Timed(time.Now())
	w.Receive()
}

// Advance runs a tick on what has come so far, unless another worker may have one of this one's regions.
func (w *Worker) Advance() error {
	defer w.Timed(time.Now())
	w.Claims.Update()
	w.Clock.Tick++
	if !w.Claims.secure() {
		w.Mailer.Stall()
		return w.Claims.failure
	}
	return errors.Join(w.Server.Tick(), w.Claims.failure)
}

// Exchange is a step between ticks.
func (w *Worker) Exchange() {
	defer w.Timed(time.Now())
	w.Receive()
	w.Claims.Update()
	if w.Claims.secure() {
		w.Publish()
		w.Flush()
	}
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
	w.players.removeLeavers()
	w.mailbox.read(w.handlers.read)
	w.handlers.feedInputs()
	w.news.survey(0)
	w.Engine.Host.Feeder.Relay()
}

// populate is part of a tick, so that no entity is sent before it has been read.
func (w stages) populate() {
	for _, r := range w.Regions.Held {
		if r.unpopulated {
			w.births.place(nil)
			w.config.Populate(w.Server.Sim, int(r.Number))
			w.Engine.Scene.Flush()
			w.births.place(r)
		}
		r.unpopulated = false
	}
}

func (w stages) Simulate(systems func() error) error {
	if len(w.Regions.Held) == 0 {
		return nil
	}
	return systems()
}

// Commit leaves the tick's events for the gateways to address. The capture fills the entities' records too.
func (w stages) Commit() error {
	w.events.collect(w.Engine)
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
	w.acquisitions.sweep()
	w.walls.sweep()
	if w.Holds(0) {
		w.janitor.run()
	}
}

// Output is all that a tick tells other nodes and stores. Letters wait in the links until Flush.
func (w stages) Output() {
	w.authority.EndDead(w.died)
	w.World.Copies.Committed(w.died)
	if !w.Claims.secure() {
		return
	}
	w.news.survey(w.Clock.Tick + w.Clock.Second)
	w.news.announce()
	w.rollCalls.answer()
	w.Publish()
	w.Store.Drain()
	w.journals.write()
	w.mailbox.forward()
	w.Flush()
}
