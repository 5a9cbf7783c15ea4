package cluster

import (
	"fmt"
	"math/rand/v2"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/sightline/sightline"
	"github.com/sightline/sightline/sightlinetest"
	"github.com/sightline/sightline/transport"
)

// A twin makes the same random calls on a cluster and on one server, which is the model.
type twin struct {
	*rig
	*rand.Rand
	single  *sightlinetest.Game
	clients [][2]*sightlinetest.Client
	ids     map[int]EntityID // by tag
	reveals [][2]sightline.Reveal
	log     []string
}

func TestAClusterAgreesWithOneServerUnderLoss(t *testing.T) {
	forSeeds(t, 2, func(t *testing.T, seed uint64) {
		config := gameConfig(6)
		config.Checkpoint = 5 * time.Second
		config.Options = append(config.Options, sightline.TickRate(8))
		w := &twin{rig: newRig(t, config, 3, 2), Rand: rand.New(rand.NewPCG(seed, 0)), ids: map[int]EntityID{}}
		w.single = sightlinetest.New(t, config.Schema)
		require.NoError(t, config.Setup(w.single.Server))
		for i := range 4 {
			w.clients = append(w.clients, [2]*sightlinetest.Client{w.join(i % 2), w.single.Join(transport.Faults{})})
		}
		for round := range 40 {
			w.play(round%4 == 3)
		}
		require.NotZero(t, w.handovers())
		require.NotZero(t, w.Gateways[0].Stats().Repairs+w.Gateways[1].Stats().Repairs)
	})
}

func (w *twin) play(lossy bool) {
	for range 6 {
		w.act()
		if w.single.Step(1); lossy {
			w.game.TickAll = func() error { return w.lossyTick(func() bool { return w.IntN(3) == 0 }) }
		}
		w.step(1)
		w.game.TickAll = w.Tick
		for w.unsettled() {
			w.step(1)
		}
	}
	w.single.Step(1)
	w.step(4)
	for _, pair := range w.clients {
		require.Equal(w.t, view(pair[1]), view(pair[0]), "player %d after %v", pair[0].ID, w.log[max(0, len(w.log)-14):])
	}
}

func (w *twin) act() {
	tag, other, player := 1+w.IntN(14), 1+w.IntN(14), w.clients[w.IntN(len(w.clients))][0].ID
	x, number, kind := float64(w.IntN(60)), w.IntN(1000), w.IntN(19)
	w.log = append(w.log, fmt.Sprintf("kind %d tag %d other %d player %d x %v number %d\n", kind, tag, other, player, x, number))
	server, e := w.authority(tag)
	require.Equal(w.t, server != nil, w.single.Alive(tagged(w.single, tag)), "whether %d is alive after %v", tag, w.log[max(0, len(w.log)-14):])
	worker := w.Workers[w.IntN(len(w.Workers))]
	if server == nil {
		w.spawn(worker, tag, other, x)
		return
	}
	if kind >= 13 { // these work on a ghost, and on an entity too far away to be one
		server, e = worker.Server, worker.Entity(w.ids[tag])
	}
	worker = w.workerOf(server)
	target := [2]sightline.Entity{worker.Entity(w.ids[other]), tagged(w.single, other)}
	near := server.Alive(target[0]) && w.single.Alive(target[1])
	var reveal [2]sightline.Reveal
	for i, s := range [2]*sightline.Server{server, w.single.Server} {
		switch e := [2]sightline.Entity{e, tagged(w.single, tag)}[i]; kind {
		case 0:
			sightline.Set(s, e, sightline.Position{X: x})
		case 1:
			sightline.Set(s, e, sightline.Position{X: x})
			s.Teleport(e)
		case 2:
			if s.Root(e) == e {
				sightline.Set(s, e, sightline.ScopeEveryone+sightline.Scope(number%4))
			}
		case 3:
			sightline.Set(s, e, sightline.Owner{Player: player})
			sightline.Set(s, e, sightline.Sight{Radius: x / 4})
		case 4:
			sightline.Set(s, e, Secret{number})
			sightline.Set(s, e, Plan{number})
		case 5:
			sightline.Remove[Secret](s, e)
			sightline.Remove[sightline.Sight](s, e)
		case 6:
			sightline.Set(s, e, Target{target[i]})
		case 7:
			s.SetTeam(player, sightline.TeamID(number%3))
		case 8:
			if s.Root(e) == e && near {
				_ = s.Attach(e, target[i]) // both refuse a cycle
			}
		case 9:
			if s.Root(e) == e {
				require.NoError(w.t, s.Attach(e, sightline.Entity{}))
			}
		case 10:
			if len(w.reveals) > 0 {
				s.Release(w.reveals[number%len(w.reveals)][i])
			}
		case 11:
			s.Spectate(player, [...]sightline.Watch{{}, {}, {}, {Player: player%4 + 1}, {Team: 1}, {All: true}}[number%6])
		case 12:
			if s.Root(e) == e {
				sightline.Set(s, e, sightline.Remembered{})
			}
		case 13:
			s.ShowTo(player, e)
		case 14:
			reveal[i] = s.AcquireVisibility(player, e)
		case 15:
			require.NoError(w.t, sightline.Tell(s, e, Damage{number, target[i]}))
		case 16:
			s.Despawn(e)
		case 17:
			s.HideFrom(player, e)
		case 18:
			s.Teleport(e)
		}
	}
	if kind == 14 {
		w.reveals = append(w.reveals, reveal)
	}
}

func (w *twin) spawn(worker *Worker, tag, root int, x float64) {
	piece := w.IntN(3) == 0 && worker.Server.Alive(tagged(worker.Server, root)) && w.single.Alive(tagged(w.single, root))
	for _, s := range [2]*sightline.Server{w.single.Server, worker.Server} {
		e, _ := s.SpawnPiece(tagged(s, root*map[bool]int{true: 1}[piece]), nil)
		if !piece {
			e = s.Spawn(nil)
		}
		sightline.Set(s, e, Tag{tag})
		sightline.Set(s, e, sightline.Position{X: x})
		if s.Root(e) == e {
			sightline.Set(s, e, sightline.ScopeSight)
		}
		sightline.Set(s, e, Health{Points: 1})
		w.ids[tag] = worker.ID(tagged(worker.Server, tag))
	}
}

// view describes all that a client holds.
func view(c *sightlinetest.Client) map[int]string {
	held := map[int]string{}
	name := func(e sightline.Entity) any { return sightline.Get[Tag](c, e) }
	for e, tag := range sightline.All[Tag](c) {
		var target any
		if t := sightline.Get[Target](c, e); t != nil {
			target = name(t.Entity)
		}
		held[tag.N] += fmt.Sprint(
			sightline.Get[sightline.Position](c, e), sightline.Get[Health](c, e), sightline.Get[Secret](c, e), sightline.Get[Plan](c, e),
			" owner ", c.Owner(e), " root ", name(c.Root(e)), " parent ", name(c.Parent(e)), " target ", target)
	}
	return held
}
