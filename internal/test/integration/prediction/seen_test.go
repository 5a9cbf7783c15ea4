package prediction

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	sl "github.com/sightline/sightline"
)

// requireSeenAsDrawn plays some ticks, and then holds both sides' SeenAt to whether the one marked entity was drawn live.
func (g *game) requireSeenAsDrawn(p *player, e sl.Entity, ticks int) (live, other int) {
	drawn := map[float64]bool{}
	for range ticks {
		g.draw(p, func() {
			tick := p.DrawnTick()
			drawn[tick] = false
			for _, local := range having[Mark](p) {
				_, shown := p.DrawAt(local)
				_, seen := p.SeenAt(p.ID, local, tick)
				drawn[tick] = shown && !has[sl.Stale](p, local)
				require.Equal(g.t, drawn[tick], seen, "on the client at %v", tick)
			}
		})
	}
	for tick, want := range drawn {
		_, seen := g.SeenAt(p.ID, e, tick)
		require.Equal(g.t, want, seen, "on the server at %v", tick)
		if seen {
			live++
		}
	}
	return live, len(drawn) - live
}

func TestARememberedObjectIsSeenExactlyWhileItIsDrawnWithoutStale(t *testing.T) {
	g := newGame(t, sl.LagCompensation(time.Second))
	e := g.runner()
	sl.Set(g, e, sl.Remembered{})
	p := g.join(slow)
	p.DrawnTick()
	g.Step(60)
	for _, change := range []func(sl.PlayerID, sl.Entity) bool{g.HideFrom, g.ShowTo} {
		change(p.ID, e)
		live, stale := g.requireSeenAsDrawn(p, e, 30)
		require.Positive(t, min(live, stale))
	}
}

func TestAnObjectThatTakesSeveralFramesIsSeenOnceItIsWhole(t *testing.T) {
	for _, isRider := range []bool{false, true} {
		g := newGame(t, sl.LagCompensation(time.Second), sl.Budget(6000))
		p := g.join(slow)
		p.DrawnTick()
		g.Step(60)
		ship := g.spawnAt(1, 1)
		marked := ship
		if isRider {
			marked = g.spawnAt(2, 2)
			require.NoError(t, g.Attach(marked, ship))
		}
		sl.Set(g, marked, Mark{})
		for i := range 150 {
			_, err := g.SpawnPiece(ship, func(e sl.Entity) { sl.Set(g, e, sl.Position{X: float64(1000 * i), Y: 1e5}) })
			require.NoError(t, err)
		}
		live, unseen := g.requireSeenAsDrawn(p, marked, 45)
		require.Positive(t, min(live, unseen))
	}
}
