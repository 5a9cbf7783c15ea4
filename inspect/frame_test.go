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
	"github.com/sightline/sightline/internal/moment"
)

func about(e sightline.Entity) string {
	return fmt.Sprintf("player=1&entity=%d", moment.NameOf(e))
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
	assert.Equal(t, map[moment.Name]seenMark{
		moment.NameOf(y.scout): {-5, 0, 1, 0, moment.Placed | moment.Received, 0},
		moment.NameOf(y.rival): {-5, 6, 2, 0, moment.Placed | moment.Received, 0},
		moment.NameOf(turret):  {-5, 6, 2, 0, moment.Placed | moment.Received | moment.Beneath, 0},
		moment.NameOf(y.spy):   {0, 0, 0, 0, moment.Placed, 0},
		moment.NameOf(far):     {1e30, 2, 0, 7, moment.Placed, 0},
		moment.NameOf(y.card):  {},
	}, marks)
	assert.Equal(t, []moment.Eye{{X: -5, Radius: 10}}, f.Eyes)
	require.Len(t, f.Players, 2)
	assert.Equal(t, 3, f.Players[0].Entities)

	_, marks = fetch(t, Handler(y.Server), "player=2")
	assert.NotZero(t, marks[moment.NameOf(y.spy)].flags&moment.Received)
	_, marks = fetch(t, Handler(y.Server), "player=99")
	assert.Zero(t, marks[moment.NameOf(y.scout)].flags&moment.Received)
}

func TestAnEntityComesWithItsExplanationAndAudiences(t *testing.T) {
	y := newYard(t)
	explained := y.Explain(1, y.spy).String()
	y.run(t, time.Millisecond)
	handler := Handler(y.Server)

	f, _ := fetch(t, handler, about(y.spy))
	assert.False(t, f.Entity.Received)
	assert.Equal(t, &moment.Reason{Words: explained, Source: moment.NameOf(y.scout), WallID: 1, Wall: &moment.Segment{-2, -2, -2, 1}}, f.Entity.Reason)
	assert.Equal(t, members{1, []sightline.PlayerID{2}}, f.Entity.Receivers)

	f, _ = fetch(t, handler, about(y.rival))
	both := members{2, []sightline.PlayerID{1, 2}}
	assert.Subset(t, f.Entity.Components, []component{
		{moment.Component{Name: "health", Value: "{Points:100}", Audience: "Everyone"}, true, both},
		{moment.Component{Name: "motto", Value: "{Text:" + markupName + "}", Audience: "Everyone"}, true, both},
		{moment.Component{Name: "ammo", Value: "{Rounds:30}", Audience: "Owner"}, false, members{1, []sightline.PlayerID{2}}},
		{Component: moment.Component{Name: "diary", Value: "{Text:rain}", Audience: "Server"}},
		{Component: moment.Component{Name: "plan", Value: "{Step:0}"}},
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
	assert.Equal(t, []moment.Segment{{-2, -2, -2, 1}}, f.Walls)
	had := "walls=" + f.WallsVersion
	f, _ = fetch(t, handler, had)
	assert.Nil(t, f.Walls)
	f, _ = fetch(t, handler, had+"&layer=1")
	assert.Equal(t, []moment.Segment{}, f.Walls)
	y.change(func() { y.Walls.Remove(1) })
	f, _ = fetch(t, handler, had)
	assert.Equal(t, []moment.Segment{}, f.Walls)
}

func TestALongNameIsCutBetweenCharacters(t *testing.T) {
	y := newYard(t)
	y.run(t, time.Millisecond)
	f, _ := fetch(t, Handler(y.Server, PlayerNames(func(sightline.PlayerID) string { return strings.Repeat("語", 1000) })), "")
	assert.Equal(t, strings.Repeat("語", moment.MaxName/3)+"…", f.Players[0].Name)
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

func TestRequestsThatGaveUpLeaveOneMomentToTake(t *testing.T) {
	y, reads := newYard(t), 0
	handler := Handler(y.Server, PlayerNames(func(sightline.PlayerID) string { reads++; return "" }))
	for range 3 {
		ctx, cancel := context.WithTimeout(t.Context(), time.Millisecond)
		w := answer(handler, localRequest("/?frame").WithContext(ctx))
		cancel()
		assert.Equal(t, http.StatusServiceUnavailable, w.Code)
		assert.Equal(t, "the server is not ticking\n", w.Body.String())
	}
	y.Step(5)
	assert.Equal(t, 2, reads, "one for each player")
}
