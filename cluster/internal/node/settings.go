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

// A setting's version has the tick in which it was made above so many bits.
const versionShift = 16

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

// learn takes a setting that no crash will undo.
func (s *Sessions) learn(set setting) {
	if set.Kind == goneSetting {
		why, _ := codec.Unmarshal[transport.Closed](set.Value, nil)
		s.depart(set.Player, why)
	} else if p := s.directory.Presume(set.Player); p != nil && set.Kind < goneSetting && set.beats(&p.lasting[set.Kind]) {
		p.lasting[set.Kind] = set
		if set.beats(&p.settings[set.Kind]) {
			s.apply(p, set.Kind, set)
		}
	}
}

// learnStored takes one from JetStream, which does not wait for the tick that a gateway has reached. So it waits here,
// or it would count before the hides that were made with it.
func (s *Sessions) learnStored(set setting) {
	if tick, next := set.Version>>versionShift, s.clock.Tick+1; s.gateway != 0 && next < tick && tick <= next+s.clock.Second+MaxSlack {
		s.early = append(s.early, set)
	} else {
		s.learn(set)
	}
}

func (s *Sessions) learnEarly() {
	waiting := s.early
	s.early = nil
	for _, set := range waiting {
		s.learnStored(set)
	}
}

func (s *Sessions) apply(p *Player, kind uint8, set setting) {
	s.change(p, func() {
		p.settings[kind] = set
		// What cannot be read, or was never said, is the zero value.
		p.Team, _ = codec.Unmarshal[ecs.TeamID](p.settings[teamSetting].Value, nil)
		p.Watch = parseWatch(p.settings[watchSetting].Value)
		p.Budget, _ = codec.Unmarshal[int](p.settings[budgetSetting].Value, nil)
		p.HasBudget = p.settings[budgetSetting].Version != 0
	})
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
	s.spread(p, setting{id, kind, max(p.settings[kind].Version+1, s.clock.Tick<<versionShift), value})
	return true
}

// Repeat takes a letter that a worker gave to Log. That may have died before it was sent or stored.
func (s *Sessions) Repeat(l *letter.Letter) error {
	return letter.Open(l, nil, func(set setting) {
		if p := s.directory.Presume(set.Player); p != nil && set.Kind < goneSetting {
			s.spread(p, set)
		}
	})
}

// spread has a setting count on this node at once, and on the others once its tick is stored.
func (s *Sessions) spread(p *Player, set setting) {
	if set.beats(&p.settings[set.Kind]) {
		s.apply(p, set.Kind, set)
	}
	s.announce(set)
	s.Log(letter.New(letter.Setting, 0, set, nil), func(stored bool) {
		switch {
		case s.directory.Players[p.ID] != p:
		case stored:
			s.keep(set)
		default:
			s.apply(p, set.Kind, p.lasting[set.Kind])
		}
	})
}

func (s *Sessions) keep(set setting) {
	s.learn(set)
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
