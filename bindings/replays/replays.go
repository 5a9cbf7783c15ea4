// Package replays lets a game's clients in other languages play the files of package replay. The main that calls
// bindings.Export imports it for that effect alone. It is left out otherwise, since it makes the client larger.
package replays

import (
	"github.com/sightline/sightline"
	"github.com/sightline/sightline/internal/bindings/flat"
	"github.com/sightline/sightline/replay"
)

func init() { flat.OpenReplay = open }

type playback struct {
	*replay.Playback
	file *replay.File
}

func open(data []byte, schema *sightline.Schema, options []sightline.ClientOption) (*sightline.Client, flat.Playback, error) {
	file, err := replay.OpenBytes(data)
	if err != nil {
		return nil, nil, err
	}
	p, err := file.Play(sightline.NewWorld(), schema, replay.World(), options...)
	if err != nil {
		return nil, nil, err
	}
	return p.Client, playback{p, file}, nil
}

func (p playback) Follow(player sightline.PlayerID) error {
	if player == 0 {
		return p.SetView(replay.World())
	}
	return p.SetView(replay.As(player))
}

func (p playback) Status() flat.ReplayStatus {
	status := flat.ReplayStatus{First: p.file.First(), Last: p.file.Last(), Tick: p.Tick()}
	for _, player := range p.file.Players() {
		status.Players = append(status.Players, uint32(player.ID))
	}
	return status
}
