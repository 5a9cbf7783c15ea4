package match

import (
	"log/slog"
	"time"

	"github.com/sightline/sightline"
	"github.com/sightline/sightline/examples/shooter/game"
)

const (
	killCamLength = 3 * time.Second
	killCamTail   = game.TickRate / 3 // it runs on for so many ticks after the death
)

// A killCam shows a dead player their last seconds: what they knew then, and also their killer.
type killCam struct {
	due    uint64
	killer sightline.Entity
	// holder is the entity on which the film is sent.
	holder sightline.Entity
}

func (m *match) planKillCam(victim *seat, killer sightline.Entity) {
	if !victim.Bot && !killer.IsZero() { // a rocket can outlive whoever fired it
		victim.killCam = killCam{due: m.server.Now() + killCamTail, killer: killer}
	}
}

func (m *match) stepKillCam(s *seat) {
	switch m.server.Now() {
	case s.bornAt:
		m.server.Despawn(s.killCam.holder)
		s.killCam = killCam{}
	case s.killCam.due:
		m.sendKillCam(s)
	}
}

func (m *match) sendKillCam(s *seat) {
	// A clip has all that the player held. One that began before this life would have the last film in it.
	life := time.Duration(m.server.Now()-s.bornAt-2) * time.Second / game.TickRate
	clip, err := m.history.Clip(s.Player, min(killCamLength, life), s.killCam.killer)
	must(err)
	holder := m.server.Spawn(nil)
	sightline.Set(m.server, holder, sightline.ScopeListed)
	sightline.Set(m.server, holder, sightline.Owner{Player: s.Player})
	s.killCam.holder = holder
	go func() { // the match does not wait for the film
		film, err := clip.Film()
		m.server.Do(func() {
			if err == nil && m.server.Alive(holder) {
				err = sightline.StoreOf[game.KillCam](m.server).Set(holder, game.KillCam{Film: film})
			}
			if err != nil {
				slog.Error("making a kill-cam", "error", err)
			}
		})
	}()
}
