package private

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/sightline/sightline"
)

// BenchmarkHideFromAll hides a new entity from every player, and commits. The cost for each must not grow with their count.
func BenchmarkHideFromAll(b *testing.B) {
	for _, order := range []string{"ascending", "descending"} {
		for _, players := range []int{1000, 10_000, 100_000} {
			b.Run(fmt.Sprint(order, "/", players), func(b *testing.B) {
				server, err := sightline.NewServer(sightline.NewWorld(), sightline.NewSchema(), sightline.Threads(1))
				require.NoError(b, err)
				for range players {
					server.AddPlayer()
				}
				require.NoError(b, server.Tick())
				for b.Loop() {
					e := server.Spawn(nil)
					for i := range players {
						if order == "descending" {
							i = players - 1 - i
						}
						server.HideFrom(sightline.PlayerID(1+i), e)
					}
					require.NoError(b, server.Tick())
					server.Despawn(e)
				}
				b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*players), "ns/player")
			})
		}
	}
}
