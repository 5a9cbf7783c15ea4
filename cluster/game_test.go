package cluster

import (
	"cmp"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"os"
	"reflect"
	"slices"
	"strconv"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/sightline/sightline"
	"github.com/sightline/sightline/cluster/internal/node"
	"github.com/sightline/sightline/cluster/internal/store"
	"github.com/sightline/sightline/sightlinetest"
	"github.com/sightline/sightline/systems/audience"
	"github.com/sightline/sightline/transport"
)

// The tests' game is played on a strip of regions, each 10 wide.
type (
	Tag    struct{ N int }
	Health struct {
		Points int
		Cause  int `sightline:"-"`
	}
	Secret struct{ N int }          // for the owner
	Plan   struct{ N int }          // for the team
	Loot   struct{ Items []string } // for Openers
	Pace   struct{ DX float64 }     // for the server
	Target struct{ Entity sightline.Entity }
	// Steps and Openers are not in the schema, but are carried.
	Steps   struct{ count int }
	Openers map[sightline.PlayerID]bool

	Move   struct{ DX float64 }
	Order  struct{ N int }
	Notice struct{ N int }
	Damage struct {
		Points int
		From   sightline.Entity
	}
)

const regionSize = 10

func gameSchema() *sightline.Schema {
	s := sightline.NewSchema()
	sightline.Replicate[Tag](s)
	sightline.Replicate[Health](s)
	sightline.Replicate[Target](s)
	sightline.Replicate[Secret](s, audience.Owner)
	sightline.Replicate[Plan](s, audience.Team)
	sightline.Replicate[Pace](s, audience.Server)
	sightline.ReplicateStored[Loot](s, audience.Custom)
	sightline.RegisterInput[Move](s)
	sightline.RegisterCommand[Order](s)
	sightline.RegisterEvent[Notice](s)
	return s
}

func walk(sim *sightline.Sim) {
	for in := range sightline.Inputs[Move](sim) {
		sightline.Get[sightline.Position](sim, in.Entity).X += in.Value.DX
	}
}

func gameConfig(regions int) Config {
	return Config{
		Schema: gameSchema(), Grid: Grid{Size: regionSize, Columns: regions, Rows: 1}, Band: 4,
		Carry: []reflect.Type{reflect.TypeFor[Steps](), reflect.TypeFor[Openers]()},
		Options: []sightline.ServerOption{sightline.DefaultScope(sightline.ScopeEveryone), sightline.Authenticate(func(_ context.Context, name []byte) (string, error) {
			return string(name), nil
		})},
		Setup: func(server *sightline.Server) error {
			server.AddSystem(walk)
			server.AddSystem(func(sim *sightline.Sim) {
				for e, pace := range sightline.Simulated[Pace](sim) {
					at := sightline.Get[sightline.Position](sim, e)
					if to := at.X + pace.DX; to < 0 || to > float64(regions*regionSize) {
						pace.DX = -pace.DX
					}
					at.X += pace.DX
					sightline.Get[Steps](sim, e).count++
				}
			})
			sightline.OnTell(server, func(e sightline.Entity, d Damage) {
				sightline.Get[Health](server, e).Points -= d.Points
				sightline.Set(server, e, Target{d.From})
			})
			return sightline.SetRule[Loot](server, func(e sightline.Entity, p sightline.PlayerID, _ sightline.Entity) bool {
				openers, _ := sightline.StoreOf[Openers](server).Get(e)
				return openers[p]
			}, audience.Refresh(0))
		},
	}
}

func must(err error) {
	if err != nil {
		panic(err)
	}
}

// also adds to a config's Setup.
func also(config Config, setup func(*sightline.Server)) Config {
	first := config.Setup
	config.Setup = func(server *sightline.Server) error {
		setup(server)
		return first(server)
	}
	return config
}

func spawnAt(side *sightline.Sim, tag int, x float64) sightline.Entity {
	return side.Spawn(func(e sightline.Entity) {
		sightline.Set(side, e, Tag{tag})
		sightline.Set(side, e, sightline.Position{X: x})
	})
}

func spawnWalker(side *sightline.Sim, tag int, x, dx float64) sightline.Entity {
	e := spawnAt(side, tag, x)
	sightline.Set(side, e, Pace{dx})
	sightline.Set(side, e, Steps{})
	return e
}

func tagged(side sightline.Side, tag int) (found sightline.Entity) {
	for e, t := range sightline.All[Tag](side) {
		if t.N == tag {
			found = e
		}
	}
	return found
}

// A rig is a Local with clients.
type rig struct {
	*Local
	t      testing.TB
	game   *sightlinetest.Game
	faults []error
	// deaf has, for some nodes, the one whose messages a lossyTick loses.
	deaf map[*node.Node]*node.Node
}

