package cluster

import (
	"context"
	"errors"
	"hash/crc32"
	"maps"
	"reflect"
	"slices"
	"testing"
	"time"

	"github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sightline/sightline"
	"github.com/sightline/sightline/cluster/internal/journal"
	"github.com/sightline/sightline/cluster/internal/letter"
	"github.com/sightline/sightline/cluster/internal/node"
	"github.com/sightline/sightline/cluster/internal/replica"
	"github.com/sightline/sightline/cluster/internal/store"
	"github.com/sightline/sightline/internal/codec"
	"github.com/sightline/sightline/sightlinetest"
	"github.com/sightline/sightline/systems/audience"
)

// A realm is a NATS server that outlasts its nodes.
type realm struct {
	t    *testing.T
	nats nats.Option
	tick uint64
}

func newRealm(t *testing.T) *realm {
	embedded, err := embed(&server.Options{DontListen: true})
	require.NoError(t, err)
	t.Cleanup(embedded.Close)
	return &realm{t: t, nats: nats.InProcessServer(embedded.server)}
}

func (m *realm) config(config Config) Config {
	config.NATS, config.Lease, config.Checkpoint, config.local = []nats.Option{m.nats}, localLease, localLease, true
	return config
}

// start runs a gateway and a worker in step.
func (m *realm) start(config Config) *rig {
	r := &rig{Local: &Local{}, t: m.t, game: sightlinetest.New(m.t, config.Schema)}
	m.t.Cleanup(r.Close)
	m.addGateway(r, config)
	m.addWorker(r, config)
	slices.Reverse(r.nodes)
	r.game.TickAll = r.Tick
	r.step(3)
	return r
}

func (m *realm) reporting(r *rig, config Config) Config {
	config.Options = append(slices.Clip(config.Options), sightline.Timeout(0), sightline.OnFault(func(err error) { r.faults = append(r.faults, err) }))
	return m.config(config)
}

func (m *realm) addGateway(r *rig, config Config) {
	g, err := NewGateway(m.t.Context(), m.reporting(r, config))
	require.NoError(m.t, err)
	r.Gateways = append(r.Gateways, g)
	m.add(r, g.g.Node)
}

func (m *realm) addWorker(r *rig, config Config) {
	w, err := NewWorker(m.t.Context(), m.reporting(r, config))
	require.NoError(m.t, err)
	r.Workers = append(r.Workers, w)
	m.add(r, w.w.Node)
}

func (m *realm) add(r *rig, n *node.Node) {
	n.Clock.Tick = m.tick
	if len(r.nodes) > 0 {
		n.Clock.Tick = r.nodes[0].Clock.Tick
	}
	r.nodes = append(r.nodes, n)
	r.awaitMembers()
}

// awaitMembers follows a change to the nodes.
func (r *rig) awaitMembers() {
	r.flushed = make([]uint64, len(r.nodes))
	for _, n := range r.nodes {
		require.NoError(r.t, n.Store.Tasks.Await(r.t.Context(), func() bool { return len(n.Members.Leases) == len(r.nodes) }))
	}
}

// stop writes no last checkpoint, so whatever happened is in the log.
func (m *realm) stop(r *rig) {
	m.tick = r.nodes[0].Clock.Tick + 100
	for _, n := range r.nodes {
		n.Leave()
	}
	*r.Local = Local{}
}

// contents changes with any write to the journals or the shared values.
func (m *realm) contents() (numbers []uint64) {
	conn, err := nats.Connect("", m.nats)
	require.NoError(m.t, err)
	defer conn.Close()
	js, err := jetstream.New(conn)
	require.NoError(m.t, err)
	for _, name := range []string{"sightline-journals", "KV_sightline-state"} {
		stream, err := js.Stream(m.t.Context(), name)
		require.NoError(m.t, err)
		numbers = append(numbers, stream.CachedInfo().State.LastSeq, stream.CachedInfo().State.Msgs)
	}
	return numbers
}

// refusal is what both kinds of node say of a config, neither of which may write anything.
func (m *realm) refusal(config Config) error {
	before := m.contents()
	_, gatewayErr := NewGateway(m.t.Context(), m.config(config))
	_, workerErr := NewWorker(m.t.Context(), m.config(config))
	require.Error(m.t, workerErr)
	require.EqualError(m.t, gatewayErr, workerErr.Error())
	require.Equal(m.t, before, m.contents())
	return workerErr
}

