package guest

import (
	"fmt"
	"math"

	"github.com/sightline/sightline/internal/client/draw"
	"github.com/sightline/sightline/internal/client/inbox"
	"github.com/sightline/sightline/internal/client/mirror"
	"github.com/sightline/sightline/internal/dense"
	"github.com/sightline/sightline/internal/scenes"
)

// presenter tells a game that draws of each frame once the drawn moment has reached it.
type presenter struct {
	scene  *scenes.Scene
	mirror *mirror.Mirror
	drawer *draw.Drawer
	inbox  *inbox.Inbox
	held   dense.Queue[uint64] // the frames' ticks
}

func (p *presenter) present() {
	if p.drawer.Drawing() {
		p.release(p.drawer.Present())
	}
}

// releaseAll is for the end of a connection, after which no moment will come to what is held back.
func (p *presenter) releaseAll() {
	if p.drawer.Drawing() {
		p.drawer.CatchUp()
		p.release(math.MaxUint64)
	}
}

func (p *presenter) release(upTo uint64) {
	for p.held.Len() > 0 && *p.held.At(0) <= upTo {
		tick := p.held.Pop()
		p.mirror.Announcer.Release(tick)
		if err := p.inbox.Release(tick); err != nil {
			p.scene.Faults.Report(fmt.Errorf("an event of tick %d: %w", tick, err))
		}
		p.mirror.ReleaseRemovals(tick)
	}
}
