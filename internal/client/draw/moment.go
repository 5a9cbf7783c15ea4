package draw

import (
	"math"

	"github.com/sightline/sightline/internal/client/peak"
	"github.com/sightline/sightline/internal/frame"
)

const (
	// maxDelay is how many ticks behind the newest frame late frames may put the moment.
	maxDelay = 30
	// slew is how much faster or slower than real time the moment runs while its delay adapts.
	slew = 0.1
	// farBehind is how many ticks late the moment may be before it skips.
	farBehind = 8
	// glideWindow is how many updates the longest glide is remembered for, at least.
	glideWindow = 64
)

// View says what a player is shown of others: the updates up to Frame, interpolated at Tick.
type View struct {
	Tick  float64
	Frame uint64
}

// moment keeps drawing just far enough in the past that the updates on both sides have come.
type moment struct {
	// view stands still during an update, so that an input is made with what is on the screen.
	view View
	// shown is the view that the game last read.
	shown View

	// steps counts the updates so far, and updates those as of the last Present.
	steps, updates uint64
	lateness       peak.Peak
	// glides has the longest in this window and in the last, and glidedAt the last frame with one past a tick.
	glides   [2]uint8
	glidedAt uint64
	aim      float64 // the moment as of the last update
	// fraction is the share of a tick that has passed since then, if the game says so.
	fraction    float64
	hasFraction bool
}

// now is the display's time, in ticks.
func (m *moment) now() float64 { return float64(m.updates) + m.fraction }

// Step follows the frames of each update. It aims at the tick that had come even in the worst recent update, less the
// longest wait for an entity's next update.
func (m *moment) Step(newest uint64) {
	if newest == 0 {
		return
	}
	m.steps++
	m.lateness.Add(int64(m.steps-newest), m.steps)
	if m.steps%glideWindow == 0 {
		m.glides = [2]uint8{0, m.glides[0]}
	}
	glide := float64(max(1, m.glides[0], m.glides[1]))
	wanted := max(float64(int64(m.steps)-m.lateness.Value()), float64(newest)-maxDelay+1) - glide
	if off := wanted - (m.aim + 1); off > farBehind || m.aim == 0 {
		m.aim = wanted
	} else {
		m.aim += 1 + min(max(off, -slew), slew)
	}
	m.aim = min(m.aim, float64(newest))
}

// SetFraction says what share of a tick has passed since the last update.
func (m *moment) SetFraction(share float64) { m.fraction, m.hasFraction = share, true }

// Present moves the view on, and returns the last tick that it has reached.
func (d *Drawer) Present() uint64 {
	newest := d.mirror.Tick()
	tick := math.Floor((d.aim+d.fraction)*frame.ViewSteps) / frame.ViewSteps // all that an input can tell
	d.view, d.updates = View{min(max(tick, d.view.Tick), float64(newest)), newest}, d.steps
	for _, k := range d.kept {
		k.endFades(d.now())
	}
	return uint64(d.view.Tick)
}

// CatchUp moves the view to the newest frame.
func (d *Drawer) CatchUp() { d.view = View{float64(d.mirror.Tick()), d.mirror.Tick()} }

// Tick returns the moment that is drawn.
func (d *Drawer) Tick() float64 {
	d.look()
	return d.view.Tick
}

// Delay is how many ticks the moment is behind the newest frame.
func (d *Drawer) Delay() float64 {
	if !d.Drawing() {
		return 0
	}
	return float64(d.view.Frame) - d.view.Tick
}

// OnScreen returns what the player is looking at: the newest frame, unless the game draws.
func (d *Drawer) OnScreen() View {
	view, newest := d.shown, d.mirror.Tick()
	switch {
	case !d.Drawing():
		return View{float64(newest), newest}
	case d.view.Tick-view.Tick > farBehind: // the game has stopped asking
		view = d.view
	}
	if d.glidedAt <= view.Frame { // later frames change nothing in the view, and the newest costs no bytes to name
		view.Frame = newest
	}
	return view
}