// patched is the tests' game with no systems, and with only the types that register gives it beside Tag.
func patched(regions int, register func(*sightline.Schema)) Config {
	config := gameConfig(regions)
	config.Schema, config.Setup, config.Carry = sightline.NewSchema(), func(*sightline.Server) error { return nil }, nil
	sightline.Replicate[Tag](config.Schema)
	register(config.Schema)
	return config
}

// storeCart leaves what the fixtures have: a cart that is hidden from player 1, its wheel, and one more object.
func storeCart(m *realm) {
	r := m.start(gameConfig(1))
	c, w := r.join(0), r.Workers[0].Server
	cart := spawnWalker(w.Sim, 1, 2, 0.5)
	_, err := w.SpawnPiece(cart, func(wheel sightline.Entity) {
		sightline.Set(w, wheel, Tag{2})
		sightline.Set(w, wheel, Target{cart})
	})
	require.NoError(m.t, err)
	sightline.Set(w, cart, Health{5, 9})
	require.NoError(m.t, sightline.StoreOf[Loot](w).Set(cart, Loot{[]string{"gem", "rope"}}))
	require.NoError(m.t, sightline.StoreOf[Openers](w).Set(cart, Openers{c.ID: true}))
	w.HideFrom(c.ID, cart)
	spawnAt(w.Sim, 3, 4)
	r.step(1)
	require.NoError(m.t, r.Settle())
	m.stop(r)
}

// storeFixture replaces the world of storeCart with the page of version 1.
func storeFixture(m *realm) {
	storeCart(m)
	g, err := NewGateway(m.t.Context(), m.config(gameConfig(1)))
	require.NoError(m.t, err)
	defer g.g.Leave()
	_, chunks, err := g.g.Store.Journals.Read(m.t.Context(), store.OfRegion(0))
	require.NoError(m.t, err)
	_, err = g.g.Store.Journals.Append(m.t.Context(), store.OfRegion(0), store.Last(chunks), readFixture(m.t, checkpointV1))
	require.NoError(m.t, err)
	g.g.Store.Journals.Trim(chunks)
}

var storedWorlds = map[string]func(*realm){"a log": storeCart, "version 1": storeFixture}

func TestAStoredWorldOpensWithAnotherSchema(t *testing.T) {
	type (
		Armor  struct{ Plates int }
		Health struct {
			Shield        float32
			Cause, Points int
		}
		Aim   struct{ Entity sightline.Entity }
		Pace  struct{ PerSecond int32 }
		pace1 struct{ DX float64 }
		Loot  struct {
			Gold  int
			Items []string
		}
	)
	next := func() Config {
		return patched(1, func(s *sightline.Schema) {
			sightline.Replicate[Armor](s)
			sightline.ReplicateStored[Health](s, audience.Team)
			sightline.Replicate[Aim](s, sightline.Formerly("Target"))
			sightline.Replicate[Pace](s, sightline.Migrate(1, func(old pace1) (Pace, error) { return Pace{int32(60 * old.DX)}, nil }))
			sightline.Persist[Loot](s)
			sightline.Persist[Openers](s)
			sightline.RegisterEvent[Damage](s)
			s.Discard("Steps")
		})
	}
	for name, write := range storedWorlds {
		t.Run(name, func(t *testing.T) {
			m := newRealm(t)
			write(m)
			for range 2 { // the second run must not migrate again
				r := m.start(next())
				w := r.Workers[0].Server
				cart, wheel := tagged(w, 1), tagged(w, 2)
				health, _ := sightline.StoreOf[Health](w).Get(cart)
				loot, _ := sightline.StoreOf[Loot](w).Get(cart)
				openers, _ := sightline.StoreOf[Openers](w).Get(cart)
				assert.Equal(t, []any{Health{Cause: 9, Points: 5}, Loot{Items: []string{"gem", "rope"}}, Openers{1: true}}, []any{health, loot, openers})
				assert.Equal(t, []any{cart, &Aim{cart}, &Pace{30}, &sightline.Position{X: 2.5}},
					[]any{w.Root(wheel), sightline.Get[Aim](w, wheel), sightline.Get[Pace](w, cart), sightline.Get[sightline.Position](w, cart)})
				assert.True(t, r.nodes[0].Engine.Viewers.Policies.WishOf(cart, 1).Hidden)

				c := r.join(0)
				r.step(2)
				assert.Equal(t, &Pace{30}, sightline.Get[Pace](c, tagged(c, 1)))
				m.stop(r)
			}
		})
	}
}

