package sight

import (
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"reflect"
	"strconv"
	"testing"

	arche "github.com/mlange-42/arche/ecs"
	"github.com/stretchr/testify/require"

	"github.com/sightline/sightline"
	"github.com/sightline/sightline/sightlinetest"
	"github.com/sightline/sightline/spatial"
	"github.com/sightline/sightline/systems/audience"
	"github.com/sightline/sightline/systems/visibility"
	"github.com/sightline/sightline/transport"
)

var featureNames = []string{
	"teams", "towers", "scopes", "spectators", "walls", "layers", "spheres", "wall heights", "cones", "sizes",
	"own test", "margin", "linger", "look-ahead", "memories", "attachments", "armies",
}

// eachMix runs every feature alone, all together, and random mixes. SIGHT_SEEDS sets how many of those.
func eachMix(t *testing.T, mixes int, check func(t *testing.T, seed uint64, features feature)) {
	if more, err := strconv.Atoi(os.Getenv("SIGHT_SEEDS")); err == nil {
		mixes = more
	}
	for i, name := range featureNames {
		t.Run(name, func(t *testing.T) { check(t, uint64(i), 1<<i) })
	}
	t.Run("all", func(t *testing.T) { check(t, 0, everyFeature) })
	for seed := range uint64(mixes) {
		random := rand.New(rand.NewPCG(seed, 1))
		features := feature(random.Uint32()) & everyFeature &^ armies
		if seed%8 == 0 { // armies are slow to check, and have a path of their own where sight is plain
			features = armies | teams | features&feature(random.Uint32())
		}
		t.Run(fmt.Sprint("mix ", seed), func(t *testing.T) { check(t, seed, features) })
	}
}

func TestClientsHoldWhatBruteForceSees(t *testing.T) {
	eachMix(t, 24, func(t *testing.T, seed uint64, features feature) {
		m := newMatch(t, seed, features, false)
		for range m.length() {
			m.step()
			for i := range m.members {
				m.checkClient(m.members[i], m.Clients[i])
			}
		}
	})
}

// The server skips sight while nothing happens, so each kind of change must wake it, and for long enough.
func TestAWorldAtRestWakesForEachChange(t *testing.T) {
	const restful = everyFeature &^ armies &^ ownTest // the game's own test is asked in every tick
	for seed, features := range []feature{restful, restful &^ linger, teams | scopes | spectators, linger | memories | sizes | layers} {
		m := newMatch(t, uint64(seed), features, false)
		m.calm = true
		for range 160 {
			m.step()
			for i := range m.members {
				m.checkClient(m.members[i], m.Clients[i])
			}
		}
	}
}

func TestBytesIgnoreWhatIsOutOfSight(t *testing.T) {
	eachMix(t, 12, func(t *testing.T, seed uint64, features feature) {
		sightlinetest.RequireSecret(t, func(secret bool) *sightlinetest.Client {
			m := newMatch(t, seed, features, secret)
			for range m.length() {
				m.step()
			}
			return m.Clients[0]
		})
	})
}

type (
	label  struct{ ID, Health int32 }
	orders struct{ Code int32 }
)

// match plays a world on a real server.
type match struct {
	*sightlinetest.Game
	*oracle
	t *testing.T
	// distorted plays a game that differs in all that the first player cannot know.
	distorted bool
	entities  map[*thing]sightline.Entity
	things    map[sightline.Entity]*thing
	decoys    []sightline.Entity
	watches   map[sightline.PlayerID]sightline.Watch
	// By player: why each label left the client in this tick, and the entity that it had there.
	removals map[sightline.PlayerID]map[int]sightline.Reason
	local    map[sightline.PlayerID]map[int]sightline.Entity
}

func newMatch(t *testing.T, seed uint64, features feature, distorted bool) *match {
	m := &match{
		t: t, distorted: distorted, entities: map[*thing]sightline.Entity{}, things: map[sightline.Entity]*thing{},
		removals: map[sightline.PlayerID]map[int]sightline.Reason{}, local: map[sightline.PlayerID]map[int]sightline.Entity{},
		watches: map[sightline.PlayerID]sightline.Watch{},
		oracle: &oracle{
			world: newWorld(seed, features), recalled: map[sightline.PlayerID]map[*thing]thing{},
			before: map[*thing]thing{}, graves: map[*thing]thing{},
		},
	}
	schema := sightline.NewSchema(sightline.Precision(1.0 / 64))
	sightline.Replicate[label](schema)
	sightline.Replicate[orders](schema, audience.Team)
	options := m.options
	if m.has(ownTest) {
		options.Test = m.test
	}
	m.Game = sightlinetest.New(t, schema, sightline.TuneSight(options))
	m.geometry = m.Walls
	for range m.members {
		c := m.Join(transport.Faults{})
		m.removals[c.ID] = map[int]sightline.Reason{}
		c.OnRemoved(func(e sightline.Entity, why sightline.Reason) {
			m.removals[c.ID][int(sightline.Get[label](c, e).ID)] = why
		})
	}
	m.Step(2)
	return m
}

