package guest

import (
	"errors"
	"time"

	"github.com/sightline/sightline/ecs"
)

// updating is what a guest keeps from one update to the next.
type updating struct {
	// Ended is why the session is over, or nil.
	Ended          error
	OnDisconnected []func(cause error)
	// Check ends each update. It adds the game's own mistakes to the update's error.
	Check func(error) error

	redialer *redialer // nil unless Dial was called
	busy     bool
	// advancing is set during Advance, which moves the drawn moment once for all its updates.
	advancing bool
	unspent   float64 // the share of a tick that Advance has not yet used
}

// Update is one tick of the client. Once the session is over, it returns why.
func (g *Guest) Update() error { return g.run(g.update) }

// run is around all that calls the game.
func (g *Guest) run(stage func() error) error {
	switch {
	case g.Ended != nil:
		return g.Ended
	case g.busy:
		return errors.New("sightline: no system or callback may call Update")
	case g.Scene.World.IsLocked():
		return ecs.ErrQueryOpen
	case g.Scene.Epoch() != 0: // new entities could now be mistaken for the server's
		return errors.New("sightline: the client's world was Reset: make a client with a new world, and Resume the session")
	}
	g.busy = true
	defer func() { g.busy = false }()
	g.Scene.Faults.Guard(g.Scene.Deferred.Flush)
	err := stage()
	g.Scene.Deferred.Flush()
	g.Scene.Faults.ResumePanic()
	return errors.Join(g.Check(err), g.Ended)
}

func (g *Guest) update() error {
	if g.redialer != nil {
		g.redialer.beginUpdate()
	}
	wasConnected := g.Connected() || g.moved && g.conn != nil
	lost, err := g.exchange()
	if lost == nil && g.redialer != nil {
		lost = g.redialer.poll(g)
	}
	if lost != nil && (g.redialer == nil || !g.redialer.retry(g, lost)) {
		g.Ended = lost
	}
	if lost != nil {
		g.presenter.releaseAll()
	} else if !g.advancing && err == nil {
		g.presenter.present()
	}
	for i := 0; i < len(g.OnDisconnected) && lost != nil && wasConnected; i++ {
		g.OnDisconnected[i](lost)
	}
	return err
}

// maxCatchUp is the most time that one Advance makes up for.
const maxCatchUp = 250 * time.Millisecond

// Advance updates once for each tick that has passed, and moves the drawing on by the rest.
func (g *Guest) Advance(elapsed time.Duration, tickRate int) (err error) {
	g.unspent += min(max(elapsed, 0), maxCatchUp).Seconds() * float64(tickRate)
	due := int(g.unspent)
	g.unspent -= float64(due) // ticks that an error or a panic cuts off are not saved up
	defer func(was bool) { g.advancing = was }(g.advancing)
	g.advancing = true
	for err = g.Ended; due > 0 && err == nil; due-- {
		err = g.Update()
	}
	g.Drawer.SetFraction(g.unspent)
	if err != nil || !g.Drawer.Drawing() {
		return err
	}
	return g.run(func() error {
		g.presenter.present()
		return nil
	})
}
