package node

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/sightline/sightline/cluster/internal/letter"
	"github.com/sightline/sightline/ecs"
	"github.com/sightline/sightline/internal/codec"
	"github.com/sightline/sightline/systems/visibility"
	"github.com/sightline/sightline/transport"
)

// A setting is something that the game has said about a player, on any node. The highest version wins.
// It is stored, and also sent ahead of any state that follows it.
type setting struct {
	Player  ecs.PlayerID
	Kind    uint8
	Version uint64
	Value   []byte
}

const (
	teamSetting = iota
	watchSetting
	budgetSetting
	// goneSetting is only sent: deleting the session stores it.
	goneSetting
)

func settingKey(id ecs.PlayerID, kind uint8) string { return fmt.Sprint("fact.", id, ".", kind) }

func (s *setting) beats(other *setting) bool {
	return cmp.Or(cmp.Compare(s.Version, other.Version), bytes.Compare(s.Value, other.Value)) > 0
}

// TeamLetter tells another node of the player's team.
func (p *Player) TeamLetter() letter.Letter {
	return letter.New(letter.Setting, 0, p.settings[teamSetting], nil)
}

func (s *Sessions) announce(set setting) {
	l := letter.New(letter.Setting, 0, set, nil)
	s.network.TellWorkers(l)
	s.network.TellGateways(l)
}

func (s *Sessions) learn(set setting) {
	if set.Kind == goneSetting {
		why, _ := codec.Unmarshal[transport.Closed](set.Value, nil)
		s.depart(set.Player, why)
	} else if p := s.directory.Presume(set.Player); p != nil && set.Kind < goneSetting && set.beats(&p.settings[set.Kind]) {
		s.change(p, func() {
			p.settings[set.Kind] = set
			// What cannot be read, or was never said, is the zero value.
			p.Team, _ = codec.Unmarshal[ecs.TeamID](p.settings[teamSetting].Value, nil)
			p.Watch = parseWatch(p.settings[watchSetting].Value)
			p.Budget, _ = codec.Unmarshal[int](p.settings[budgetSetting].Value, nil)
			p.HasBudget = p.settings[budgetSetting].Version != 0
		})
	}
}

// parseWatch also reads one that was stored without its last field, Private.
func parseWatch(data []byte) visibility.Watch {
	watch, err := codec.Unmarshal[visibility.Watch](data, nil)
	if err != nil {
		watch, _ = codec.Unmarshal[visibility.Watch](append(slices.Clip(data), 0), nil)
	}
	return watch
}

// set reports whether there is such a player.
func (s *Sessions) set(id ecs.PlayerID, kind uint8, value []byte) bool {
	s.LookUp(id)
	p := s.directory.Players[id]
	if p == nil || bytes.Equal(p.settings[kind].Value, value) {
		return p != nil
	}
	set := setting{id, kind, max(p.settings[kind].Version+1, s.clock.Tick<<16), value}
	if s.Log != nil {
		s.Log(letter.New(letter.Setting, 0, set, nil))
	}
	s.spread(set)
	return true
}

// Repeat takes a letter that a worker gave to Log. That may have died before it was sent or stored.
func (s *Sessions) Repeat(l *letter.Letter) error {
	return letter.Open(l, nil, func(set setting) {
		if s.directory.Presume(set.Player) != nil {
			s.spread(set)
		}
	})
}

func (s *Sessions) spread(set setting) {
	s.learn(set)
	s.announce(set)
	s.store.Go(func(ctx context.Context) func() {
		_, _ = s.store.Edit(ctx, settingKey(set.Player, set.Kind), func(old []byte) ([]byte, bool) { // it fails only when the node stops
			stored, err := codec.Unmarshal[setting](old, nil)
			return codec.Marshal(nil, &set, nil), err != nil || set.beats(&stored)
		})
		return nil
	})
}

// SetTeam is the game's call.
func (s *Sessions) SetTeam(id ecs.PlayerID, team ecs.TeamID) bool {
	return s.set(id, teamSetting, codec.Marshal(nil, &team, nil))
}

// SetBudget is the game's call.
func (s *Sessions) SetBudget(id ecs.PlayerID, bytesPerSecond int) bool {
	return s.set(id, budgetSetting, codec.Marshal(nil, &bytesPerSecond, nil))
}

// Spectate is the game's call.
func (s *Sessions) Spectate(id ecs.PlayerID, watch visibility.Watch) {
	s.set(id, watchSetting, codec.Marshal(nil, &watch, nil))
}
