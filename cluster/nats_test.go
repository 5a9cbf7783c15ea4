package cluster

import (
	"context"
	"fmt"
	"io"
	"math/rand/v2"
	"net"
	"os"
	"path/filepath"
	"reflect"
	"sync/atomic"
	"testing"
	"time"

	"github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sightline/sightline"
	"github.com/sightline/sightline/cluster/internal/store"
)

// A broker is a real NATS server that can be started again on the same port.
type broker struct {
	*Embedded
	t      *testing.T
	port   int
	folder string
}

func newBroker(t *testing.T, limits string) *broker {
	t.Parallel()
	b := &broker{t: t, port: steadyPort(t), folder: t.TempDir()}
	b.start("secret", limits)
	t.Cleanup(func() { b.Close() })
	return b
}

// steadyPort finds a free one below those that the system hands out, so that no connection takes it while its server is down.
func steadyPort(t *testing.T) int {
	var err error
	for range 100 {
		var listener net.Listener
		port := 12_000 + rand.IntN(18_000)
		listener, err = net.Listen("tcp", fmt.Sprint("127.0.0.1:", port))
		if err == nil {
			require.NoError(t, listener.Close())
			return port
		}
	}
	t.Fatal(err)
	return 0
}

func (b *broker) start(password, limits string) {
	options := &server.Options{}
	err := options.ProcessConfigString(fmt.Sprintf("accounts: {game: {jetstream: {%s}, users: [{user: node, password: %s}]}}", limits, password))
	require.NoError(b.t, err)
	options.Host, options.Port, options.StoreDir = "127.0.0.1", b.port, b.folder
	b.Embedded, err = embed(options)
	require.NoError(b.t, err)
}

func (b *broker) config() Config {
	c := gameConfig(1)
	c.URL, c.Lease, c.NATS = b.URL(), time.Second, []nats.Option{nats.UserInfo("node", "secret")}
	c.Options = append(c.Options, sightline.TickRate(10), sightline.OnFault(func(error) {}))
	return c
}

func (b *broker) worker(config Config) *Worker {
	w, err := NewWorker(b.t.Context(), config)
	require.NoError(b.t, err)
	b.t.Cleanup(w.w.Store.Close)
	return w
}

func (b *broker) jetStream() jetstream.JetStream {
	conn, err := nats.Connect(b.URL(), nats.UserInfo("node", "secret"))
	require.NoError(b.t, err)
	b.t.Cleanup(conn.Close)
	js, err := jetstream.New(conn)
	require.NoError(b.t, err)
	return js
}

func patiently(t *testing.T) context.Context {
	ctx, cancel := context.WithTimeout(t.Context(), 30*time.Second)
	t.Cleanup(cancel)
	return ctx
}

func nextID(t *testing.T, w *Worker) uint64 {
	id, err := w.w.Store.Counter("players").Next(patiently(t))
	require.NoError(t, err)
	require.NoError(t, w.w.Store.Tasks.Await(patiently(t), func() bool { return w.w.Store.Values.Seen() >= w.w.Store.Values.Written() }))
	return id
}

func TestAPowerCutEndsTheNodesAndGivesNoIDOrLayerTwice(t *testing.T) {
	b := newBroker(t, "")
	assert.True(t, b.server.JetStreamConfig().SyncAlways)
	config := b.config()
	config.Lease = time.Minute // NewLayer waits for half of one at most
	w := b.worker(config)
	require.EqualValues(t, 1, nextID(t, w))
	state, synced := filepath.Join(b.folder, "jetstream", "game", "streams", "KV_sightline-state"), t.TempDir()
	require.NoError(t, os.CopyFS(synced, os.DirFS(state)))
	layer, err := w.Server.NewLayer()
	require.NoError(t, err)
	require.EqualValues(t, 2, nextID(t, w))

	b.Close()
	require.NoError(t, os.RemoveAll(state))
	require.NoError(t, os.CopyFS(state, os.DirFS(synced)))
	b.start("secret", "")
	require.ErrorIs(t, w.Run(patiently(t)), store.ErrLost)
	w = b.worker(config)
	assert.EqualValues(t, 3, nextID(t, w))
	next, err := w.Server.NewLayer()
	require.NoError(t, err)
	assert.Equal(t, layer+1, next)
}

func TestALostStreamEndsTheNodesAndIsNotMadeAgain(t *testing.T) {
	for _, name := range []string{"sightline-journals", "KV_sightline-state"} {
		t.Run(name, func(t *testing.T) {
			b := newBroker(t, "")
			w := b.worker(b.config())
			nextID(t, w)
			require.NoError(t, b.jetStream().DeleteStream(t.Context(), name))
			require.ErrorContains(t, w.Run(patiently(t)), name+" is gone")
			_, err := NewWorker(t.Context(), b.config())
			require.ErrorIs(t, err, store.ErrLost)
		})
	}
}

func TestANodeOutlastsRefusedLogins(t *testing.T) {
	b := newBroker(t, "")
	config, refusals := b.config(), atomic.Int32{}
	config.NATS = append(config.NATS, nats.ErrorHandler(func(*nats.Conn, *nats.Subscription, error) { refusals.Add(1) }))
	w := b.worker(config)
	b.Close()
	b.start("another", "")
	require.Eventually(t, func() bool { return refusals.Load() > 2 }, 30*time.Second, 10*time.Millisecond)
	b.Close()
	b.start("secret", "")
	assert.EqualValues(t, 1, nextID(t, w))

	w.w.Store.Connection.NATS.Close()
	assert.ErrorContains(t, w.Run(patiently(t)), "ended for good")
}