func (m *match) length() (ticks int) {
	if m.has(armies) {
		return 12
	}
	return 30
}

func (m *match) test(s sightline.Sighting) bool {
	source, target := m.things[s.Source], m.things[s.Target]
	if target == nil {
		return m.allows(source.id, 0)
	}
	if _, inRange := reaches(source, target, source.sight.Radius+m.options.Margin); !m.distorted {
		require.True(m.t, inRange && source.top().layer == target.layer, "the game's test was asked about a pair out of range")
		require.True(m.t, s == sightline.Sighting{Source: s.Source, Target: s.Target, From: eyeOf(source), To: target.at, Layer: target.layer})
	}
	return m.allows(source.id, target.id)
}

func (m *match) step() {
	known := m.lastWall
	m.change()
	for id := known + 1; id <= m.lastWall; id++ {
		_, err := m.Walls.Add(m.walls[id])
		require.NoError(m.t, err)
	}
	for id := range m.Walls.All() {
		if _, stands := m.walls[id]; !stands {
			m.Walls.Remove(id)
		}
	}
	m.commit()
	for _, player := range m.members {
		m.SetTeam(player.id, player.team)
		if !m.calm || player.watch != m.watches[player.id] { // saying it again would keep sight awake
			m.Spectate(player.id, player.watch)
		}
		m.watches[player.id] = player.watch
		clear(m.removals[player.id])
	}
	m.writeThings()
	m.Step(1)
	require.Empty(m.t, m.TakeFaults())
}

func (m *match) writeThings() {
	for _, t := range m.world.things {
		if m.entities[t].IsZero() && t.piece {
			m.entities[t], _ = m.SpawnPiece(m.entities[t.above], nil)
		} else if m.entities[t].IsZero() {
			m.entities[t] = m.Spawn(nil)
		}
		m.things[m.entities[t]] = t
		require.NoError(m.t, m.Attach(m.entities[t], sightline.Entity{}))
	}
	needed := m.needed()
	for _, t := range m.world.things {
		shown := *t
		health := m.tick/3 + t.id
		if m.distorted && !m.held[1][t] {
			health = -1000 * m.tick
		}
		if m.distorted && !needed[t.top()] {
			shown.at.X += 1000
		}
		m.write(m.entities[t], &shown, health)
	}
	for _, t := range m.world.things {
		if !t.alive {
			m.Despawn(m.entities[t])
		}
	}
	if m.distorted {
		m.addDecoys()
	}
}

// needed are the tops whose true places the first player's frames may depend on, now or later.
func (m *match) needed() map[*thing]bool {
	needed, shared := map[*thing]bool{}, m.has(margin|linger|spectators)
	for s, outlook := range m.outlooks {
		if shared || s == m.members[0].side() {
			for _, t := range m.world.things {
				needed[t.top()] = needed[t.top()] || m.held[1][t] || outlook.sees(t.top()) || t.doomed
			}
			for _, source := range outlook.sources {
				needed[source.top()] = true
			}
		}
	}
	return needed
}

// addDecoys puts hidden entities among the others and beneath them, which changes every slot and block.
func (m *match) addDecoys() {
	for i := range 12 {
		t := m.world.things[(7*m.tick+i)%len(m.world.things)]
		e := m.Spawn(nil)
		m.write(e, &thing{placed: true, at: t.at, layer: t.layer, size: float64(i % 2), scope: sightline.ScopeSight, remember: true}, 0)
		for _, player := range m.members {
			m.HideFrom(player.id, e)
		}
		if i%4 == 0 && t.alive {
			require.NoError(m.t, m.Attach(e, m.entities[t]))
		}
		m.decoys = append(m.decoys, e)
	}
	for len(m.decoys) > 90 || len(m.decoys) > 0 && m.members[0].watch.All {
		m.Despawn(m.decoys[0])
		m.decoys = m.decoys[1:]
	}
}

func setIf[T any](m *match, e sightline.Entity, wanted bool, value T) {
	if wanted {
		sightline.Set(m.Game, e, value)
	} else {
		sightline.Remove[T](m.Game, e)
	}
}

