package inspect

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"math"
	"math/rand/v2"
	"net/http"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sightline/sightline"
	"github.com/sightline/sightline/cluster"
	"github.com/sightline/sightline/internal/moment"
	replays "github.com/sightline/sightline/replay"
	"github.com/sightline/sightline/rooms"
	"github.com/sightline/sightline/spatial"
)

// record returns the yard's next ticks as a replay.
func record(t *testing.T, y *yard) []byte {
	var file bytes.Buffer
	recorder, err := replays.Record(y.Server, &file)
	require.NoError(t, err)
	y.Step(5)
	require.NoError(t, recorder.Close())
	return file.Bytes()
}

// newHub has a room with one entity, and a lobby with two.
func newHub(t *testing.T) *rooms.Hub {
	hub, err := rooms.New(rooms.Config{Admit: func(context.Context, []byte) (sightline.Login, error) { panic("nobody connects") }})
	require.NoError(t, err)
	for i, name := range []string{markupName, "lobby"} {
		server, err := sightline.NewServer(sightline.NewWorld(), newSchema())
		require.NoError(t, err)
		for range i + 1 {
			server.Spawn(nil)
		}
		_, err = hub.Open(name, server)
		require.NoError(t, err)
	}
	t.Cleanup(func() { hub.Shutdown("") })
	keepTicking(t, 10*time.Millisecond, hub.Tick)
	return hub
}

const flockSize = 40

// newFlock is a running cluster whose entities, each with a secret, keep crossing between two workers.
func newFlock(t *testing.T) *cluster.Local {
	local, err := cluster.NewLocal(t.Context(), cluster.Config{
		Schema: newSchema(), Grid: cluster.Grid{Size: 20, Columns: 2, Rows: 1},
		Options: []sightline.ServerOption{sightline.DefaultScope(sightline.ScopeSight)},
		Setup: func(server *sightline.Server) error {
			server.AddSystem(func(sim *sightline.Sim) {
				for e, at := range sightline.All[sightline.Position](sim) {
					if !sim.IsGhost(e) {
						at.X = 20 + 8*math.Sin(at.Y+float64(sim.Now())/8)
					}
				}
			})
			return nil
		},
		Populate: func(sim *sightline.Sim, region cluster.Region) {
			for i := range flockSize / 2 {
				sim.Spawn(func(e sightline.Entity) {
					sightline.Set(sim, e, sightline.Position{X: region.X + 10, Y: float64(i)})
					assert.NoError(t, sightline.StoreOf[diary](sim).Set(e, diary{"rain"}))
				})
			}
		},
	}, 2, 2)
	require.NoError(t, err)
	t.Cleanup(local.Close)
	require.NoError(t, local.Tick())
	local.Gateways[1].Server.AddPlayer()
	for range 5 {
		require.NoError(t, local.Tick())
	}
	keepTicking(t, 10*time.Millisecond, func() { assert.NoError(t, local.Tick()) })
	return local
}

func TestAnyNodeShowsEachEntityOfAClusterOnce(t *testing.T) {
	local := newFlock(t)
	for _, server := range []*sightline.Server{local.Gateways[0].Server, local.Workers[1].Server} {
		handler := Handler(server)
		for tries, checked := 0, 0; checked < 5; tries++ {
			require.Less(t, tries, 200, "the workers never took the same tick")
			f, marks := fetch(t, handler, "")
			require.Len(t, f.Nodes, 4)
			failed := slices.ContainsFunc(f.Nodes, func(n node) bool { return n.Failure != "" })
			if failed || f.Nodes[0].Tick != f.Nodes[1].Tick { // a busy machine let a question come late
				continue
			}
			checked++
			require.Len(t, marks, flockSize)
			assert.ElementsMatch(t, []int{0, 1}, []int{f.Regions[0].Node, f.Regions[1].Node})
			require.Len(t, f.Players, 1)
			assert.Equal(t, "gateway 2", f.Nodes[f.Players[0].Node].Name)
			for name := range marks {
				f, _ = fetch(t, handler, fmt.Sprintf("moment=%d&entity=%d&player=%d", f.Moment, name, f.Players[0].ID))
				assert.Contains(t, f.Entity.Components, component{Component: moment.Component{Name: "diary", Value: "{Text:rain}", Audience: "Server"}})
				assert.Contains(t, f.Entity.Reason.Words, "hidden")
				break
			}
		}
	}
}