func TestAnAccountsLimitsAreMetOrNamed(t *testing.T) {
	for name, limits := range map[string]string{"of a stream": "max_bytes_required: true, max_file: 1MB", "of the account": "max_file: 512KB"} {
		t.Run(name, func(t *testing.T) {
			b := newBroker(t, limits+", max_consumers: 20")
			config := b.config()
			config.Populate = func(sim *sightline.Sim, _ Region) {
				for tag := range 40 {
					assert.NoError(t, sightline.StoreOf[Loot](sim).Set(spawnAt(sim, tag, 1), Loot{[]string{string(make([]byte, 20_000))}}))
				}
			}
			assert.ErrorContains(t, b.worker(config).Run(patiently(t)), "NATS is full")
		})
	}
}

func TestARefusedConsumerIsAnError(t *testing.T) {
	b := newBroker(t, "")
	b.worker(b.config())
	js := b.jetStream()
	stream, err := js.Stream(t.Context(), "KV_sightline-state")
	require.NoError(t, err)
	limited := stream.CachedInfo().Config
	assert.Greater(t, limited.MaxConsumers, 1000)
	limited.MaxConsumers = 1
	_, err = js.UpdateStream(t.Context(), limited)
	require.NoError(t, err)
	_, err = NewGateway(patiently(t), b.config())
	assert.ErrorContains(t, err, "each node needs a consumer")
}

// A muffler carries connections to the test's server. Those that it has when it is cut stay open, and fall silent.
type muffler struct {
	cuts atomic.Int32
}

func (l *muffler) Dial(network, address string) (net.Conn, error) {
	far, err := net.Dial(network, address)
	if err != nil {
		return nil, err
	}
	near, middle := net.Pipe()
	cuts := l.cuts.Load()
	carry := func(to io.Writer, from io.Reader) {
		defer far.Close()
		for buffer := make([]byte, 1<<16); ; {
			size, err := from.Read(buffer)
			if err != nil || l.cuts.Load() != cuts {
				return
			}
			_, _ = to.Write(buffer[:size]) // the next read fails too
		}
	}
	go carry(far, middle)
	go carry(middle, far)
	return near, nil
}

func TestASilentServerIsLeftAndHoldsUpNoTick(t *testing.T) {
	needTime(t)
	b := newBroker(t, "")
	config, l := b.config(), &muffler{}
	config.NATS = append(config.NATS, nats.SetCustomDialer(l))
	w := b.worker(config)
	l.cuts.Add(1)
	for range 8 {
		w.w.Store.Connection.Publish("nobody", make([]byte, 1<<16))
	}
	assert.True(t, w.w.Store.Connection.Connected(), "publishing waited for the connection to break")
	assert.EqualValues(t, 1, nextID(t, w))
}

func TestALeaseThatNATSKeepsTooLongLapses(t *testing.T) {
	b := newBroker(t, "")
	w, js := b.worker(b.config()), b.jetStream()
	stream, err := js.Stream(t.Context(), "KV_sightline-leases")
	require.NoError(t, err)
	slow := stream.CachedInfo().Config
	slow.MaxAge = time.Hour // as if its clock had stepped back that far
	_, err = js.UpdateStream(t.Context(), slow)
	require.NoError(t, err)
	_, err = js.Publish(t.Context(), "$KV.sightline-leases.node.2", []byte(store.Serving))
	require.NoError(t, err)
	require.False(t, w.w.Store.Leases.Lapsed(t.Context(), "node.2"))
	require.Eventually(t, func() bool { return w.w.Store.Leases.Lapsed(t.Context(), "node.2") }, 30*time.Second, 50*time.Millisecond)
}

func TestRunningNodesAgreeOnTheirTerms(t *testing.T) {
	b := newBroker(t, "")
	var replicate [2]func(*sightline.Schema)
	{
		type Name struct {
			Text string `sightline:"maxlen=8"`
		}
		replicate[0] = func(s *sightline.Schema) { sightline.ReplicateStored[Name](s) }
	}
	{
		type Name struct {
			Text string `sightline:"maxlen=9"`
		}
		replicate[1] = func(s *sightline.Schema) { sightline.ReplicateStored[Name](s) }
	}
	config := func(name int) Config {
		c := b.config()
		c.Lease = time.Minute
		replicate[name](c.Schema)
		return c
	}
	first := b.worker(config(0))
	_, err := NewGateway(t.Context(), config(1))
	assert.ErrorContains(t, err, "Name")
	scoped := config(0)
	scoped.Options = append(scoped.Options, sightline.DefaultScope(sightline.ScopeSight))
	_, err = NewGateway(t.Context(), scoped)
	assert.ErrorContains(t, err, "DefaultScope")

	require.NoError(t, first.w.Members.Lease.Drop(t.Context()))
	b.worker(scoped)
	assert.ErrorContains(t, first.Run(patiently(t)), "started again without this node")
}

func TestCarriedTypesOfOneNameAreToldApart(t *testing.T) {
	b := newBroker(t, "")
	type Duration int64
	config := b.config()
	config.Lease, config.Carry = time.Minute, []reflect.Type{reflect.TypeFor[Duration](), reflect.TypeFor[time.Duration]()}
	b.worker(config)
	config.Carry = config.Carry[1:]
	_, err := NewWorker(t.Context(), config)
	assert.ErrorContains(t, err, "this node lacks the type Duration")
}
