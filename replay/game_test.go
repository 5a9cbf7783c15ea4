package replay

import (
	"bytes"
	"errors"
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/sightline/sightline"
	"github.com/sightline/sightline/spatial"
	"github.com/sightline/sightline/systems/audience"
	"github.com/sightline/sightline/transport"
)

type (
	// Tag is unique, and never changes.
	Tag   struct{ N int32 }
	Heat  struct{ Level int16 }
	Aim   struct{ At sightline.Entity }
	Purse struct{ Coins int32 }
	Rumor struct{ Level int8 }
	Plan  struct {
		Text string
		For  sightline.Entity
	}
	Sign struct{ Text string }
	// Scroll is written by the game's own functions.
	Scroll struct{ Text string }
	Bang   struct {
		N  int32
		By sightline.Entity
	}
)

const tickRate = 4 // so that a short match has many blocks and key frames

func newSchema() *sightline.Schema {
	s := sightline.NewSchema(sightline.Precision(0.25))
	sightline.Replicate[Tag](s)
	sightline.Replicate[Heat](s)
	sightline.Replicate[Aim](s)
	sightline.Replicate[Purse](s, audience.Owner)
	sightline.Replicate[Rumor](s, audience.Custom)
	sightline.ReplicateStored[Plan](s, audience.Team)
	sightline.ReplicateStored[Sign](s)
	sightline.ReplicateStored[Scroll](s, sightline.Functions(writeScroll, readScroll))
	sightline.RegisterEvent[Bang](s)
	return s
}

// writeScroll relies on a scroll's only ever growing.
func writeScroll(to []byte, value, base *Scroll) []byte {
	if base != nil {
		return append(to, strings.TrimPrefix(value.Text, base.Text)...)
	}
	return append(to, value.Text...)
}

func readScroll(from []byte, value *Scroll, _ bool) error {
	value.Text += string(from)
	return nil
}

// A watcher notes all that a game could see of one client.
type watcher struct {
	*sightline.Client
	news []string
}

// A sight is what a watcher had at one tick.
type sight struct {
	World map[int32]string
	News  []string
}

func watch(c *sightline.Client) *watcher {
	w := &watcher{Client: c}
	note := func(what ...any) { w.news = append(w.news, fmt.Sprintln(what...)) }
	c.OnSpawned(func(e sightline.Entity) { note("spawned", w.tag(e)) })
	c.OnRemoved(func(e sightline.Entity, why sightline.Reason) { note("removed", w.tag(e), why) })
	c.OnStale(func(e sightline.Entity, stale bool) { note("stale", w.tag(e), stale) })
	sightline.OnEvent(c, func(b Bang) { note("bang", b.N, w.tag(b.By)) })
	return w
}

func (w *watcher) tag(e sightline.Entity) int32 {
	if tag := sightline.Get[Tag](w.Client, e); tag != nil {
		return tag.N
	}
	return 0
}

func (w *watcher) look() sight {
	c := w.Client
	s := sight{World: map[int32]string{0: fmt.Sprint("team ", c.Team(c.Player()), " pawn ", w.tag(c.Pawn(c.Player())))}}
	for e, tag := range sightline.All[Tag](c) {
		stale := sightline.Get[sightline.Stale](c, e) != nil
		plan, _ := sightline.StoreOf[Plan](c).Get(e)
		sign, _ := sightline.StoreOf[Sign](c).Get(e)
		scroll, _ := sightline.StoreOf[Scroll](c).Get(e)
		text := fmt.Sprintln(sightline.Get[sightline.Position](c, e), sightline.Get[Heat](c, e), sightline.Get[Purse](c, e),
			sightline.Get[Rumor](c, e), plan.Text, w.tag(plan.For), sign, scroll, "owner", c.Owner(e), "root", w.tag(c.Root(e)),
			"parent", w.tag(c.Parent(e)), "stale", stale)
		if aim := sightline.Get[Aim](c, e); aim != nil && !stale { // after a seek, what is stale has no references
			text += fmt.Sprint("aim ", w.tag(aim.At))
		}
		s.World[tag.N] = text
	}
	slices.Sort(w.news)
	s.News, w.news = w.news, nil
	return s
}