func newRig(t testing.TB, config Config, workers, gateways int) *rig {
	r := &rig{t: t, game: sightlinetest.New(t, config.Schema)}
	config.Options = append(config.Options, sightline.Timeout(0), sightline.OnFault(func(err error) { r.faults = append(r.faults, err) }))
	var err error
	r.Local, err = NewLocal(t.Context(), config, workers, gateways)
	require.NoError(t, err)
	t.Cleanup(r.Close)
	r.game.TickAll = r.Tick
	return r
}

func (r *rig) step(ticks int) {
	r.t.Helper()
	r.game.Step(ticks)
	require.NoError(r.t, errors.Join(append(r.faults, r.game.TakeFaults()...)...))
}

func (r *rig) join(gateway int) *sightlinetest.Client {
	r.game.Server = r.Gateways[gateway].Server
	c := r.game.Join(transport.Faults{})
	require.NoError(r.t, r.Settle())
	return c
}

// authority returns the one worker that simulates a tag, or nil.
func (r *rig) authority(tag int) (server *sightline.Server, entity sightline.Entity) {
	r.t.Helper()
	require.NoError(r.t, r.Settle())
	for _, w := range r.Workers {
		if e := tagged(w.Server, tag); w.Server.Alive(e) && !w.Server.IsGhost(e) {
			require.Nil(r.t, server, "two workers simulate %d", tag)
			server, entity = w.Server, e
		}
	}
	return server, entity
}

func (r *rig) handovers() (count uint64) {
	for _, w := range r.Workers {
		count += w.Stats().Handovers
	}
	return count
}

// retire has a worker hand its regions over.
func (r *rig) retire(w *Worker) {
	w.w.Retire()
	for _, n := range r.nodes {
		require.NoError(r.t, n.Store.Tasks.Await(r.t.Context(), func() bool { return n.Members.State(w.w.Members.Self) == store.Retiring }))
	}
	for r.step(1); !w.w.Retired(); {
		r.step(1)
	}
	require.Zero(r.t, w.Stats().Regions)
}

// rollBack has a worker drop its regions, and take them from JetStream as it would a dead worker's.
func (r *rig) rollBack(w *Worker) {
	require.NoError(r.t, r.Settle())
	r.crash(w)
}

// crash is rollBack with no chance to store the calls made since the last tick.
func (r *rig) crash(w *Worker) {
	w.w.Claims.Lose(w.w.Regions.Held[0])
	r.faults = nil
	r.step(int(w.w.Clock.Heartbeat) + 3)
}

// lossyTick is Tick, but throws away the messages that lose picks.
func (r *rig) lossyTick(lose func() bool) error {
	var errs []error
	thin := func() {
		errs = append(errs, r.deliver())
		for _, n := range r.nodes {
			for range len(n.Network.Inbox) {
				message := <-n.Network.Inbox
				unheard := r.deaf[n] != nil && r.deaf[n].Members.Self == binary.LittleEndian.Uint64(message.Data)
				if !unheard && !lose() {
					n.Network.Inbox <- message
				}
			}
		}
	}
	thin()
	for _, w := range r.Workers {
		w.w.Listen()
	}
	for _, w := range r.Workers {
		errs = append(errs, w.w.Advance())
	}
	thin()
	for _, g := range r.Gateways {
		errs = append(errs, g.g.Step())
	}
	return errors.Join(errs...)
}

// unsettled reports that some entity or letter is on its way, or some node has yet to notice a loss.
func (r *rig) unsettled() bool {
	require.NoError(r.t, r.Settle())
	for _, n := range r.nodes {
		for _, p := range n.Network.Peers {
			other := r.nodes[slices.IndexFunc(r.nodes, func(other *node.Node) bool { return other.Members.Self == p.Node })]
			if !p.InStepWith(other.Network.Peer(n.Members.Self).Link) {
				return true
			}
		}
	}
	regions := 0
	for _, w := range r.Workers {
		waiting := len(w.w.Mailer.Arrived) + w.w.Unacked() + w.Stats().Leaving
		for _, region := range w.w.Regions.Held {
			regions, waiting = regions+1, waiting+len(region.Parcels)
		}
		if waiting > 0 {
			return true
		}
	}
	return regions < r.nodes[0].Config.Grid.Regions()
}

// forSeeds runs a test with so many seeds, or with as many as SEEDS says.
func forSeeds(t *testing.T, usual uint64, test func(t *testing.T, seed uint64)) {
	count, _ := strconv.ParseUint(os.Getenv("SEEDS"), 10, 64)
	t.Parallel()
	for seed := range cmp.Or(count, usual) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			t.Parallel()
			test(t, seed)
		})
	}
}
