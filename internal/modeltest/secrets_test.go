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
}

type alteration struct {
	thing *thing
	kind  int
}

func (g *game) keepSecrets() { g.secrets = &secrets{game: g, dice: rand.New(rand.NewPCG(g.seed, 1))} }

func (s *secrets) change() {
	for _, a := range s.altered {
		if !a.thing.dead {
			s.write(a.thing, a.kind, a.thing.facts[a.kind])
		}
	}
	s.altered = s.altered[:0]
	s.changeDecoys()
	for _, t := range s.living {
		for k := range kinds {
			if s.dice.IntN(max(4, s.entities/20)) == 0 && s.alter(t, k) {
				s.altered = append(s.altered, alteration{t, k})
			}
		}
	}
}

func (s *secrets) decoy() entity { return s.decoys[s.dice.IntN(len(s.decoys))] }

// alter leaves alone what decides who receives what: places on the ground, and when a Custom component came.
func (s *secrets) alter(t *thing, k int) bool {
	victim, f := s.model.players[0], t.facts[k]
	known := victim.at(s.tick, t.label)
	switch {
	case known != nil && t.grants(k, victim):
		if !f.Present || !kinds[k].refers || known.Facts[k].Ref != 0 {
			return false
		}
		kinds[k].write(s.server, t.entity, f.Value, s.decoy())
	case !f.Present && (k == position || kinds[k].audience == audience.Custom):
		return false
	case k == position:
		kinds[k].write(s.server, t.entity, f.Value|s.dice.Int64N(1000)<<32, entity{})
	case kinds[k].audience != audience.Custom && s.dice.IntN(3) == 0:
		kinds[k].remove(s.server, t.entity)
	default:
		kinds[k].write(s.server, t.entity, s.dice.Int64N(4000), s.living[s.dice.IntN(len(s.living))].entity)
	}
	return true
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
	kinds[position].write(s.server, e, int64(s.dice.IntN(s.side)|s.dice.IntN(s.side)<<16), entity{})
	if len(s.living) > 0 {
		other := s.living[s.dice.IntN(len(s.living))].entity
		if kinds[1+s.dice.IntN(kindCount-1)].write(s.server, e, 1, other); s.dice.IntN(3) == 0 {
			require.NoError(s.t, s.server.Attach(e, other))
		}
	}
}
