//go:build unix

package cluster_test

import (
	"context"
	"math"
	"math/rand/v2"
	"reflect"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/sightline/sightline"
	"github.com/sightline/sightline/bench/workload"
	"github.com/sightline/sightline/cluster"
	"github.com/sightline/sightline/ecs"
	"github.com/sightline/sightline/systems/audience"
	"github.com/sightline/sightline/transport"
)

// Each worker has a square with a tenth of the mmo3d workload, at the same density: 10,000 entities, of which one in
// five walks and turns over hills and one in a hundred is hurt in each tick, and 100 players who see 64 m. The squares make a strip.
const (
	entitiesEach, playersEach  = 10_000, 100
	usualSide, sight, tickRate = 648.0, 64, 30
	regionsASide               = 4
)

type (
	Body  struct{ Kind, Health uint8 }
	Ammo  struct{ Rounds uint16 }
	Stick struct{ X, Y int8 }
	// Course is a mover's, in radians and metres for each tick.
	Course struct{ Heading, Turn, Speed float32 }

	Transform = workload.Transform
	Motion    = workload.Motion
)

// unit is how far one step of a Stick moves a pawn.
const unit = 1.0 / 32

func schema() *sightline.Schema {
	s := sightline.NewSchema(sightline.Transform[Transform]("Pos.X", "Pos.Z", "Pos.Y"), sightline.Precision(workload.PositionStep))
	sightline.Replicate[Motion](s)
	sightline.Replicate[workload.Gait](s)
	sightline.Replicate[Body](s)
	sightline.Replicate[Ammo](s, audience.Owner)
	sightline.RegisterInput[Stick](s)
	return s
}

type world struct {
	*cluster.Local
	b      *testing.B
	side   float64
	random *rand.Rand
	// One entity in hurtOneIn is hurt in each tick.
	hurtOneIn int
	clients   []*sightline.Client
	// clientCPU is what the clients have taken, which is no part of the cluster's.
	clientCPU time.Duration
}

// newWorld has a square for each worker, with scale times the usual area.
func newWorld(b *testing.B, workers, gateways int, scale float64) *world {
	w := &world{b: b, side: math.Round(usualSide * math.Sqrt(scale)), random: rand.New(rand.NewPCG(1, 0)), hurtOneIn: 100}
	config := w.config(workers, scale)
	config.URL = onDisk(b)
	var err error
	w.Local, err = cluster.NewLocal(b.Context(), config, workers, gateways)
	require.NoError(b, err)
	b.Cleanup(w.Close)
	return w
}

// onDisk returns the URL of a new NATS server that syncs each write.
func onDisk(b *testing.B) string {
	server, err := cluster.Embed(0, b.TempDir())
	require.NoError(b, err)
	b.Cleanup(server.Close)
	return server.URL()
}

func (w *world) config(workers int, scale float64) cluster.Config {
	b, side := w.b, w.side
	return cluster.Config{
		Schema: schema(), Band: 16,
		Carry: []reflect.Type{reflect.TypeFor[Course]()}, Volatile: []reflect.Type{reflect.TypeFor[Course](), reflect.TypeFor[Motion]()},
		Grid: cluster.Grid{Size: side / regionsASide, Columns: regionsASide, Rows: regionsASide * workers},
		Options: []sightline.ServerOption{
			sightline.TickRate(tickRate), sightline.DefaultScope(sightline.ScopeSight), sightline.Threads(1),
			sightline.OnFault(func(err error) { b.Error(err) }),
			sightline.Authenticate(func(context.Context, []byte) (string, error) { return "", nil }),
		},
		Setup: func(server *sightline.Server) error {
			server.AddSystem(func(sim *sightline.Sim) { w.simulate(sim, side*float64(workers)) })
			return nil
		},
		Populate: func(sim *sightline.Sim, r cluster.Region) {
			for i := range int(scale*entitiesEach) / regionsASide / regionsASide {
				if e := w.spawn(sim, r.X, r.Y, r.Size); i%5 == 0 {
					w.setOff(sim, e)
				}
			}
		},
	}
}

func (w *world) spawn(sim *sightline.Sim, x, y, size float64) sightline.Entity {
	along := func(from float64) float32 { return float32(from + size*w.random.Float64()) }
	return sim.Spawn(func(e sightline.Entity) {
		sightline.Set(sim, e, Transform{Pos: workload.Vec3{X: along(x), Z: along(y)}, Rot: workload.Quat{W: 1}})
		sightline.Set(sim, e, Body{uint8(w.random.IntN(8)), 100})
	})
}

// setOff makes a mover, which walks, jogs or runs. Half of them turn.
func (w *world) setOff(sim *sightline.Sim, e sightline.Entity) {
	gait, turn := 1+w.random.IntN(3), float32(w.random.IntN(2))*(w.random.Float32()-0.5)/10
	sightline.Set(sim, e, Course{2 * math.Pi * w.random.Float32(), turn, 0.025 * float32(int(1)<<gait)})
	sightline.Set(sim, e, workload.Gait{ID: uint8(gait)})
	sightline.Set(sim, e, Motion{})
}