// A match is a random game, with what its live clients had at each tick.
type match struct {
	t        testing.TB
	server   *sightline.Server
	random   *rand.Rand
	entities []sightline.Entity
	tags     int32
	players  []sightline.PlayerID
	watchers []*watcher
	seen     map[sightline.PlayerID]map[uint64]sight
}

func newServer(t testing.TB, options ...sightline.ServerOption) *sightline.Server {
	options = append([]sightline.ServerOption{
		sightline.TickRate(tickRate), sightline.DefaultScope(sightline.ScopeSight), sightline.Timeout(0), sightline.NoCongestionControl(),
		sightline.OnFault(func(err error) { t.Error(err) }),
	}, options...)
	server, err := sightline.NewServer(sightline.NewWorld(), newSchema(), options...)
	require.NoError(t, err)
	return server
}

func connect(t testing.TB, server *sightline.Server, player sightline.PlayerID) *watcher {
	serverEnd, clientEnd := transport.Pipe()
	client, err := sightline.NewClient(sightline.NewWorld(), newSchema(), clientEnd)
	require.NoError(t, errors.Join(err, server.Connect(player, serverEnd)))
	return watch(client)
}

// newMatch has three players, and then a spectator of everything.
func newMatch(t testing.TB, seed uint64) *match {
	m := &match{t: t, server: newServer(t), random: rand.New(rand.NewPCG(seed, 1)), seen: map[sightline.PlayerID]map[uint64]sight{}}
	s := m.server
	require.NoError(t, sightline.SetRule[Rumor](s, func(e sightline.Entity, player sightline.PlayerID, _ sightline.Entity) bool {
		return (int(player)+int(sightline.Get[Rumor](s, e).Level))%2 == 0
	}))
	for i := range 4 {
		player := s.AddPlayer()
		m.players, m.watchers, m.seen[player] = append(m.players, player), append(m.watchers, connect(t, s, player)), map[uint64]sight{}
		if i == 3 {
			s.Spectate(player, sightline.Watch{All: true, Private: true})
			break
		}
		pawn := m.spawn()
		sightline.Set(s, pawn, sightline.Owner{Player: player})
		sightline.Set(s, pawn, sightline.Sight{Radius: 12})
		s.SetPawn(player, pawn)
		s.SetTeam(player, sightline.TeamID(1+i%2))
	}
	for range 25 {
		m.spawnObject()
	}
	return m
}

func (m *match) place() sightline.Position {
	return sightline.Position{X: float64(m.random.IntN(40)), Y: float64(m.random.IntN(40))}
}

func (m *match) tagged(e sightline.Entity) sightline.Entity {
	m.tags++
	sightline.Set(m.server, e, Tag{m.tags})
	m.entities = append(m.entities, e)
	return e
}

func (m *match) spawn() sightline.Entity {
	e := m.tagged(m.server.Spawn(nil))
	sightline.Set(m.server, e, m.place())
	return e
}

func (m *match) spawnObject() {
	e := m.spawn()
	if m.random.IntN(2) == 0 {
		sightline.Set(m.server, e, sightline.Remembered{})
	}
	for range m.random.IntN(3) {
		piece, err := m.server.SpawnPiece(e, nil)
		require.NoError(m.t, err)
		m.tagged(piece)
	}
}

func (m *match) pick() sightline.Entity { return m.entities[m.random.IntN(len(m.entities))] }

