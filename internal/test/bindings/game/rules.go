package game

import (
	"context"
	"errors"
	"reflect"
	"time"

	"github.com/sightline/sightline"
)

func walk(sim *sightline.Sim) {
	for in := range sightline.Inputs[Walk](sim) {
		at := sightline.Get[sightline.Position](sim, in.Entity)
		if at == nil {
			continue
		}
		if in.Value.Crash && !sim.IsServer() && !sim.Resimulating() {
			at = nil
		}
		at.X += float64(in.Value.Step)
	}
}

// SetUpClient predicts walking, and gives the player's pawn a sight to outline.
func SetUpClient(c *sightline.Client) error {
	c.AddSystem(walk)
	c.OnSpawned(func(e sightline.Entity) {
		if sightline.Get[Plain](c, e) != nil {
			sightline.Set(c, e, sightline.Sight{Radius: 5})
		}
	})
	return nil
}

// NewServer gives each player a pawn with the sample, which only they receive.
func NewServer(report func(error)) (*sightline.Server, error) {
	admit := func(_ context.Context, credential []byte) (sightline.Login, error) {
		if string(credential) != "sésame" {
			return sightline.Login{}, sightline.Refuse("wrong word")
		}
		return sightline.Login{Separate: true}, nil
	}
	s, err := sightline.NewServer(sightline.NewWorld(), Schema(),
		sightline.Admit(admit), sightline.DefaultScope(sightline.ScopeListed), sightline.OnFault(report), sightline.TickRate(60),
		sightline.Timeout(time.Minute)) // a busy machine may hold a client up
	if err != nil {
		return nil, err
	}
	s.AddSystem(walk)
	s.OnJoin(func(player sightline.PlayerID, _ string) {
		s.SetTeam(player, 3)
		s.Spawn(func(e sightline.Entity) {
			sightline.Set(s, e, sightline.Owner{Player: player})
			sightline.Set(s, e, sightline.Position{Y: 2})
			sightline.Set(s, e, sample(e).Plain)
			sightline.Set(s, e, Marker{})
			s.SetPawn(player, e)
			report(sightline.StoreOf[Rich](s).Set(e, sample(e).Rich))
		})
	})
	sightline.OnCommand(s, func(from sightline.PlayerID, echo Echo) {
		report(sightline.Emit(s, Echoed{echo, reflect.DeepEqual(echo, sample(s.Pawn(from)))}, sightline.ToPlayers(from)))
	})
	sightline.OnCommand(s, func(from sightline.PlayerID, order Order) { report(obey(s, from, order)) })
	return s, nil
}

// Crowd is more entities than a runtime's first buffer holds.
const Crowd = 1200

func obey(s *sightline.Server, from sightline.PlayerID, order Order) (err error) {
	pawn := s.Pawn(from)
	switch order.What {
	case "change":
		sightline.Get[Plain](s, pawn).Mood++
		sightline.Remove[Marker](s, pawn)
	case "spawn":
		_, err = s.SpawnPredicted(from, order.Key, rocket, func(e sightline.Entity) {
			sightline.Set(s, e, sightline.Owner{Player: from})
			sightline.Set(s, e, Vec{3, 4})
		})
	case "reject":
		err = s.RejectSpawn(from, order.Key)
	case "crowd":
		for i := range Crowd {
			s.ShowTo(from, s.Spawn(func(e sightline.Entity) { sightline.Set(s, e, Map{uint8(i % 2)}) }))
		}
	case "despawn":
		s.Despawn(pawn)
	case "kick":
		s.RemovePlayer(from, "adiós")
	default:
		err = errors.New("there is no order " + order.What)
	}
	return err
}