func TestASchemaThatWouldLoseStoredDataIsRefused(t *testing.T) {
	rest := func(s *sightline.Schema) {
		for _, name := range []string{"Target", "Pace", "Loot", "Steps", "Openers"} {
			s.Discard(name)
		}
	}
	for name, write := range storedWorlds {
		t.Run(name, func(t *testing.T) {
			m := newRealm(t)
			write(m)
			err := m.refusal(patched(1, rest))
			require.ErrorIs(t, err, sightline.ErrDataLoss)
			assert.ErrorContains(t, err, "the type Health is no longer in the schema")

			broken := errors.New("no such health")
			assert.ErrorIs(t, m.refusal(patched(1, func(s *sightline.Schema) {
				sightline.Replicate[Health](s, sightline.Migrate(1, func(h Health) (Health, error) { return h, broken }))
				rest(s)
			})), broken)

			err = m.refusal(patched(1, func(s *sightline.Schema) {
				type Health struct{ Points int }
				sightline.Replicate[Health](s)
				rest(s)
			}))
			require.ErrorIs(t, err, sightline.ErrDataLoss)
			assert.ErrorContains(t, err, map[string]string{"a log": "no longer a field Health.Cause", "version 1": "Health had other fields"}[name])

			w := m.start(gameConfig(1)).Workers[0].Server
			assert.Equal(t, &Health{5, 9}, sightline.Get[Health](w, tagged(w, 1)))
		})
	}
}

func TestOnlyAdditionsMayJoinRunningNodes(t *testing.T) {
	m := newRealm(t)
	with := func(register func(*sightline.Schema)) Config {
		return patched(1, func(s *sightline.Schema) {
			s.Prefab("wolf")
			register(s)
		})
	}
	pace := func(s *sightline.Schema) { sightline.Replicate[Pace](s, audience.Server) }
	order := sightline.RegisterCommand[Order]
	r := m.start(with(func(s *sightline.Schema) { pace(s); order(s) }))
	migrated := with(func(s *sightline.Schema) {
		sightline.Replicate[Pace](s, audience.Server, sightline.Migrate(1, func(p Pace) (Pace, error) { return p, nil }))
		order(s)
	})
	type (
		Pace  struct{ DX float32 }
		Order struct{ N, Extra int }
	)
	for want, config := range map[string]Config{
		"Pace has changed in other ways":   migrated,
		"other ways than by new fields":    with(func(s *sightline.Schema) { sightline.Replicate[Pace](s, audience.Server); order(s) }),
		"this node lacks the type Pace":    with(order),
		"has not registered command Order": with(pace),
		"Order.Extra, for which":           with(func(s *sightline.Schema) { pace(s); sightline.RegisterCommand[Order](s) }),
		"name new prefabs last":            patched(1, func(s *sightline.Schema) { pace(s); order(s); s.Prefab("bear"); s.Prefab("wolf") }),
		"Tag has another audience": {Schema: func() *sightline.Schema {
			s := sightline.NewSchema()
			sightline.Replicate[Tag](s, audience.Owner)
			s.Prefab("wolf")
			pace(s)
			return s
		}(), Grid: migrated.Grid, Band: migrated.Band, Options: migrated.Options},
	} {
		assert.ErrorContains(t, m.refusal(config), want)
	}
	m.stop(r)
	m.stop(m.start(migrated))
}

func TestStoredPrefabsKeepTheirNames(t *testing.T) {
	type Drops struct{ Chances map[sightline.PrefabID]int }
	withPrefabs := func(names ...string) Config {
		return patched(1, func(s *sightline.Schema) {
			sightline.Persist[Drops](s)
			for _, name := range names {
				s.Prefab(name)
			}
		})
	}
	m := newRealm(t)
	r := m.start(withPrefabs("wolf", "sheep"))
	w := r.Workers[0].Server
	wolf := spawnAt(w.Sim, 1, 5)
	sightline.Set(w, wolf, sightline.Prefab{ID: 1})
	require.NoError(t, sightline.StoreOf[Drops](w).Set(wolf, Drops{map[sightline.PrefabID]int{1: 10, 2: 20}}))
	r.step(2)
	m.stop(r)

	assert.ErrorContains(t, m.refusal(withPrefabs("bear")), "two keys of a map in Drops")
	w = m.start(withPrefabs("sheep", "bear", "wolf")).Workers[0].Server
	drops, _ := sightline.StoreOf[Drops](w).Get(tagged(w, 1))
	assert.Equal(t, map[sightline.PrefabID]int{3: 10, 1: 20}, drops.Chances)
	assert.Equal(t, &sightline.Prefab{ID: 3}, sightline.Get[sightline.Prefab](w, tagged(w, 1)))
}

