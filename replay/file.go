package replay

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/sightline/sightline"
	"github.com/sightline/sightline/internal/compat"
	"github.com/sightline/sightline/internal/playback"
	"github.com/sightline/sightline/internal/recording"
	"github.com/sightline/sightline/internal/schema"
)

// View is whose eyes a replay is seen through. The zero value is an error, not the whole world.
type View struct{ player sightline.PlayerID }

var errNoView = errors.New("replay: the view must come from World, or from As with a player who is not 0")

// World is all that a file has: every entity, with each component that is ever sent. It has all events but those to
// single players. In an export it is the view that was exported.
func World() View { return View{playback.Spectator} }

// As is exactly what a player was allowed to know, whether or not their client was connected.
func As(player sightline.PlayerID) View { return View{player} }

// Player was in the game at some tick of a [File].
type Player struct {
	ID       sightline.PlayerID
	Identity string
	// Joined is the first such tick.
	Joined uint64
}

// File is a recording. Any number of goroutines may play or export it at once.
type File struct {
	file    *recording.File
	outline *schema.Schema
}

// Open reads a recording's table of contents. from must stay open while the file is in use.
// A file that was cut short, or is still being written, has the ticks up to the cut.
func Open(from io.ReaderAt, size int64) (*File, error) {
	if from == nil {
		return nil, errors.New("replay: the reader is nil")
	}
	file, err := recording.Open(from, size)
	if err != nil {
		return nil, fmt.Errorf("replay: opening a file: %w", err)
	}
	outline, err := compat.Outline(file.Schema)
	if err == nil && len(outline.Position.Plan.Fields) < 2 {
		err = errors.New("its position has no axes")
	}
	if err != nil {
		return nil, fmt.Errorf("replay: opening a file: %w", err)
	}
	return &File{file, outline}, nil
}

// OpenBytes is Open for a recording in memory, which must not change afterwards.
func OpenBytes(data []byte) (*File, error) { return Open(bytes.NewReader(data), int64(len(data))) }

// First is the server's tick at which the file starts.
func (f *File) First() uint64 { return f.file.First }

// Last is the one at which it ends.
func (f *File) Last() uint64 { return f.file.Last }

// TickRate is the server's.
func (f *File) TickRate() int { return f.file.TickRate }

// Complete is false if the recording did not end with [Recorder.Stop], or the file has lost its end.
func (f *File) Complete() bool { return f.file.Complete }

// Players lists those whose views it has, in the order of their joining.
func (f *File) Players() (players []Player) {
	for _, p := range f.file.Players {
		if p.ID != playback.Spectator {
			players = append(players, Player(p))
		}
	}
	return players
}

// resolve returns how to show a view, and whose it is.
func (f *File) resolve(view View) (playback.View, recording.Player, error) {
	only := f.file.Only
	if view == World() && only != 0 {
		view = As(only)
	}
	shown := playback.View{Player: view.player, Granted: only != 0}
	at := slices.IndexFunc(f.file.Players, func(p recording.Player) bool { return p.ID == view.player })
	switch {
	case view.player == 0:
		return shown, recording.Player{}, errNoView
	case at >= 0:
		return shown, f.file.Players[at], nil
	case view == World():
		return shown, recording.Player{}, nil
	}
	return shown, recording.Player{}, fmt.Errorf("replay: the file has no view of player %d", view.player)
}

// Export writes a view as a file that holds nothing else. That of a player is safe to hand to them.
func (f *File) Export(w io.Writer, view View) error {
	return f.ExportTicks(w, view, f.First(), f.Last())
}

// ExportTicks is Export for the ticks from first to last. It starts no sooner than the player joined.
func (f *File) ExportTicks(w io.Writer, view View, first, last uint64) error {
	shown, player, err := f.resolve(view)
	first = max(first, player.Joined, f.First())
	switch {
	case err != nil:
		return err
	case w == nil:
		return errors.New("replay: the writer is nil")
	case first > min(last, f.Last()):
		return fmt.Errorf("replay: the view has no tick from %d to %d", first, last)
	}
	excerpt := playback.Excerpt{Tape: f.file, Header: f.file.Header, Schema: f.outline, View: shown, Identity: player.Identity, From: first, To: last}
	if err := excerpt.Export(w); err != nil {
		return fmt.Errorf("replay: exporting: %w", err)
	}
	return nil
}
