package inspect

import (
	"context"
	"encoding/binary"
	"encoding/json"
	"math"
	"net/http"
	"net/http/httptest"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/sightline/sightline"
	"github.com/sightline/sightline/internal/moment"
	"github.com/sightline/sightline/sightlinetest"
	"github.com/sightline/sightline/spatial"
	"github.com/sightline/sightline/systems/audience"
	"github.com/sightline/sightline/transport"
)

type (
	health struct{ Points int }
	ammo   struct{ Rounds int }
	plan   struct{ Step int }
	motto  struct{ Text string }
	diary  struct{ Text string }
	bang   struct{ Loudness int }
)

const markupName = `<img src=x onerror="document.title='run'">`

// yard has two players' scouts in sight of each other, a spy behind a wall from the first, and a card with no position.
type yard struct {
	*sightlinetest.Game
	scout, rival, spy, card sightline.Entity
}

func newSchema() *sightline.Schema {
	schema := sightline.NewSchema()
	sightline.Replicate[health](schema)
	sightline.Replicate[ammo](schema, audience.Owner)
	sightline.ReplicateStored[motto](schema)
	sightline.ReplicateStored[diary](schema, audience.Server)
	sightline.RegisterEvent[bang](schema)
	return schema
}

func newYard(t testing.TB) *yard {
	y := &yard{Game: sightlinetest.New(t, newSchema(), sightline.DefaultScope(sightline.ScopeSight))}
	y.scout, y.rival = y.addScout(-5, 0), y.addScout(-5, 6)
	sightline.Set(y, y.rival, plan{})
	require.NoError(t, sightline.StoreOf[motto](y).Set(y.rival, motto{markupName}))
	require.NoError(t, sightline.StoreOf[diary](y).Set(y.rival, diary{"rain"}))
	y.spy, y.card = y.place(0, 0), y.Spawn(nil)
	_, err := y.Walls.Add(spatial.Wall{From: spatial.Point{X: -2, Y: -2}, To: spatial.Point{X: -2, Y: 1}})
	require.NoError(t, err)
	y.Step(3)
	return y
}

func (y *yard) place(x, z float64) sightline.Entity {
	return y.Spawn(func(e sightline.Entity) {
		sightline.Set(y, e, sightline.Position{X: x, Y: z})
		sightline.Set(y, e, health{100})
	})
}

func (y *yard) addScout(x, z float64) sightline.Entity {
	e := y.place(x, z)
	sightline.Set(y, e, sightline.Owner{Player: y.Join(transport.Faults{}).ID})
	sightline.Set(y, e, sightline.Sight{Radius: 10})
	sightline.Set(y, e, ammo{30})
	return e
}

func (y *yard) run(t testing.TB, period time.Duration) (pause func()) {
	return keepTicking(t, period, func() { y.Step(1) })
}

// keepTicking ticks on another goroutine until a pause, or the end of the test.
func keepTicking(t testing.TB, period time.Duration, tick func()) (pause func()) {
	ctx, stop := context.WithCancel(context.Background())
	stopped := make(chan struct{})
	go func() {
		defer close(stopped)
		for ctx.Err() == nil {
			tick()
			time.Sleep(period)
		}
	}()
	pause = func() { stop(); <-stopped }
	t.Cleanup(pause)
	return pause
}

// change returns once a tick has committed it.
func (y *yard) change(change func()) {
	committed := make(chan struct{})
	y.Do(func() {
		change()
		y.Do(func() { close(committed) })
	})
	<-committed
}

func localRequest(target string) *http.Request {
	r := httptest.NewRequest(http.MethodGet, target, nil)
	r.Host, r.RemoteAddr = "localhost:8080", "127.0.0.1:50000"
	return r
}

func answer(handler http.Handler, r *http.Request) *httptest.ResponseRecorder {
	w := httptest.NewRecorder()
	handler.ServeHTTP(w, r)
	return w
}

type seenMark struct {
	x, y                      float32
	owner, layer, flags, node uint32
}

func fetch(t testing.TB, handler http.Handler, query string) (f frame, marks map[moment.Name]seenMark) {
	var w *httptest.ResponseRecorder
	for try := 0; f.Tick == 0 || f.Stalled > 0; try++ { // as the page does, for a busy machine
		require.Less(t, try, 30, "the server is not ticking")
		w, f = answer(handler, localRequest("/?frame&"+query)), frame{}
		if w.Code != http.StatusServiceUnavailable {
			require.Equal(t, http.StatusOK, w.Code, w.Body)
			require.NoError(t, json.Unmarshal(w.Body.Next(int(binary.LittleEndian.Uint32(w.Body.Next(4)))), &f))
		}
	}
	marks = map[moment.Name]seenMark{}
	for w.Body.Len() > 0 {
		var words [markWords]uint32
		require.NoError(t, binary.Read(w.Body, binary.LittleEndian, &words))
		name := moment.Name(words[2])<<32 | moment.Name(words[3])
		require.Zero(t, marks[name], "it is listed twice")
		marks[name] = seenMark{math.Float32frombits(words[0]), math.Float32frombits(words[1]), words[4], words[5], words[6], words[8]}
	}
	return f, marks
}