// The checkpoint is written by hand, since a Local lets nothing stay under way.
func TestWhatIsUnderWayOpensWithAnotherSchema(t *testing.T) {
	m := newRealm(t)
	r := m.start(gameConfig(2))
	old := r.Workers[0]
	stays, leaves := spawnAt(old.Server.Sim, 1, 5), spawnAt(old.Server.Sim, 2, 6)
	sightline.Set(old.Server, leaves, Health{5, 9})
	r.step(1)
	from, to := uint64(old.ID(leaves)), uint64(old.ID(stays))
	image, err := journal.Load(t.Context(), old.w.Store.Journals, old.w.World.Format, 0, "")
	require.NoError(t, err)
	cargo := replica.AppendRecords(nil, slices.Values([]replica.Record{image.Entities[from]}))
	image.Parcels[1] = &journal.Parcel{To: 1, Tick: image.Tick, Cargo: cargo}
	delete(image.Entities, from)
	checkpoint := image.Checkpoint()
	told := letter.New(letter.Tell, 0, letter.TellBody{
		Type: letter.TypeName(reflect.TypeFor[Damage]()), Value: codec.Marshal(nil, &Damage{3, leaves}, old.w.World),
	}, nil)
	told.Entity, told.Sender, told.Serial = to, old.w.Members.Self, 1
	checkpoint.Mail = [][]byte{told.Bytes()}
	page := journal.Marshal(journal.Version, checkpoint)
	_, err = old.w.Store.Journals.Append(t.Context(), store.OfRegion(0), store.Last(image.Chunks), page)
	require.NoError(t, err)
	m.stop(r)

	type Damage struct {
		From   sightline.Entity
		Poison bool
		Points int
	}
	next := patched(2, func(s *sightline.Schema) { sightline.Replicate[Health](s) })
	assert.ErrorContains(t, m.refusal(next), "a Tell that has yet to be handled: stored data would be lost: the type Damage")

	var handled []Damage
	next = also(next, func(s *sightline.Server) {
		sightline.OnTell(s, func(_ sightline.Entity, d Damage) { handled = append(handled, d) })
	})
	r = m.start(next)
	r.step(3)
	w := r.Workers[0]
	assert.Equal(t, []Damage{{From: tagged(w.Server, 2), Points: 3}}, handled)
	assert.Equal(t, &Health{5, 9}, sightline.Get[Health](w.Server, tagged(w.Server, 2)))
}

func TestAnOwedEventOutlastsAChangeOfItsType(t *testing.T) {
	var notify func(*sightline.Server, sightline.Recipients) error
	m := newRealm(t)
	r := m.start(patched(1, func(s *sightline.Schema) {
		type Notice struct {
			N, Gone int16
			Of      sightline.PrefabID
		}
		sightline.RegisterEvent[Notice](s)
		sightline.RegisterEvent[Order](s)
		wolf := s.Prefab("wolf")
		notify = func(w *sightline.Server, to sightline.Recipients) error {
			return sightline.Emit(w, Notice{1, 2, wolf}, to)
		}
	}))
	c, w := r.join(0), r.Workers[0].Server
	r.step(2)
	require.NoError(t, notify(w, sightline.ToPlayers(c.ID)))
	require.NoError(t, sightline.Emit(w, Order{2}, sightline.ToPlayers(c.ID)))
	require.NoError(t, r.Tick()) // the client does not run, and so acks nothing
	m.stop(r)

	type Notice struct {
		Of   sightline.PrefabID
		Text string
		N    float64 `sightline:"min=0,max=9,step=0.5"`
	}
	next, err := NewWorker(t.Context(), m.config(patched(1, func(s *sightline.Schema) {
		s.Prefab("sheep")
		s.Prefab("wolf")
		sightline.RegisterEvent[Damage](s)
		sightline.RegisterEvent[Move](s)
		sightline.RegisterEvent[Notice](s)
	})))
	require.NoError(t, err)
	defer next.w.Leave()
	image, err := journal.Load(t.Context(), next.w.Store.Journals, next.w.World.Format, 0, "")
	require.NoError(t, err)
	assert.ErrorContains(t, image.Undeliverable, "event Order is no longer in the schema")
	require.Len(t, image.Events, 1)
	value, err := codec.Unmarshal[letter.OwedBody](image.Events[0].Value, nil)
	require.NoError(t, err)
	kind, notice, err := value.Decode(next.w.Engine.Snap.Schema.Events, nil)
	require.NoError(t, err)
	assert.Equal(t, &Notice{Of: 2, N: 1}, reflect.NewAt(kind.Type, notice).Interface())
}