func (m *match) write(e sightline.Entity, t *thing, health int) {
	setIf(m, e, true, label{int32(t.id), int32(health)})
	setIf(m, e, true, orders{int32(health)})
	setIf(m, e, t.placed, sightline.Position{X: t.at.X, Y: t.at.Y, Z: t.at.Height})
	setIf(m, e, t.layer != 0, sightline.Layer{ID: t.layer})
	setIf(m, e, t.owner != 0, sightline.Owner{Player: t.owner})
	setIf(m, e, t.size != 0 && !t.piece, sightline.Size{Radius: t.size})
	setIf(m, e, t.remember && !t.piece, sightline.Remembered{})
	if t.sight != nil {
		sightline.Set(m.Game, e, *t.sight)
	}
	if t.piece {
		return
	}
	sightline.Set(m.Game, e, t.scope)
	if t.above != nil {
		require.NoError(m.t, m.Attach(e, m.entities[t.above]))
	}
	for _, player := range m.members {
		if m.ResetVisibility(player.id, e); t.hiddenFrom == player.id {
			m.HideFrom(player.id, e)
		}
	}
}

// must is require.True, without the cost of a message that is not needed.
func (m *match) must(holds bool, player *member, t *thing, what string) {
	if !holds {
		m.t.Fatalf("features %017b, tick %d, player %+v, thing %+v: %s\n%v", m.features, m.tick, *player, *t, what,
			m.Explain(player.id, m.entities[t]))
	}
}

func (m *match) checkClient(player *member, c *sightlinetest.Client) {
	local, held, recalled := map[int]sightline.Entity{}, m.held[player.id], m.recalled[player.id]
	for e, l := range sightline.All[label](c) {
		local[int(l.ID)] = e
	}
	for t := range m.entities {
		e, has := local[t.id]
		last, stale := recalled[t]
		m.must(has == (held[t] || stale), player, t, "the client has it, or lacks it, wrongly")
		before, had := m.local[player.id][t.id]
		why, removed := m.removals[player.id][t.id]
		m.must(removed == (had && !has) && (!removed || why == m.endings[player.id][t]), player, t, "its removal is wrong")
		m.checkExplanation(player, t, c, e)
		if !has {
			continue
		}
		if !stale {
			last = *t
			m.must(int(sightline.Get[label](c, e).Health) == m.tick/3+t.id, player, t, "its value is old")
		}
		at := sightline.Get[sightline.Position](c, e)
		m.must((at != nil) == last.placed && (at == nil || math.Hypot(at.X-last.at.X, at.Y-last.at.Y) < 1.0/64), player, t, "it is misplaced")
		m.must(!had || before == e, player, t, "it became another entity")
		m.must(stale == (sightline.Get[sightline.Stale](c, e) != nil), player, t, "its flag is wrong")
		m.must((!stale && m.allied(player, ownerOf(t))) == (sightline.Get[orders](c, e) != nil), player, t, "its private component is wrong")
	}
	m.local[player.id] = local
}

func (m *match) checkExplanation(player *member, t *thing, c *sightlinetest.Client, local sightline.Entity) {
	x := m.Explain(player.id, m.entities[t])
	stale := sightline.Get[sightline.Stale](c, local) != nil
	m.must(x.Received == (!local.IsZero() && !stale) && x.Stale == stale, player, t, "Explain disagrees with the client")
	m.must(x.Received == (x.Denial == visibility.NotDenied || x.Force != visibility.NotForced), player, t, "its reasons give another answer")
	verdict := map[bool]string{true: "remembered: ", false: "hidden: "}[stale]
	if x.Received {
		verdict = "received: "
	}
	m.must(x.String()[:len(verdict)] == verdict, player, t, "the sentence gives another answer")
	for _, component := range x.Components {
		has := x.Received && c.World.Has(local, componentID(c, component.Type))
		m.must(component.Received == has, player, t, component.String())
	}
	if !t.alive || player.watch != (sightline.Watch{}) {
		return
	}
	m.must(x.Denial == m.denial(player, t.root()) && len(x.Components) >= 2, player, t, "the denial is wrong")
	m.must(x.Sight != nil || t.root().scope != sightline.ScopeSight, player, t, "sight is not explained")
	if outlook, top := m.outlooks[player.side()], t.top(); x.Sight != nil {
		m.must(x.Sight.Top == m.entities[top] && x.Sight.Lingering == (outlook.lingering[top] != 0), player, t, "the top is wrong")
		m.must(x.Sight.Obstacle == outlook.obstacles[top] || outlook.view[top] && x.Sight.Obstacle == visibility.InSight, player, t, "the obstacle is wrong")
		var wall spatial.WallID
		if x.Sight.Obstacle == visibility.BehindWall {
			wall = m.blocker(top.layer, eyeOf(m.things[x.Sight.Source]), top.at)
		}
		m.must(x.Sight.Wall == wall, player, t, "the wall is wrong")
	}
}

func componentID(c *sightlinetest.Client, typ reflect.Type) sightline.ID {
	return arche.TypeID(c.World, typ)
}
