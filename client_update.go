package sightline

import (
	"errors"
	"time"

	"github.com/sightline/sightline/ecs"
)

// Update applies the frames that have come, calls the callbacks, predicts one tick, and replies. Call it once per tick
// of the server, or use [Client.Advance].
//
// Once the connection has ended for good it returns why, as a *[transport.Closed] if either side gave a reason. The
// world then stays as it was.
func (c *Client) Update() error {
	switch {
	case c.ended != nil:
		return c.ended
	case c.updating:
		return errors.New("sightline: no system or callback may call Update")
	case c.World.IsLocked():
		return ecs.ErrQueryOpen
	case c.scene.Epoch() != 0: // new entities could now be mistaken for the server's
		return errors.New("sightline: the client's world was Reset: make a client with a new world, and Resume the session")
	}
	c.updating = true
	defer func() { c.updating = false }()
	c.scene.Flush()
	wasConnected := c.Connected()
	lost, err := c.guest.Update()
	if lost == nil && c.redialer != nil {
		lost = c.redialer.Poll(c.guest)
	}
	if lost != nil && (c.redialer == nil || !c.redialer.Retry(c.guest, lost)) {
		c.ended = lost
	}
	for i := 0; i < len(c.disconnected) && lost != nil && wasConnected; i++ {
		c.disconnected[i](lost)
	}
	c.scene.Flush()
	return errors.Join(c.takeErrors(err), c.ended)
}

// maxCatchUp is the most time that one Advance makes up for.
const maxCatchUp = 250 * time.Millisecond

// Advance is for a loop that runs at the display's rate. It calls Update once for each tick that has passed, and moves
// [Client.DrawAt] on by the rest.
func (c *Client) Advance(elapsed time.Duration) (err error) {
	c.unspent += min(max(elapsed, 0), maxCatchUp).Seconds() * float64(c.TickRate())
	for err = c.ended; c.unspent >= 1 && err == nil; c.unspent-- {
		c.guest.Predictor.Interpolator.SetFraction(0)
		err = c.Update()
	}
	c.guest.Predictor.Interpolator.SetFraction(min(c.unspent, 1))
	return err
}