// rewriteInVersion1 stops a rig whose one region has only entities, and stores those in a page of that version.
func (m *realm) rewriteInVersion1(r *rig) {
	n := r.nodes[0]
	image, err := journal.Load(m.t.Context(), n.Store.Journals, n.World.Format, 0, "")
	require.NoError(m.t, err)
	page := struct {
		Fingerprint                  uint32
		Whole, Final                 bool
		Writer, Tick, Serial         uint64
		Holders, Walls, RemovedWalls []byte
		Records, Parcels, Received   []byte
	}{
		Fingerprint: crc32.ChecksumIEEE(codec.Marshal(nil, &n.World.Format.Description, nil)), Whole: true, Final: true,
		Records: replica.AppendRecords(nil, maps.Values(image.Entities)),
	}
	_, err = n.Store.Journals.Append(m.t.Context(), store.OfRegion(0), store.Last(image.Chunks), journal.Marshal(1, &page))
	require.NoError(m.t, err)
	n.Store.Journals.Trim(image.Chunks)
	m.stop(r)
}

func TestFunctionsRelayedInputsAndPrefabsOpenWithAnotherSchema(t *testing.T) {
	type Motto struct{ Text string }
	functions := sightline.Functions(
		func(to []byte, value, _ *Motto) []byte { return append(to, value.Text...) },
		func(from []byte, value *Motto, _ bool) error { value.Text = string(from); return nil })
	for name, stop := range map[string]func(*realm, *rig){"a log": (*realm).stop, "version 1": (*realm).rewriteInVersion1} {
		t.Run(name, func(t *testing.T) {
			m := newRealm(t)
			r := m.start(patched(1, func(s *sightline.Schema) {
				sightline.ReplicateStored[Motto](s, functions)
				sightline.RegisterRelayedInput[Move](s)
				s.Prefab("wolf")
			}))
			w := r.Workers[0].Server
			wolf := spawnAt(w.Sim, 1, 5)
			sightline.Set(w, wolf, sightline.Prefab{ID: 1})
			sightline.Set(w, wolf, Move{1})
			require.NoError(t, sightline.StoreOf[Motto](w).Set(wolf, Motto{"\x02ab"})) // it would also pass for the plain encoding of "ab"
			r.step(1)
			require.NoError(t, r.Settle())
			require.NotNil(t, sightline.Get[Move](w, wolf))
			stop(m, r)

			type Move struct{ Jump bool }
			next := func(options ...sightline.ReplicateOption) Config {
				return patched(1, func(s *sightline.Schema) {
					sightline.Replicate[Health](s)
					sightline.ReplicateStored[Motto](s, options...)
					sightline.RegisterRelayedInput[Move](s)
					s.Prefab("sheep")
					s.Prefab("wolf")
				})
			}
			assert.ErrorContains(t, m.refusal(next()), "Motto is written by the game's own functions")
			w = m.start(next(functions)).Workers[0].Server
			motto, _ := sightline.StoreOf[Motto](w).Get(tagged(w, 1))
			assert.Equal(t, []any{Motto{"\x02ab"}, &sightline.Prefab{ID: 2}}, []any{motto, sightline.Get[sightline.Prefab](w, tagged(w, 1))})
			assert.Nil(t, sightline.Get[Move](w, tagged(w, 1)))
		})
	}
}

func TestTicksCountOnAfterAPatch(t *testing.T) {
	m := newRealm(t)
	// run stops a worker cleanly, at the first tick from a given one on in which it has the entity.
	run := func(config Config, from uint64) (tick uint64) {
		ctx, stop := context.WithTimeout(t.Context(), time.Minute)
		defer stop()
		w, err := NewWorker(ctx, m.config(also(config, func(s *sightline.Server) {
			s.AddSystem(func(sim *sightline.Sim) {
				if tick == 0 && sim.Now() >= from && !tagged(sim, 1).IsZero() {
					tick = sim.Now()
					stop()
				}
			})
		})))
		require.NoError(t, err)
		if err := w.Run(ctx); err != nil {
			require.ErrorIs(t, err, context.Canceled)
		}
		return tick
	}
	first := patched(1, func(*sightline.Schema) {})
	first.Populate = func(sim *sightline.Sim, _ Region) { spawnAt(sim, 1, 5) }
	stoppedAt := run(first, 20)
	require.NotZero(t, stoppedAt)
	assert.Greater(t, run(patched(1, func(s *sightline.Schema) { sightline.Replicate[Health](s) }), 0), stoppedAt)
}