func TestAMomentAnswersAsTheServerDidThen(t *testing.T) {
	y, random := newYard(t), rand.New(rand.NewPCG(1, 2))
	somewhere := func() spatial.Point { return spatial.Point{X: 30*random.Float64() - 15, Y: 30*random.Float64() - 15} }
	y.addScout(8, 8)
	entities := []sightline.Entity{y.scout, y.rival, y.card}
	for range 30 {
		entities = append(entities, y.place(0, 0))
	}
	for i := range 11_000 { // enough that two threads share the copying
		y.place(1000, float64(i))
	}
	type answer struct {
		m    *moment.Moment
		q    moment.Question
		want string
	}
	var answers []answer
	camera := moment.NewCamera(y.Server)
	for tick := range 20 {
		for _, at := range sightline.All[sightline.Position](y) {
			at.X, at.Y = somewhere().X, somewhere().Y
		}
		id, err := y.Walls.Add(spatial.Wall{From: somewhere(), To: somewhere()})
		require.NoError(t, err)
		y.Walls.Remove(id - 3)
		y.SetTeam(sightline.PlayerID(1+tick%3), sightline.TeamID(random.IntN(2)))
		y.HideFrom(1, entities[3+random.IntN(30)])
		sightline.Set(y, entities[3+random.IntN(30)], sightline.Size{Radius: 2})
		replaced := 3 + random.IntN(30)
		y.Despawn(entities[replaced])
		entities[replaced] = y.place(1, 1)
		var m *moment.Moment
		camera.Order(0, moment.ToShow, func(taken *moment.Moment) { m = taken })
		y.Step(1)
		for _, player := range y.Players() {
			for _, e := range entities {
				answers = append(answers, answer{m, moment.Question{Player: player, Entity: moment.NameOf(e)}, y.Explain(player, e).String()})
			}
		}
	}
	for _, a := range answers {
		picture, err := a.m.Look(t.Context(), a.q)
		require.NoError(t, err)
		require.Equal(t, a.want, picture.Reason.Words)
	}
}

func TestAFrozenPageStepsBackToTicksThatItNeverShowed(t *testing.T) {
	y := newYard(t)
	y.AddSystem(func(sim *sightline.Sim) { sightline.Get[health](sim, y.rival).Points = int(sim.Now()) })
	y.run(t, time.Millisecond)
	handler := Handler(y.Server)
	ctx, closePage := context.WithCancel(t.Context())
	var page sync.WaitGroup
	page.Go(func() {
		for ctx.Err() == nil {
			answer(handler, localRequest("/?film").WithContext(ctx))
		}
	})
	filmed := func() bool { return handler.(*inspector).only.newest.Load() >= 5 }
	require.Eventually(t, filmed, time.Minute, time.Millisecond)
	closePage()
	page.Wait()

	f, _ := fetch(t, handler, "moment=5&frozen=5")
	require.Greater(t, len(f.Steps), 1)
	for _, step := range f.Steps {
		f, _ := fetch(t, handler, fmt.Sprintf("moment=%d&%s", step.Moment, about(y.rival)))
		at := slices.IndexFunc(f.Entity.Components, func(c component) bool { return c.Name == "health" })
		assert.Equal(t, fmt.Sprintf("{Points:%d}", step.Tick), f.Entity.Components[at].Value)
	}
}

func TestThePartsOfTheBytesAreSteadyAndNeverPassTheTotal(t *testing.T) {
	y := newYard(t)
	y.AddSystem(func(sim *sightline.Sim) {
		sightline.Get[health](sim, y.rival).Points += int(sim.Now() % 7 * 1000)
		assert.NoError(t, sightline.Emit(sim, bang{1}, sightline.ToPlayers(1)))
	})
	camera := moment.NewCamera(y.Server)
	for round := range 10 {
		var picture *moment.Picture
		before := y.Stats().BytesSent
		y.Step(2)
		camera.Order(0, moment.ToShow, func(m *moment.Moment) { picture, _ = m.Look(t.Context(), moment.Question{}) })
		y.Step(1)
		if load := picture.Load; round > 0 {
			parts := map[string]float64{}
			for _, part := range append(load.Components, load.Events...) {
				parts[part.Name] = part.Amount
			}
			assert.EqualValues(t, y.Stats().BytesSent-before, load.Bytes)
			assert.Equal(t, load.Bytes, picture.Players[0].Bytes+picture.Players[1].Bytes)
			assert.Positive(t, parts["health"])
			assert.Positive(t, parts["bang"])
			assert.Less(t, parts["health"]+parts["bang"], load.Bytes)
			assert.Equal(t, []moment.Part{{Name: fmt.Sprint(moment.NameOf(y.rival)), Amount: parts["health"]}}, load.Entities)
		}
	}
}

func TestAReplayHasWhatEachPlayerReceived(t *testing.T) {
	y := newYard(t)
	handler, upload := Handler(y.Server), localRequest("/?open")
	upload.Method, upload.Body = http.MethodPost, io.NopCloser(bytes.NewReader(record(t, y)))
	w := answer(handler, upload)
	require.Equal(t, http.StatusOK, w.Code, w.Body.String())
	var opened openedReplay
	require.NoError(t, json.Unmarshal(w.Body.Bytes(), &opened))
	y.run(t, time.Millisecond)
	for _, player := range []int{1, 2} {
		_, live := fetch(t, handler, fmt.Sprint("player=", player))
		_, recorded := fetch(t, handler, fmt.Sprintf("replay&run=%d&moment=%d&player=%d", opened.Run, opened.Last, player))
		assert.Equal(t, live, recorded)
	}
}
