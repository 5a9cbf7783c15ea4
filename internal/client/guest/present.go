package guest

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/sightline/sightline/internal/blend"
	"github.com/sightline/sightline/internal/dense"
	"github.com/sightline/sightline/internal/frame"
)

// presenting tells a game that draws of each frame once the drawn moment has reached it.
type presenting struct {
	FadeTime time.Duration

	drawing    frame.Drawing
	heldFrames dense.Queue[uint64]
	// advancing is set during Advance, which moves the moment once for all its updates.
	advancing bool
}

// SetTeleportSpeed takes 0 for the default. The server is told of any other.
func (g *Guest) SetTeleportSpeed(speed float32) {
	g.drawing.TeleportSpeed, g.Drawer.TeleportSpeed = speed, cmp.Or(float64(speed), blend.DefaultTeleportSpeed)
}

// noteFrame keeps each gap for long enough that some reply will bring it to the server.
func (g *Guest) noteFrame(last, tick uint64) {
	const toldFor = 24 // ticks
	gaps := slices.DeleteFunc(g.drawing.Gaps, func(gap frame.Gap) bool { return tick-gap.Before > toldFor })
	if last+1 != tick {
		gaps = append(slices.Delete(gaps, 0, max(0, len(gaps)+1-frame.MaxGaps)), frame.Gap{After: last, Before: tick})
	}
	g.drawing.Gaps = gaps
}

func (g *Guest) present() {
	if g.Drawer.Drawing() {
		g.release(g.Drawer.Present())
	}
}

// releaseAll is for the end of a connection, after which no moment will come to what is held back.
func (g *Guest) releaseAll() {
	if g.Drawer.Drawing() {
		g.Drawer.CatchUp()
		g.release(math.MaxUint64)
	}
}

func (g *Guest) release(upTo uint64) {
	for g.heldFrames.Len() > 0 && *g.heldFrames.At(0) <= upTo {
		tick := g.heldFrames.Pop()
		g.Mirror.Announcer.Release(tick)
		if err := g.Inbox.Release(tick); err != nil {
			g.Scene.Faults.Report(fmt.Errorf("an event of tick %d: %w", tick, err))
		}
		g.Mirror.ReleaseRemovals(tick)
	}
}
