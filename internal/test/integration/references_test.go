package integration

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/sightline/sightline"
	"github.com/sightline/sightline/sightlinetest"
	"github.com/sightline/sightline/transport"
)

type (
	serial struct{ N int32 }
	// An attack has its target's serial, so a client can tell whether the two belong together.
	attack struct {
		Target sightline.Entity
		N      int32
	}
	blast struct{ At attack }
)

func TestAReferenceNeverNamesAnotherEntityThanTheFieldsBesideIt(t *testing.T) {
	for name, options := range map[string][]sightline.ServerOption{
		"at the full rate": nil, "slowed": {sightline.SlowBeyond(5, 8)}, "on a budget": {sightline.Budget(3000)},
	} {
		for seed := range uint64(6) {
			t.Run(fmt.Sprint(name, ", seed ", seed), func(t *testing.T) { playAttacksAndBlasts(t, seed, options) })
		}
	}
}

// playAttacksAndBlasts has ids used again and again, while the link comes and goes.
func playAttacksAndBlasts(t *testing.T, seed uint64, options []sightline.ServerOption) {
	schema := sightline.NewSchema()
	sightline.Replicate[serial](schema)
	sightline.Replicate[attack](schema)
	sightline.RegisterEvent[blast](schema)
	game, random := sightlinetest.New(t, schema, options...), rand.New(rand.NewPCG(seed, 0))
	link := transport.Faults{Loss: 0.1 * float64(seed%3), Delay: int(seed % 3)}
	ada, resolved := game.Join(link), 0
	check := func(a attack) {
		if !a.Target.IsZero() {
			resolved++
			require.Equal(t, a.N, sightline.Get[serial](ada, a.Target).N, "at tick %d", game.Now())
		}
	}
	sightline.OnEvent(ada.Client, func(b blast) { check(b.At) })
	var last int32
	spawn := func(x float64) sightline.Entity {
		last++
		return game.Spawn(func(e sightline.Entity) {
			sightline.Set(game, e, serial{last})
			sightline.Set(game, e, sightline.Position{X: x})
		})
	}
	attackOn := func(e sightline.Entity) attack { return attack{e, sightline.Get[serial](game, e).N} }
	game.SetPawn(ada.ID, spawn(0))
	var orcs, rockets []sightline.Entity
	for range 12 {
		orcs = append(orcs, spawn(50))
	}
	for tick := range 500 {
		rockets = append(rockets, spawn(1))
		if len(rockets) > 2 {
			require.NoError(t, sightline.Emit(game, blast{attackOn(rockets[0])}, sightline.Involving(rockets[0])))
			game.Despawn(rockets[0])
			rockets = rockets[1:]
		}
		for _, orc := range orcs {
			sightline.Get[sightline.Position](game, orc).Y += random.Float64()
		}
		if all := slices.Concat(orcs, rockets); random.IntN(3) == 0 {
			sightline.Set(game, orcs[random.IntN(len(orcs))], attackOn(all[random.IntN(len(all))]))
		}
		switch tick % 50 {
		case 30:
			ada.Link.SetFaults(transport.Faults{Loss: 1}, link)
		case 38:
			ada.Link.SetFaults(link, link)
		}
		game.Step(1)
		for _, a := range sightline.All[attack](ada) {
			check(*a)
		}
		if seed%2 == 1 {
			for _, a := range sightline.AllDrawn[attack](ada.Client) {
				check(*a)
			}
		}
	}
	require.Greater(t, resolved, 100)
}
