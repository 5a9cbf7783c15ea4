package private

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/sightline/sightline"
	"github.com/sightline/sightline/sightlinetest"
)

// BenchmarkAccess has the calls that a game's systems make most often.
func BenchmarkAccess(b *testing.B) {
	type unused struct{}
	g := sightlinetest.New(b, sightline.NewSchema())
	sim, e := g.Sim, g.Spawn(nil)
	sightline.Set(sim, e, loot{})
	require.NoError(b, sightline.StoreOf[inventory](sim).Set(e, inventory{}))
	for _, call := range []struct {
		name string
		make func()
	}{
		{"Get", func() { sightline.Get[loot](sim, e) }},
		{"Get-unknown", func() { sightline.Get[unused](sim, e) }},
		{"Set", func() { sightline.Set(sim, e, loot{1, 2}) }},
		{"Store.Get", func() { sightline.StoreOf[inventory](sim).Get(e) }},
		{"Parent", func() { sim.Parent(e) }},
	} {
		b.Run(call.name, func(b *testing.B) {
			for b.Loop() {
				call.make()
			}
		})
	}
}
