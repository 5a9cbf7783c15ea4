package playback

import (
	"errors"
	"io"

	"github.com/sightline/sightline/ecs"
	"github.com/sightline/sightline/internal/recording"
	"github.com/sightline/sightline/internal/schema"
)

// Excerpt is one view of some ticks of a tape.
type Excerpt struct {
	Tape     recording.Tape
	Header   recording.Header
	Schema   *schema.Schema
	View     View
	Identity string
	From, To uint64
}

// Export records the stage, and so writes a recording that holds nothing else.
func (x Excerpt) Export(w io.Writer) error {
	reel := newReel(recording.NewCursor(x.Tape, x.Schema, x.View.Player), x.View)
	reel.scene.mayRemember = x.View.Player != Spectator
	if err := reel.Seek(x.From); err != nil {
		return err
	}
	x.Header.Only = x.View.Player
	if err := x.Header.Block().Write(w); err != nil {
		return err
	}
	st := newStage(x.Schema, x.View.Player)
	st.Identity = func(ecs.PlayerID) string { return x.Identity }
	encoder := recording.NewEncoder(st.Source, x.Header.TickRate, func(b recording.Block) error { return b.Write(w) })
	if memories := reel.memories(); memories != nil {
		st.show(memories.tick, memories)
		encoder.Prime()
	}
	for {
		st.show(reel.Tick, reel.now())
		if err := encoder.Commit(); err != nil {
			return err
		}
		if err := reel.Step(x.To); errors.Is(err, io.EOF) {
			return encoder.End()
		} else if err != nil {
			return err
		}
	}
}
