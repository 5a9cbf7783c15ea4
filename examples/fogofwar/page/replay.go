package page

import (
	"errors"

	"github.com/sightline/sightline"
	"github.com/sightline/sightline/examples/fogofwar/game"
	"github.com/sightline/sightline/replay"
)

// fastSpeed is how many times as fast a replay plays or rewinds while a key is held.
const fastSpeed = 8

// A remote controls a tab's replay with the game's own keys.
type remote struct {
	*replay.Playback
	file   *replay.File
	player int // the place among the file's of the one who is followed
	paused bool
}

func newReplayTab(file *replay.File) (*tab, error) {
	first := file.Players()[0]
	playback, err := file.Play(sightline.NewWorld(), game.Schema(), replay.As(first.ID))
	if err != nil {
		return nil, err
	}
	t := tabOf(playback.Client)
	t.remote = &remote{Playback: playback, file: file}
	return t, playback.Seek(first.Joined)
}

func (r *remote) step(w wish) (err error) {
	players, speed := r.file.Players(), 1.0
	r.paused = r.paused != w.Bomb
	if w.Use {
		r.player = (r.player + 1) % len(players)
		err = r.SetView(replay.As(players[r.player].ID))
	}
	switch joined := players[r.player].Joined; {
	case w.X < 0 || r.Tick() < joined:
		err = errors.Join(err, r.Seek(max(r.Tick(), joined+fastSpeed)-fastSpeed))
	case w.X > 0:
		speed = fastSpeed
	case r.paused:
		speed = 0
	}
	return errors.Join(err, r.SetSpeed(speed), r.Update())
}

// recordedHeroOf is game.HeroOf for a replay, in which no hero is simulated.
func recordedHeroOf(sim *sightline.Sim, player sightline.PlayerID) sightline.Entity {
	for e := range sightline.All[game.Hero](sim) {
		if sim.Owner(e) == player {
			return e
		}
	}
	return sightline.Entity{}
}
