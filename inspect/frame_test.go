package inspect

import (
	"context"
	"fmt"
	"math"
	"net/http"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sightline/sightline"
)

func about(e sightline.Entity) string {
	return fmt.Sprintf("player=1&entity=%d&generation=%d", e.ID(), e.Generation())
}

func TestAFrameHasTheWholeWorldAndMarksWhatThePlayerReceives(t *testing.T) {
	y := newYard(t)
	turret, err := y.SpawnPiece(y.rival, nil)
	require.NoError(t, err)
	far := y.place(1e300, 2)
	sightline.Set(y, far, sightline.Layer{ID: 7})
	y.Step(1)
	y.run(t, time.Millisecond)

	f, marks := fetch(t, Handler(y.Server), "player=1")
	assert.Equal(t, map[uint32]seenMark{
		y.scout.ID(): {-5, 0, 1, 0, flagPlaced | flagReceived},
		y.rival.ID(): {-5, 6, 2, 0, flagPlaced | flagReceived},
		turret.ID():  {-5, 6, 2, 0, flagPlaced | flagReceived | flagBeneath},
		y.spy.ID():   {0, 0, 0, 0, flagPlaced},
		far.ID():     {1e30, 2, 0, 7, flagPlaced},
		y.card.ID():  {},
	}, marks)
	assert.Equal(t, []source{{X: -5, Radius: 10}}, f.Sources)
	assert.Equal(t, []player{{ID: 1}, {ID: 2}}, f.Players)
	assert.Contains(t, fmt.Sprint(f.Bytes), "health")

	_, marks = fetch(t, Handler(y.Server), "player=2")
	assert.NotZero(t, marks[y.spy.ID()].flags&flagReceived)
	f, marks = fetch(t, Handler(y.Server), "player=99")
	assert.Nil(t, f.Viewer)
	assert.Zero(t, marks[y.scout.ID()].flags&flagReceived)
}

func TestAnEntityComesWithItsExplanationAndAudiences(t *testing.T) {
	y := newYard(t)
	explained := y.Explain(1, y.spy).String()
	y.run(t, time.Millisecond)
	handler := Handler(y.Server)

	f, _ := fetch(t, handler, about(y.spy))
	assert.False(t, f.Entity.Received)
	assert.Equal(t, explained, f.Entity.Explanation)
	assert.Equal(t, members{1, []sightline.PlayerID{2}}, f.Entity.Receivers)

	f, _ = fetch(t, handler, about(y.rival))
	both := members{2, []sightline.PlayerID{1, 2}}
	assert.Subset(t, f.Entity.Components, []component{
		{"health", "{Points:100}", "Everyone", true, both},
		{"motto", "{Text:" + markupName + "}", "Everyone", true, both},
		{"ammo", "{Rounds:30}", "Owner", false, members{1, []sightline.PlayerID{2}}},
		{Name: "diary", Value: "{Text:rain}", Audience: "Server"},
		{Name: "plan", Value: "{Step:0}"},
	})

	var heir sightline.Entity
	y.change(func() { y.Despawn(y.spy); heir = y.place(0, 0) })
	require.Equal(t, y.spy.ID(), heir.ID())
	for _, gone := range []string{about(y.spy), "entity=4000000000", "entity=0"} {
		f, _ = fetch(t, handler, gone)
		assert.Nil(t, f.Entity, gone)
	}
}

func TestBlocksHoldAllThatSightSearches(t *testing.T) {
	y := newYard(t)
	for i := range 500 {
		y.place(math.Sin(float64(i))*100, float64(i))
	}
	y.Step(1)
	y.run(t, time.Millisecond)
	f, _ := fetch(t, Handler(y.Server), "blocks")
	var items float32
	for _, b := range f.Blocks {
		items += b[4]
	}
	assert.EqualValues(t, 503, items)
	assert.Greater(t, len(f.Blocks), 503/64)
}

func TestWallsAreSentOnlyWhenTheyDiffer(t *testing.T) {
	y := newYard(t)
	y.run(t, time.Millisecond)
	handler := Handler(y.Server)
	f, _ := fetch(t, handler, "")
	assert.Equal(t, []segment{{-2, -2, -2, 1}}, f.Walls)
	had := "walls=" + f.WallsVersion
	f, _ = fetch(t, handler, had)
	assert.Nil(t, f.Walls)
	f, _ = fetch(t, handler, had+"&layer=1")
	assert.Equal(t, []segment{}, f.Walls)
	y.change(func() { y.Walls.Remove(1) })
	f, _ = fetch(t, handler, had)
	assert.Equal(t, []segment{}, f.Walls)
}

func TestALongNameIsCutBetweenCharacters(t *testing.T) {
	y := newYard(t)
	y.run(t, time.Millisecond)
	f, _ := fetch(t, Handler(y.Server, PlayerNames(func(sightline.PlayerID) string { return strings.Repeat("語", 1000) })), "")
	assert.Equal(t, strings.Repeat("語", maxName/3)+"…", f.Players[0].Name)
}

func TestManyPagesTakeAtMostOneTurnInATick(t *testing.T) {
	y := newYard(t)
	y.AddSystem(func(*sightline.Sim) { y.Despawn(y.spy); y.spy = y.place(1, 1) })
	y.run(t, time.Millisecond)
	handler, ticks := Handler(y.Server), make([]uint64, 8)
	var pages sync.WaitGroup
	for i := range ticks {
		pages.Go(func() {
			f, _ := fetch(t, handler, about(y.rival)+"&blocks")
			ticks[i] = f.Tick
		})
	}
	pages.Wait()
	distinct := map[uint64]bool{}
	for _, tick := range ticks {
		distinct[tick] = true
	}
	assert.Len(t, distinct, len(ticks))
}

func TestRequestsThatGaveUpLeaveNoWorkForTheTick(t *testing.T) {
	y, reads := newYard(t), 0
	handler := Handler(y.Server, PlayerNames(func(sightline.PlayerID) string { reads++; return "" }))
	for range 3 {
		ctx, cancel := context.WithTimeout(t.Context(), time.Millisecond)
		w := answer(handler, localRequest("/?frame").WithContext(ctx))
		cancel()
		assert.Equal(t, http.StatusServiceUnavailable, w.Code)
		assert.Equal(t, "waiting for the server to tick\n", w.Body.String())
	}
	y.Step(5)
	assert.Zero(t, reads)
	y.run(t, time.Millisecond)
	fetch(t, handler, "")
	assert.Equal(t, 2, reads)
}
