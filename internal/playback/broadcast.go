package playback

import (
	"errors"
	"io"

	"github.com/sightline/sightline/internal/engine"
	"github.com/sightline/sightline/internal/recording"
	"github.com/sightline/sightline/systems/audience"
)

// Broadcast is the driver of a server whose commits come from a tape that is still being recorded.
type Broadcast struct {
	Tape recording.Tape
	View View
	// Limit returns the newest tick that may be shown, or 0.
	Limit func() uint64

	engine.Stages
	engine *engine.Engine
	stage  *stage
	reel   *reel
	// sought is set while the reel's tick has not been shown.
	started, sought bool
}

// Compose is the engine.Composer. All of the server's players share the stage's viewer.
func (b *Broadcast) Compose(e *engine.Engine) (engine.Driver, error) {
	driver, err := engine.Single(e)
	b.Stages, b.engine = driver.Stages, e
	driver.Stages, driver.Drain = b, nil
	e.Snap.Roster.SkipIDs(Spectator) // or a client would take a recorded player's entities for its own
	audiences := audience.Granting(e.Snap)
	e.Host.Replication.Audiences = audiences
	b.stage = stageOn(recording.Source{Snap: e.Snap, Viewers: e.Viewers, Audiences: audiences, Events: e.Events}, e.Scene.World)
	b.reel = newReel(recording.NewCursor(b.Tape, e.Snap.Schema, b.View.Player), b.View)
	return driver, err
}

// Commit shows at most one more tick, so that each loss has its true reason.
func (b *Broadcast) Commit() error {
	sc, err := b.next()
	b.stage.show(b.engine.Tick, sc)
	return err
}

func (b *Broadcast) next() (*scene, error) {
	if b.sought {
		b.sought = false
		return b.reel.now(), nil
	}
	limit, err := b.Limit(), recording.ErrDropped
	if b.started {
		err = b.reel.Step(limit)
	}
	switch {
	case err == nil:
		return b.reel.now(), nil
	case errors.Is(err, io.EOF):
		sc := b.reel.now()
		sc.events = nil // they have been heard
		return sc, nil
	case errors.Is(err, recording.ErrDropped):
		return b.catchUp(limit)
	}
	b.started = false
	return &scene{}, err
}

// catchUp is for the first tick, and for a server that has fallen so far behind that the tape has moved on.
func (b *Broadcast) catchUp(limit uint64) (*scene, error) {
	b.started = false
	if key, err := b.Tape.Key(limit); err != nil || key.Tick > limit {
		return &scene{}, nil // nothing is old enough yet
	}
	if err := b.reel.Seek(limit); errors.Is(err, recording.ErrDropped) || errors.Is(err, recording.ErrNoKey) {
		return &scene{}, nil // the tape moved on meanwhile, so the next tick seeks again
	} else if err != nil || b.reel.Tick > limit {
		return &scene{}, err
	}
	b.started = true
	if memories := b.reel.memories(); memories != nil {
		b.sought = true
		return memories, nil
	}
	return b.reel.now(), nil
}
