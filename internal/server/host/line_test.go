package host_test

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sightline/sightline"
	"github.com/sightline/sightline/sightlinetest"
	"github.com/sightline/sightline/transport"
)

// megabit is a line's rate in bytes per tick.
const megabit = 1_000_000 / 8 / sightline.DefaultTickRate

// A narrowLine passes so many bytes in each tick, and drops what its queue cannot hold. With a rate of 0 it passes all.
type narrowLine struct {
	transport.Conn
	rate, queueTicks int
	queue            [][]byte
	queued, credit   int
}

func (l *narrowLine) Send(packet []byte) error {
	if l.rate == 0 || l.queued+len(packet) <= l.rate*l.queueTicks {
		l.queue, l.queued = append(l.queue, slices.Clone(packet)), l.queued+len(packet)
	}
	return nil
}

func (l *narrowLine) advance() {
	l.credit += l.rate
	for len(l.queue) > 0 && (l.rate == 0 || len(l.queue[0]) <= l.credit) {
		_ = l.Conn.Send(l.queue[0])
		l.credit, l.queued, l.queue = l.credit-len(l.queue[0]), l.queued-len(l.queue[0]), l.queue[1:]
	}
	if len(l.queue) == 0 {
		l.credit = 0
	}
}

// field has entities that everyone receives, some of which wander at random, and one client behind a line.
type field struct {
	*sightlinetest.Game
	t      *testing.T
	line   *narrowLine
	link   *transport.Link
	client *sightline.Client
	held   int
}

func newField(t *testing.T, entities, movers int, line narrowLine, faults transport.Faults, options ...sightline.ServerOption) *field {
	schema := sightline.NewSchema(sightline.Precision(0.01))
	f := &field{Game: sightlinetest.New(t, schema, options...), t: t, line: &line, link: transport.NewLink(2, faults)}
	random, all := rand.New(rand.NewPCG(1, 1)), make([]sightline.Entity, entities)
	for i := range all {
		all[i] = f.Spawn(nil)
		sightline.Set(f, all[i], sightline.Position{X: random.Float64() * 1000, Y: random.Float64() * 1000})
	}
	f.AddSystem(func(sim *sightline.Sim) {
		for _, e := range all[:movers] {
			at := sightline.Get[sightline.Position](sim, e)
			at.X, at.Y = at.X+random.Float64()/5-0.1, at.Y+random.Float64()/5-0.1
		}
	})
	line.Conn = f.link.ServerEnd()
	require.NoError(t, f.Connect(f.AddPlayer(), f.line))
	var err error
	f.client, err = sightline.NewClient(sightline.NewWorld(), schema, f.link.ClientEnd())
	require.NoError(t, err)
	f.client.OnSpawned(func(sightline.Entity) { f.held++ })
	return f
}

// run returns, in order, how many ticks old the client's newest frame was in each tick.
func (f *field) run(ticks int) (ages []int) {
	for range ticks {
		require.NoError(f.t, f.Tick())
		f.line.advance()
		require.NoError(f.t, f.client.Update())
		f.link.Advance()
		ages = append(ages, int(f.Now()-f.client.Stats().ServerTick))
	}
	slices.Sort(ages)
	return ages
}

func (f *field) join(entities int) (bytes int) {
	for f.held < entities {
		require.Less(f.t, f.Now(), uint64(1500), "the client holds only %d", f.held)
		f.run(1)
	}
	return int(f.Stats().BytesSent)
}

func TestAJoinFitsANarrowLine(t *testing.T) {
	const entities = 20_000
	size := newField(t, entities, 0, narrowLine{}, transport.Faults{}).join(entities)
	for _, queueTicks := range []int{1, 6, 60} {
		f := newField(t, entities, 0, narrowLine{rate: megabit, queueTicks: queueTicks}, transport.Faults{Delay: 2})
		bytes := f.join(entities)
		t.Logf("queue %d: %d bytes of %d in %d ticks of %d", queueTicks, bytes, size, f.Now(), size/megabit)
		assert.Less(t, bytes, 2*size, "a queue of %d ticks", queueTicks)
		assert.Less(t, int(f.Now()), 3*size/megabit, "a queue of %d ticks", queueTicks)
	}
}

func TestABusyWorldStaysFreshOnANarrowLine(t *testing.T) {
	const entities, ticks = 2000, 600
	for _, queueTicks := range []int{6, 60} {
		f := newField(t, entities, entities, narrowLine{rate: megabit, queueTicks: queueTicks}, transport.Faults{Delay: 1})
		f.run(120)
		before := f.client.Stats().BytesReceived
		ages := f.run(ticks)
		used := int(f.client.Stats().BytesReceived-before) / ticks
		t.Logf("queue %d: ages %d %d %d, %d bytes of %d", queueTicks, ages[ticks/2], ages[ticks*9/10], ages[ticks-1], used, megabit)
		assert.LessOrEqual(t, ages[ticks-1], 12, "a queue of %d ticks", queueTicks)
		assert.Greater(t, used, megabit*2/3, "a queue of %d ticks", queueTicks)
	}
}

func TestNeitherLossNorJitterThrottlesAWideLine(t *testing.T) {
	for _, faults := range []transport.Faults{{Delay: 3, Loss: 0.05}, {Delay: 3, Loss: 0.2}, {Delay: 2, Jitter: 4}} {
		f := newField(t, 1000, 1000, narrowLine{}, faults)
		f.run(150)
		before := f.Stats().Players[0].FullFrames
		f.run(300)
		assert.Less(t, f.Stats().Players[0].FullFrames-before, uint64(10), "%+v", faults)
	}
}

func TestALongerRouteThrottlesOnlyBriefly(t *testing.T) {
	f := newField(t, 1000, 1000, narrowLine{}, transport.Faults{Delay: 1})
	f.run(60)
	f.link.SetFaults(transport.Faults{Delay: 8}, transport.Faults{Delay: 8})
	f.run(150)
	before := f.Stats().Players[0].FullFrames
	f.run(60)
	assert.Equal(t, before, f.Stats().Players[0].FullFrames)
}

func TestWithoutCongestionControlAJoinTakesWholeFrames(t *testing.T) {
	f := newField(t, 3000, 0, narrowLine{}, transport.Faults{}, sightline.NoCongestionControl())
	f.run(1)
	assert.Equal(t, 3000, f.held)
}

func TestFramesCostNoMoreOnALongRoundTrip(t *testing.T) {
	var bytes []uint64
	for _, delay := range []int{0, 15} {
		f := newField(t, 200, 100, narrowLine{}, transport.Faults{Delay: delay})
		f.run(100)
		before := f.Stats().BytesSent
		f.run(100)
		bytes = append(bytes, f.Stats().BytesSent-before)
	}
	assert.Equal(t, bytes[0], bytes[1])
}
