package prediction

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	sl "github.com/sightline/sightline"
	"github.com/sightline/sightline/sightlinetest"
	"github.com/sightline/sightline/spatial"
	"github.com/sightline/sightline/transport"
)

type (
	// Body is a position that turns.
	Body struct {
		X, Y, Z float32
		Turn    [4]float32 `sightline:"quaternion,precision=0.1"`
	}
	// Stance has one field of each kind that is drawn in its own way.
	Stance struct {
		Yaw      float64 `sightline:"angle=degrees,precision=0.1"`
		Lean     float64
		Zoom     float32 `sightline:"discrete"`
		Charge   int32   `sightline:"glide"`
		Weapon   uint8
		Crouched bool
	}
	// Shield comes and goes.
	Shield struct{ Power float64 }
	// Trigger names the frame that was on the screen.
	Trigger struct{ Frame int }
)

// A sighting is all that a frame shows of one entity.
type sighting struct {
	Body            Body
	Stance          Stance
	Shield          Shield
	World           spatial.Point
	Drawn, Shielded bool
}

type screen struct {
	tick      float64
	sightings map[int]sighting
}

// An update is the lean that a client got of an entity, with the frame that brought it.
type update struct {
	tick uint64
	lean float64
}

// gallery has targets that do all that can break a timeline, and one player who shoots at each in every tick.
type gallery struct {
	*sightlinetest.Game
	t      *testing.T
	random *rand.Rand
	client *sightlinetest.Client

	targets   []sl.Entity
	teleports map[int][]uint64
	updates   map[int][]update
	screens   []screen
	// lossless and current say what the model can be exact about.
	lossless, current bool
	shots, modelled   int
}

const (
	galleryTargets = 24
	// Those before firstRestless lean on in every tick, and are never hidden or attached.
	firstRestless = 8
)

func newGallery(t *testing.T, seed uint64) *gallery {
	schema := sl.NewSchema(sl.Precision(step), sl.Transform[Body]("X", "Z", "Y"))
	sl.Replicate[Mark](schema)
	sl.Replicate[Stance](schema, sl.Compensated)
	sl.Replicate[Shield](schema, sl.Compensated)
	sl.RegisterInput[Trigger](schema)
	g := &gallery{t: t, random: rand.New(rand.NewPCG(seed, 16)), teleports: map[int][]uint64{}, updates: map[int][]update{}}
	rate := []int{20, 30, 60}[g.random.IntN(3)]
	options := []sl.ServerOption{sl.TickRate(rate), sl.LagCompensation(time.Second * 59 / time.Duration(rate))}
	switch seed % 3 {
	case 1:
		options = append(options, sl.SlowBeyond(5, 2+g.random.IntN(9)))
	case 2:
		options = append(options, sl.Budget(rate*(250+g.random.IntN(200))))
	default:
		g.current = true
		options = append(options, sl.NoCongestionControl())
	}
	faults := transport.Faults{Delay: g.random.IntN(5), Jitter: g.random.IntN(4)}
	if seed%2 == 1 {
		faults.Loss = 0.1 * g.random.Float64()
	}
	g.lossless = faults.Loss == 0 && faults.Jitter == 0
	g.Game = sightlinetest.New(t, schema, options...)
	g.client = g.Join(faults, sl.TeleportSpeed(float64(2+g.random.IntN(20))))
	pawn := g.Spawn(func(e sl.Entity) { sl.Set(g, e, sl.Owner{Player: g.client.ID}) }, sl.ComponentID[Body](g))
	g.SetPawn(g.client.ID, pawn)
	for n := range galleryTargets {
		g.targets = append(g.targets, g.Spawn(func(e sl.Entity) {
			sl.Set(g, e, Mark{n})
			sl.Set(g, e, Body{X: float32(n), Turn: [4]float32{3: 1}})
		}, sl.ComponentID[Stance](g)))
	}
	g.AddSystem(g.judge)
	g.AddSystem(g.move)
	sl.ProvideInput(g.client.Client, func(sl.Entity) (Trigger, bool) { return Trigger{len(g.screens) - 1}, len(g.screens) > 0 })
	sl.OnChanged[Stance](g.client.Client, func(e sl.Entity) {
		n := sl.Get[Mark](g.client, e).N
		g.updates[n] = append(g.updates[n], update{g.client.Stats().ServerTick, sl.Get[Stance](g.client, e).Lean})
	})
	return g
}

func (g *gallery) move(sim *sl.Sim) {
	for n, e := range g.targets {
		if n >= firstRestless && (sim.Now()/25+uint64(n))%3 == 0 {
			continue
		}
		body, stance, time := sl.Get[Body](sim, e), sl.Get[Stance](sim, e), float64(sim.Now())+float64(n)
		sin, cos := math.Sincos(time / 9)
		body.X, body.Z, body.Turn = body.X+float32(sin)/2, body.Z+g.random.Float32()-0.5, [4]float32{1: float32(sin), 3: float32(cos)}
		*stance = Stance{time * 23, stance.Lean + 1 + g.random.Float64(), float32(time), int32(time * 10), uint8(time / 7), sin > 0}
		g.surprise(sim, n, e)
	}
}

