package modeltest

import (
	"math/rand/v2"
	"slices"

	"github.com/stretchr/testify/require"

	"github.com/sightline/sightline"
	"github.com/sightline/sightline/systems/audience"
)

// secrets changes, before each commit, whatever the first player may not know. It has its own random numbers, so the
// game itself makes the same calls with it as without.
type secrets struct {
	*game
	dice    *rand.Rand
	decoys  []entity
	altered []alteration
	// As of this tick: the first player's sources of sight, and the things that have others beneath them.
	sources  []*thing
	carriers map[*thing]bool
}

type alteration struct {
	thing *thing
	kind  int
}

func (g *game) keepSecrets() { g.secrets = &secrets{game: g, dice: rand.New(rand.NewPCG(g.seed, 1))} }

// restore undoes the last change, before the game goes on.
func (s *secrets) restore() {
	for _, a := range s.altered {
		if !a.thing.dead {
			s.write(a.thing, a.kind, a.thing.facts[a.kind])
		}
	}
	s.altered = s.altered[:0]
}

func (s *secrets) change() {
	s.changeDecoys()
	s.sources, s.carriers = s.sourcesOfSight(s.model.players[0]), map[*thing]bool{}
	for _, t := range s.living {
		s.carriers[t.above] = true
	}
	for _, t := range s.living {
		for k := range kindCount {
			odds := max(4, s.entities/20)
			if k == position || s.restless[k] { // a frame could give away their past through its predictions
				odds = max(2, s.entities/200)
			}
			if s.dice.IntN(odds) == 0 && s.alter(t, k) {
				s.altered = append(s.altered, alteration{t, k})
			}
		}
	}
}

func (s *secrets) decoy() entity { return s.decoys[s.dice.IntN(len(s.decoys))] }

// alter leaves alone what decides who receives what, such as when a Custom component came.
func (s *secrets) alter(t *thing, k int) bool {
	victim, f := s.model.players[0], t.facts[k]
	known := victim.at(s.tick, t.label)
	switch {
	case known != nil && s.grants(t, k, victim):
		if !f.Present || !s.kinds[k].refers || known.Facts[k].Ref != 0 {
			return false
		}
		s.kinds[k].write(s.server, t.entity, f.Value, s.decoy())
	case !f.Present && (k == position || s.kinds[k].audience == audience.Custom):
		return false
	case k == position:
		s.kinds[k].write(s.server, t.entity, s.otherPose(t, victim).number(), entity{})
	case s.kinds[k].audience != audience.Custom && s.dice.IntN(3) == 0:
		s.kinds[k].remove(s.server, t.entity)
	default:
		s.kinds[k].write(s.server, t.entity, s.dice.Int64N(4000), s.living[s.dice.IntN(len(s.living))].entity)
	}
	return true
}

func (s *secrets) anyPose() pose {
	return pose{s.dice.IntN(s.side * unitsPerMetre), s.dice.IntN(s.side * unitsPerMetre), s.dice.IntN(4000)}
}

// otherPose is for a thing that the victim does not receive. It is on another place only if that stays so, and nothing
// else depends on the place.
func (s *secrets) otherPose(t *thing, victim *player) pose {
	other, inPlace := s.anyPose(), t.pose()
	inPlace.phase = other.phase
	hasCircle := slices.ContainsFunc(t.circles[:], func(c *circle) bool { return c != nil })
	if t.above != nil || t.radius > 0 || t.pawnOf != nil || hasCircle || s.carriers[t] {
		return inPlace
	}
	moved := *t
	moved.facts[position].Value = other.number()
	if !s.denies(&moved, victim, s.sources) {
		return inPlace
	}
	return other
}

// changeDecoys shifts arche's ids and rows, the snapshot's slots and the index's blocks.
func (s *secrets) changeDecoys() {
	for range min(len(s.decoys), s.dice.IntN(2+s.entities/40)) {
		s.server.Despawn(s.decoy())
	}
	s.decoys = slices.DeleteFunc(s.decoys, func(e entity) bool { return !s.server.Alive(e) })
	for range 1 + s.dice.IntN(1+s.entities/40) {
		s.decoys = append(s.decoys, s.server.Spawn(s.initDecoy))
	}
	require.NoError(s.t, sightline.Emit(s.server, Happening{Serial: -1}, sightline.Involving(s.decoy())))
	if others := s.model.players[1:]; len(others) > 0 {
		require.NoError(s.t, sightline.Emit(s.server, Happening{Serial: -1}, sightline.ToPlayers(others[0].id)))
	}
}

func (s *secrets) initDecoy(e entity) {
	for _, p := range s.model.players {
		s.server.HideFrom(p.id, e)
	}
	sightline.Set(s.server, e, sightline.Scope(s.dice.IntN(5)))
	s.kinds[position].write(s.server, e, s.anyPose().number(), entity{})
	if len(s.living) > 0 {
		other := s.living[s.dice.IntN(len(s.living))].entity
		s.kinds[1+s.dice.IntN(kindCount-1)].write(s.server, e, 1, other)
		if s.dice.IntN(3) == 0 {
			require.NoError(s.t, s.server.Attach(e, other))
		}
	}
}
