package replay

import (
	"bytes"
	"errors"
	"fmt"
	"math"
	"sync/atomic"
	"time"

	"github.com/sightline/sightline"
	"github.com/sightline/sightline/internal/compat"
	"github.com/sightline/sightline/internal/engine"
	"github.com/sightline/sightline/internal/playback"
	"github.com/sightline/sightline/internal/recording"
)

// History has the last part of a match in memory.
type History struct {
	tap  *tap
	span time.Duration
	ring recording.Ring
	// newest is the last tick that was recorded, and stored the last in the ring. A broadcast reads them, and ended,
	// from its own goroutine.
	newest, stored atomic.Uint64
	ended          atomic.Bool
}

// Keep records a server into memory, and drops what is older than span. Call it on the goroutine that ticks.
func Keep(server *sightline.Server, span time.Duration) (*History, error) {
	if span <= 0 {
		return nil, fmt.Errorf("replay: the span to keep is %v, but must be above 0", span)
	}
	h := &History{span: span}
	t, err := newTap(server, func(b recording.Block) error {
		h.ring.Add(b)
		if b.Kind != recording.PlayersBlock { // which comes before its ticks
			h.stored.Store(b.Tick)
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	const slack = 2 * time.Second // one for a key frame to end, and one for a broadcast that ticks a little late
	h.tap = t
	h.ring.Span = h.ticks(span) + h.ticks(slack)
	t.start(func(error) { h.newest.Store(t.engine.Snap.Tick) })
	return h, nil
}

func (h *History) ticks(d time.Duration) uint64 {
	return uint64(math.Ceil(d.Seconds() * float64(h.tap.header.TickRate)))
}

// Stop ends the recording, for a match that is over. A broadcast then plays on to its end. Call it on the goroutine
// that ticks, or once the ticks have ended.
func (h *History) Stop() {
	if h.tap.encoder != nil {
		_ = h.tap.encoder.Flush() // it fails only for a block that is too large, which is then left out
		h.tap.encoder = nil
	}
	h.ended.Store(true)
}

// Clip is the last seconds as one player knew them, up to the last tick that was committed. It also shows the revealed
// entities, which may have died since: each with its pieces and all that it hangs from, and with no private component.
//
// Call it on the goroutine that ticks. It returns at once, and [Clip.Bytes] does the work.
func (h *History) Clip(player sightline.PlayerID, last time.Duration, revealed ...sightline.Entity) (*Clip, error) {
	newest := h.newest.Load()
	switch {
	case last <= 0 || last > h.span:
		return nil, fmt.Errorf("replay: a clip of %v must be above 0, and no longer than the %v that are kept", last, h.span)
	case newest == 0:
		return nil, errors.New("replay: no tick has been recorded yet")
	case h.tap.engine.Snap.Roster.Find(player) == nil:
		return nil, fmt.Errorf("replay: player %d was not in the game at the last tick", player)
	}
	if h.tap.encoder != nil {
		if err := h.tap.encoder.Flush(); err != nil {
			return nil, fmt.Errorf("replay: %w", err)
		}
	}
	view := playback.View{Player: player}
	for _, e := range revealed {
		view.Revealed = append(view.Revealed, recording.NameOf(e))
	}
	return &Clip{playback.Excerpt{
		Tape: h.ring.Clone(), Header: h.tap.header, View: view, Identity: h.tap.engine.Host.Identity(player),
		From: newest - min(newest, h.ticks(last)), To: newest,
	}}, nil
}

// Clip is a part of a [History].
type Clip struct{ excerpt playback.Excerpt }

// Bytes makes a file that holds nothing else, and so is safe to send to the player. Any goroutine may call it.
func (c *Clip) Bytes() ([]byte, error) {
	var file bytes.Buffer
	excerpt := c.excerpt
	outline, err := compat.Outline(excerpt.Header.Schema)
	if err == nil {
		excerpt.Schema = outline
		err = excerpt.Export(&file)
	}
	if err != nil {
		return nil, fmt.Errorf("replay: %w", err)
	}
	return file.Bytes(), nil
}

// Delayed is the option that makes a second server a broadcast. It simulates nothing: all of its players are shown one
// view of the match, as that was at least delay ago. It needs a world of its own, and the match's schema and tick rate.
// It may tick on another goroutine. delay must be above 0, and no longer than the span that is kept. It is rounded up to
// whole ticks.
//
// A delay protects only the secrets that have expired by then.
func (h *History) Delayed(delay time.Duration, view View) sightline.ServerOption {
	return delayed{Composer: func(e *engine.Engine) (engine.Driver, error) {
		switch header := h.tap.header; {
		case delay <= 0 || delay > h.span:
			return engine.Driver{}, fmt.Errorf("replay: the delay is %v, but must be above 0, and no longer than the %v that are kept", delay, h.span)
		case view.player == 0:
			return engine.Driver{}, errNoView
		case e.Host.TickRate != header.TickRate || !bytes.Equal(compat.Describe(e.Snap.Schema), header.Schema):
			return engine.Driver{}, errors.New("replay: a broadcast needs the schema and the TickRate of its match")
		}
		if delay < time.Second {
			h.tap.prompt.Store(true)
		}
		broadcast := &playback.Broadcast{Tape: &h.ring, View: playback.View{Player: view.player}, Limit: h.limit(h.ticks(delay))}
		return broadcast.Compose(e)
	}}
}

// limit returns what says, once in each tick of a broadcast, how far that may go. After the match, its own ticks keep the time.
func (h *History) limit(delay uint64) func() uint64 {
	var sinceEnd uint64
	return func() uint64 {
		ended := h.ended.Load()
		if ended {
			sinceEnd++
		}
		now := h.newest.Load() + sinceEnd
		limit := now - min(now, delay)
		if !ended && limit > h.stored.Load() {
			return 0 // a broadcast that began with an older tick would never catch up
		}
		return limit
	}
}

// delayed is taken by sightline.NewServer for its Composer.
type delayed struct {
	sightline.ServerOption
	engine.Composer
}