func (m *match) act() {
	s, e, n, player := m.server, m.pick(), m.random.IntN(100), m.players[m.random.IntN(3)]
	isPawn, root := slices.Contains(m.entities[:3], e), s.Root(e)
	switch m.random.IntN(19) {
	case 0:
		m.spawnObject()
	case 1:
		if !isPawn {
			require.NoError(m.t, sightline.Emit(s, Bang{int32(n), e}, sightline.Involving(e)))
			s.Despawn(e)
			m.entities = slices.DeleteFunc(m.entities, func(e sightline.Entity) bool { return !s.Alive(e) })
		}
	case 2:
		sightline.Set(s, e, Heat{int16(n)})
	case 3:
		sightline.Remove[Heat](s, e)
		sightline.Remove[Purse](s, e)
		sightline.StoreOf[Sign](s).Remove(e)
	case 4:
		sightline.Set(s, e, Aim{m.pick()})
	case 5:
		sightline.Set(s, e, Purse{int32(n)})
	case 6:
		sightline.Set(s, e, Rumor{int8(n)})
		s.MarkAudienceDirty(e)
	case 7:
		require.NoError(m.t, sightline.StoreOf[Plan](s).Set(e, Plan{fmt.Sprint("a plan that is long enough to patch ", n), m.pick()}))
	case 8:
		require.NoError(m.t, sightline.StoreOf[Sign](s).Set(e, Sign{fmt.Sprint(n, " and a sign that is long enough to patch")}))
	case 9:
		scroll, _ := sightline.StoreOf[Scroll](s).Get(e)
		require.NoError(m.t, sightline.StoreOf[Scroll](s).Set(e, Scroll{fmt.Sprint(scroll.Text, "a further line of the scroll ", n)}))
	case 10:
		s.HideFrom(player, root)
	case 11:
		s.ResetVisibility(player, root)
	case 12:
		if !slices.Contains(m.entities[:3], root) {
			sightline.Set(s, root, sightline.Owner{Player: player})
		}
	case 13:
		s.SetTeam(player, sightline.TeamID(n%3))
	case 14:
		if !slices.Contains(m.entities[:3], root) {
			_ = s.Attach(root, []sightline.Entity{{}, s.Root(m.pick())}[n%2]) // a cycle is refused
		}
	case 15:
		sightline.Set(s, root, m.place())
		s.Teleport(root)
	default:
		to := []sightline.Recipients{
			sightline.Involving(e, m.pick()), sightline.Involving(e), sightline.ToEveryone(), sightline.ToTeam(1), sightline.ToPlayers(player),
			sightline.Near(0, spatial.Point{X: 20, Y: 20}, 15),
		}
		require.NoError(m.t, sightline.Emit(s, Bang{int32(n), m.pick()}, to[n%len(to)]))
	}
}

func (m *match) step(ticks int) {
	for range ticks {
		for i, e := range m.entities {
			if at := sightline.Get[sightline.Position](m.server, e); at != nil && (i < 3 || i%4 == 0) {
				at.X, at.Y = math.Mod(at.X+1.25, 40), math.Mod(at.Y+float64(m.random.IntN(3)), 40)
			}
		}
		for range 6 {
			m.act()
		}
		require.NoError(m.t, m.server.Tick())
		for i, w := range m.watchers {
			require.NoError(m.t, w.Update())
			m.seen[m.players[i]][m.server.Now()] = w.look()
		}
	}
}

// recorded plays so many ticks, and returns their file.
func (m *match) recorded(ticks int) []byte {
	var file bytes.Buffer
	recorder, err := Record(m.server, &file)
	require.NoError(m.t, err)
	m.step(ticks)
	require.NoError(m.t, recorder.Close())
	return file.Bytes()
}

// viewOf takes the spectator for the whole world.
func (m *match) viewOf(player sightline.PlayerID) View {
	if player == m.players[3] {
		return World()
	}
	return As(player)
}

func open(t testing.TB, data []byte) *File {
	file, err := OpenBytes(data)
	require.NoError(t, err)
	return file
}

func play(t testing.TB, file *File, view View) (*Playback, *watcher) {
	p, err := file.Play(sightline.NewWorld(), newSchema(), view, sightline.OnFault(func(err error) { t.Error(err) }))
	require.NoError(t, err)
	return p, watch(p.Client)
}

func export(t testing.TB, file *File, view View, first uint64) []byte {
	var out bytes.Buffer
	require.NoError(t, file.ExportTicks(&out, view, first, file.Last()))
	return out.Bytes()
}

// requireSame is quick for sights that are the same.
func requireSame(t testing.TB, want, got sight, about ...any) {
	t.Helper()
	if !maps.Equal(want.World, got.World) || !slices.Equal(want.News, got.News) {
		require.Equal(t, want, got, fmt.Sprintln(about...))
	}
}

// requirePlays checks each tick from here to the end. News counts from the second, since the first starts from nothing.
func requirePlays(t testing.TB, p *Playback, w *watcher, seen map[uint64]sight, ticks int) {
	t.Helper()
	for i := 0; i < ticks && !p.AtEnd(); i++ {
		require.NoError(t, p.Update())
		want, got := seen[p.Tick()], w.look()
		if i == 0 {
			got.News = want.News
		}
		requireSame(t, want, got, "player", w.Player(), "tick", p.Tick(), "update", i)
	}
}
