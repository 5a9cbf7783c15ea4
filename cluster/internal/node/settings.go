package node

import (
	"bytes"
	"cmp"
	"fmt"
	"slices"

	"github.com/sightline/sightline/cluster/internal/letter"
	"github.com/sightline/sightline/cluster/internal/store"
	"github.com/sightline/sightline/ecs"
	"github.com/sightline/sightline/internal/codec"
	"github.com/sightline/sightline/systems/visibility"
	"github.com/sightline/sightline/transport"
)

// Settings spreads and stores the players' teams, watches and budgets.
type Settings struct {
	// Log is given the letter of each setting that the game makes on this node, and calls then once its tick is stored or lost.
	Log func(l letter.Letter, then func(stored bool))

	directory *Directory
	values    *store.Values
	network   *Network
	clock     *Clock
	lookUp    func(ecs.PlayerID)
	onGateway bool
	// early are the stored settings of ticks that this gateway has not reached.
	early []setting
}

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

func (s *Settings) announce(set setting) {
	l := letter.New(letter.Setting, 0, set, nil)
	s.network.TellWorkers(l)
	s.network.TellGateways(l)
}

// learn takes a setting that no crash will undo.
func (s *Settings) learn(set setting) {
	if set.Kind == goneSetting {
		why, _ := codec.Unmarshal[transport.Closed](set.Value, nil)
		s.directory.depart(set.Player, why)
	} else if p := s.directory.Presume(set.Player); p != nil && set.Kind < goneSetting && set.beats(&p.lasting[set.Kind]) {
		p.lasting[set.Kind] = set
		if set.beats(&p.settings[set.Kind]) {
			s.apply(p, set.Kind, set)
		}
	}
}

// learnStored takes one from JetStream, which does not wait for the tick that a gateway has reached. So it waits here,
// or it would count before the hides that were made with it.
func (s *Settings) learnStored(set setting) {
	if tick, next := set.Version>>versionShift, s.clock.Tick+1; s.onGateway && next < tick && tick <= next+s.clock.Second+MaxSlack {
		s.early = append(s.early, set)
	} else {
		s.learn(set)
	}
}

func (s *Settings) learnEarly() {
	waiting := s.early
	s.early = nil
	for _, set := range waiting {
		s.learnStored(set)
	}
}

func (s *Settings) apply(p *Player, kind uint8, set setting) {
	s.directory.change(p, func() {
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
func (s *Settings) set(id ecs.PlayerID, kind uint8, value []byte) bool {
	s.lookUp(id)
	p := s.directory.Players[id]
	if p == nil || bytes.Equal(p.settings[kind].Value, value) {
		return p != nil
	}
	s.spread(p, setting{id, kind, max(p.settings[kind].Version+1, s.clock.Tick<<versionShift), value})
	return true
}

// Repeat takes a letter that a worker gave to Log. That may have died before it was sent or stored.
func (s *Settings) Repeat(l *letter.Letter) error {
	return letter.Open(l, nil, func(set setting) {
		if p := s.directory.Presume(set.Player); p != nil && set.Kind < goneSetting {
			s.spread(p, set)
		}
	})
}

// spread has a setting count on this node at once, and on the others once its tick is stored.
func (s *Settings) spread(p *Player, set setting) {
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

func (s *Settings) keep(set setting) {
	s.learn(set)
	s.values.Amend(settingKey(set.Player, set.Kind), func(old []byte) ([]byte, bool) {
		stored, err := codec.Unmarshal[setting](old, nil)
		return codec.Marshal(nil, &set, nil), err != nil || set.beats(&stored)
	})
}

// SetTeam is the game's call.
func (s *Settings) SetTeam(id ecs.PlayerID, team ecs.TeamID) bool {
	return s.set(id, teamSetting, codec.Marshal(nil, &team, nil))
}

// SetBudget is the game's call.
func (s *Settings) SetBudget(id ecs.PlayerID, bytesPerSecond int) bool {
	return s.set(id, budgetSetting, codec.Marshal(nil, &bytesPerSecond, nil))
}

// Spectate is the game's call.
func (s *Settings) Spectate(id ecs.PlayerID, watch visibility.Watch) {
	s.set(id, watchSetting, codec.Marshal(nil, &watch, nil))
}