func (c *Course) walk(t *Transform, m *Motion, width, length float32) {
	c.Heading += c.Turn
	halfSin, halfCos := math.Sincos(float64(c.Heading) / 2)
	sin, cos := float32(2*halfSin*halfCos), float32(1-2*halfSin*halfSin)
	step := workload.Vec3{X: c.Speed * sin, Y: c.Speed * sin * cos / 4, Z: c.Speed * cos}
	to := workload.Vec3{X: t.Pos.X + step.X, Y: t.Pos.Y + step.Y, Z: t.Pos.Z + step.Z}
	if to.X < 0 || to.X >= width || to.Z < 0 || to.Z >= length {
		c.Heading += math.Pi
		return
	}
	t.Pos, t.Rot = to, workload.Quat{Y: float32(halfSin), W: float32(halfCos)}
	m.Velocity = workload.Vec3{X: step.X * tickRate, Y: step.Y * tickRate, Z: step.Z * tickRate}
}

func (w *world) simulate(sim *sightline.Sim, length float64) {
	places, motions, courses := sightline.ComponentID[Transform](sim), sightline.ComponentID[Motion](sim), sightline.ComponentID[Course](sim)
	for q := sim.Query(places, motions, courses); q.Next(); {
		(*Course)(q.Get(courses)).walk((*Transform)(q.Get(places)), (*Motion)(q.Get(motions)), float32(w.side), float32(length))
	}
	bodies := sightline.ComponentID[Body](sim)
	q := sim.Query(bodies)
	for more := q.Step(1 + int(sim.Now())%w.hurtOneIn); more; more = q.Step(w.hurtOneIn) {
		body := (*Body)(q.Get(bodies))
		body.Health = (body.Health + 99) % 100
	}
	for in := range sightline.Inputs[Stick](sim) {
		at := &sightline.Get[Transform](sim, in.Entity).Pos
		at.X, at.Z = at.X+unit*float32(in.Value.X), at.Z+unit*float32(in.Value.Y)
	}
}

// join puts a pawn in a worker's square, and its client on a gateway.
func (w *world) join(worker, gateway int) {
	front, home := w.Gateways[gateway].Server, w.Workers[worker].Server
	player := front.AddPlayer()
	serverEnd, clientEnd := transport.Pipe()
	require.NoError(w.b, front.Connect(player, serverEnd))
	w.addClient(clientEnd)

	pawn := w.spawn(home.Sim, 0, w.side*float64(worker), w.side)
	sightline.Set(home, pawn, sightline.Owner{Player: player})
	sightline.Set(home, pawn, ecs.Pawn{Player: player})
	sightline.Set(home, pawn, sightline.Sight{Radius: sight})
	sightline.Set(home, pawn, Ammo{1000})
}

func (w *world) addClient(clientEnd transport.Conn) {
	c, err := sightline.NewClient(sightline.NewWorld(), schema(), clientEnd)
	require.NoError(w.b, err)
	stick := Stick{int8(w.random.IntN(13) - 6), int8(w.random.IntN(13) - 6)}
	sightline.ProvideInput(c, func(sightline.Entity) (Stick, bool) { return stick, true })
	w.clients = append(w.clients, c)
}

// clear despawns all that was populated.
func (w *world) clear() {
	for _, worker := range w.Workers {
		for e := range sightline.Simulated[Body](worker.Server) {
			worker.Server.Despawn(e)
		}
	}
}

func (w *world) step(ticks int) {
	for range ticks {
		require.NoError(w.b, w.Tick())
		began := time.Now()
		for _, c := range w.clients {
			if err := c.Update(); err != nil {
				w.b.Fatal(err)
			}
		}
		w.clientCPU += time.Since(began)
	}
}

// A reading is running totals.
type reading struct {
	workers, gateways cluster.Stats
	// cpu is the whole process's but for the clients, so it counts NATS, the garbage collector and a Local's waiting.
	cpu time.Duration
}

func (w *world) read() (r reading) {
	add := func(total *cluster.Stats, stats cluster.Stats) {
		total.Busy += stats.Busy
		total.Known += stats.Known
		total.Handovers += stats.Handovers
		total.BytesSent += stats.BytesSent
		total.BytesReceived += stats.BytesReceived
		total.BytesJournaled += stats.BytesJournaled
	}
	for _, worker := range w.Workers {
		add(&r.workers, worker.Stats())
	}
	for _, gateway := range w.Gateways {
		add(&r.gateways, gateway.Stats())
	}
	var usage syscall.Rusage
	require.NoError(w.b, syscall.Getrusage(syscall.RUSAGE_SELF, &usage))
	r.cpu = time.Duration(usage.Utime.Nano()+usage.Stime.Nano()) - w.clientCPU
	return r
}
