// Package lobby admits players, lists the matches, and moves players in and out of them. Each match is a room.
package lobby

import (
	"context"
	"fmt"
	"log/slog"
	"math/rand/v2"
	"slices"
	"strings"
	"sync/atomic"
	"unicode"
	"unicode/utf8"

	"github.com/sightline/sightline"
	"github.com/sightline/sightline/examples/shooter/game"
	"github.com/sightline/sightline/examples/shooter/match"
	"github.com/sightline/sightline/rooms"
)

const (
	roomName   = "lobby"
	maxName    = 16
	maxMatches = 16
	seats      = 8
	goal       = 25
)

type lobby struct {
	hub      *rooms.Hub
	room     *rooms.Room
	teamSize int
	// list is the entity with the game.Lobby.
	list    sightline.Entity
	matches []*listed
	opened  int
}

// listed is what the lobby knows of a match. Rooms tick at the same time, so they share only the count.
type listed struct {
	room *rooms.Room
	// people goes up in the lobby, when it sends someone, and down in the match.
	people atomic.Int32
	begun  bool
}

// New returns a hub with a lobby. In its matches, bots fill each team to teamSize.
func New(teamSize int) (*rooms.Hub, error) {
	hub, err := rooms.New(rooms.Config{Admit: admit})
	if err != nil {
		return nil, err
	}
	server, err := sightline.NewServer(sightline.NewWorld(), game.Schema(), sightline.TickRate(game.TickRate))
	if err != nil {
		return nil, err
	}
	l := &lobby{hub: hub, teamSize: teamSize, list: server.Spawn(nil)}
	server.AddSystem(l.step)
	sightline.OnCommand(server, l.join)
	l.room, err = hub.Open(roomName, server)
	return hub, err
}

// admit takes the credential for a name. A real game would check a ticket from its accounts service here.
func admit(_ context.Context, credential []byte) (sightline.Login, error) {
	name := strings.TrimSpace(string(credential))
	if name == "" || utf8.RuneCountInString(name) > maxName || !utf8.ValidString(name) || strings.ContainsFunc(name, unicode.IsControl) {
		return sightline.Login{}, sightline.Refuse(fmt.Sprintf("a name has 1 to %d printable characters", maxName))
	}
	// Without Separate, anyone could take over a player by giving their name.
	return sightline.Login{Identity: name, Separate: true, Room: roomName}, nil
}

// join does nothing if the match has filled up or closed. The player's list is about to show that.
func (l *lobby) join(player sightline.PlayerID, command game.Join) {
	for _, m := range l.matches {
		if m.room.Name() == command.Match && m.people.Load() < seats && l.room.Move(player, m.room, nil) == nil {
			m.people.Add(1)
			m.begun = true
		}
	}
}

// step closes the matches that all have left, and keeps a new one open.
func (l *lobby) step(sim *sightline.Sim) {
	for _, m := range l.matches {
		if m.begun && m.people.Load() == 0 {
			m.room.Close("all have left")
		}
	}
	l.matches = slices.DeleteFunc(l.matches, func(m *listed) bool { return l.hub.Room(m.room.Name()) == nil })
	if len(l.matches) < maxMatches && !slices.ContainsFunc(l.matches, func(m *listed) bool { return !m.begun }) {
		if err := l.openMatch(); err != nil {
			slog.Error("opening a match", "error", err)
		}
	}
	var list game.Lobby
	for _, m := range l.matches {
		list.Matches = append(list.Matches, game.Listing{Name: m.room.Name(), People: m.people.Load(), Seats: seats})
	}
	if err := sightline.StoreOf[game.Lobby](sim).Set(l.list, list); err != nil { // an equal value sends nothing
		slog.Error("listing the matches", "error", err)
	}
}

func (l *lobby) openMatch() error {
	server, err := sightline.NewServer(sightline.NewWorld(), game.Schema(), match.Options()...)
	if err != nil {
		return err
	}
	if err := match.Host(server, match.Config{TeamSize: l.teamSize, Goal: goal, Seed: rand.Uint64()}); err != nil {
		return err
	}
	l.opened++
	m, name := &listed{}, fmt.Sprint("Match ", l.opened)
	server.OnLeave(func(player sightline.PlayerID) {
		if server.Identity(player) != "" { // a bot has none
			m.people.Add(-1)
		}
	})
	sightline.OnCommand(server, func(player sightline.PlayerID, _ game.Leave) {
		if err := m.room.Move(player, l.room, nil); err != nil {
			server.RemovePlayer(player, "the lobby has closed")
		}
	})
	m.room, err = l.hub.Open(name, server)
	if err == nil {
		l.matches = append(l.matches, m)
	}
	return err
}