func (g *gallery) surprise(sim *sl.Sim, n int, e sl.Entity) {
	switch dice := g.random.IntN(200); {
	case dice == 0:
		sl.Get[Body](sim, e).Y += 3
		sim.Teleport(e)
		g.teleports[n] = append(g.teleports[n], sim.Now())
	case dice == 1:
		sl.Get[Body](sim, e).Y += float32(g.random.IntN(1000))
	case dice < 5:
		sl.Set(sim, e, Shield{g.random.Float64()})
	case dice < 7:
		sl.Remove[Shield](sim, e)
	case n < firstRestless:
	case dice == 7:
		require.NoError(g.t, sim.Attach(e, g.targets[g.random.IntN(firstRestless)]))
	case dice == 8:
		require.NoError(g.t, sim.Attach(e, sl.Entity{}))
	case dice == 9:
		sim.HideFrom(g.client.ID, e)
	case dice < 20:
		sim.ShowTo(g.client.ID, e)
	}
}

func (g *gallery) draw() {
	c := g.client.Client
	s := screen{c.DrawnTick(), map[int]sighting{}}
	for e, body := range sl.AllDrawn[Body](c) {
		if mark := sl.Get[Mark](c, e); mark != nil {
			seen := sighting{Body: *body}
			seen.Stance, seen.Drawn = sl.Drawn[Stance](c, e)
			seen.Shield, seen.Shielded = sl.Drawn[Shield](c, e)
			seen.World, _ = c.DrawInWorld(e)
			require.NotContains(g.t, s.sightings, mark.N, "it is drawn twice")
			s.sightings[mark.N] = seen
			g.compareWithModel(mark.N, s.tick, seen.Stance.Lean)
		}
	}
	g.screens = append(g.screens, s)
}

// compareWithModel interpolates the updates that have come, in the plainest way.
func (g *gallery) compareWithModel(n int, tick, lean float64) {
	updates := g.updates[n]
	next := slices.IndexFunc(updates, func(u update) bool { return float64(u.tick) > tick })
	if n >= firstRestless || next < 1 {
		return
	}
	from, to := updates[next-1], updates[next]
	want := from.lean + (to.lean-from.lean)*(tick-float64(from.tick))/float64(to.tick-from.tick)
	if slices.ContainsFunc(g.teleports[n], func(at uint64) bool { return from.tick < at && at <= to.tick }) {
		want = from.lean
	}
	// After frames were lost for good, a lagging entity's glide starts at the last frame that came.
	exact := (g.lossless || g.current) && to.tick-from.tick <= 32
	if exact && math.Abs(want-lean) > 1e-9 || lean < from.lean || lean > to.lean {
		require.Fail(g.t, "not the interpolation", "target %d at %v: %v, between %v and %v", n, tick, lean, from, to)
	}
	g.modelled++
}

func (g *gallery) judge(sim *sl.Sim) {
	for in := range sl.Inputs[Trigger](sim) {
		s := g.screens[in.Value.Frame]
		if s.tick < float64(sim.Now())-59 {
			continue
		}
		require.InDelta(g.t, s.tick, in.ViewTick, 0)
		for n, e := range g.targets {
			var seen sighting
			seen.Body, _ = sl.Seen[Body](sim, in.Player, e, in.ViewTick)
			seen.Stance, seen.Drawn = sl.Seen[Stance](sim, in.Player, e, in.ViewTick)
			seen.Shield, seen.Shielded = sl.Seen[Shield](sim, in.Player, e, in.ViewTick)
			seen.World, _ = sim.SeenInWorld(in.Player, e, in.ViewTick)
			// A removal may be late, but the server counts a target as hidden from the tick that hid it.
			if seen != s.sightings[n] && (seen.Drawn || g.current && g.lossless || n < firstRestless) {
				require.Equal(g.t, s.sightings[n], seen, "target %d, drawn at %v and shot in %d", n, s.tick, sim.Now())
			}
			if seen.Drawn {
				g.shots++
			}
		}
	}
}

func TestOneMomentIsDrawnAndEveryExactShotHits(t *testing.T) {
	for seed := range seeds(6) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			g := newGallery(t, seed)
			tick := time.Second / time.Duration(g.TickRate())
			frame, ahead := time.Second/time.Duration(15+g.random.IntN(130)), time.Duration(0)
			for range 250 {
				require.NoError(t, g.Tick())
				for ahead += tick; ahead > 0; ahead -= frame {
					require.NoError(t, g.client.Advance(frame))
					g.draw()
				}
				g.client.Link.Advance()
			}
			require.Greater(t, g.shots, 1500)
			require.Greater(t, g.modelled, 200)
		})
	}
}
