package replay

import (
	"fmt"

	"github.com/sightline/sightline/internal/client/film"
	"github.com/sightline/sightline/internal/playback"
	"github.com/sightline/sightline/transport"
)

// Film is [Clip.Bytes] for a client that only has to play the clip once through, as in a kill-cam. A film is the frames
// themselves, so any client of the bindings can play it. It is for sending, not for keeping: another protocol refuses it.
func (c *Clip) Film() ([]byte, error) {
	data, err := c.Bytes()
	if err != nil {
		return nil, err
	}
	f, err := OpenBytes(data)
	if err != nil {
		return nil, err
	}
	view, _, err := f.resolve(World())
	if err != nil {
		return nil, err
	}
	projector := playback.NewProjector(f.file, f.outline)
	if err := projector.Seek(view, f.First()); err != nil {
		return nil, fmt.Errorf("replay: %w", err)
	}
	return film.Make(projector)
}

// OpenFilm returns a connection for [sightline.NewClient] that plays what [Clip.Film] made. At the end the world stays as it is.
func OpenFilm(data []byte) (transport.Conn, error) {
	player, err := film.Open(data)
	if err != nil {
		return nil, fmt.Errorf("replay: %w", err)
	}
	return player, nil
}
