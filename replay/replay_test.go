package replay

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"math"
	"os"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sightline/sightline"
	"github.com/sightline/sightline/internal/playback"
	"github.com/sightline/sightline/internal/recording"
)

func eachSeed(t *testing.T, test func(t *testing.T, m *match)) {
	seeds, err := strconv.Atoi(cmp.Or(os.Getenv("SIGHTLINE_SEEDS"), "2"))
	require.NoError(t, err)
	for seed := range uint64(seeds) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) { test(t, newMatch(t, seed)) })
	}
}

func TestAReplayAndItsExportsShowWhatLiveClientsHad(t *testing.T) {
	const ticks = 70
	eachSeed(t, func(t *testing.T, m *match) {
		file := open(t, m.recorded(ticks))
		require.True(t, file.Complete())
		require.Len(t, file.Players(), 4)
		require.Contains(t, fmt.Sprint(m.seen), "stale true")
		for _, player := range m.players {
			view := m.viewOf(player)
			for _, file := range []*File{file, open(t, export(t, file, view, 0)), open(t, export(t, file, view, 33))} {
				p, w := play(t, file, view)
				requirePlays(t, p, w, m.seen[player], ticks)
				require.Equal(t, uint64(ticks), p.Tick())
				for range 6 {
					tick := file.First() + m.random.Uint64N(ticks-file.First())
					require.NoError(t, p.Seek(tick))
					require.Equal(t, tick, p.Tick())
					requirePlays(t, p, w, m.seen[player], 4)
				}
			}
		}
	})
}

// A key frame of so many objects takes four ticks, in which they go on changing.
func TestASeekMayEndInAnyTickOfAKeyFrame(t *testing.T) {
	eachSeed(t, func(t *testing.T, m *match) {
		for range 100 {
			m.spawnObject()
		}
		const second = 1 + 5*tickRate
		file := open(t, m.recorded(second+8))
		for _, player := range m.players[2:] {
			p, w := play(t, file, m.viewOf(player))
			for tick := uint64(second); tick <= second+5; tick++ {
				require.NoError(t, p.Seek(tick))
				requirePlays(t, p, w, m.seen[player], 3)
			}
		}
	})
}

func TestAClipIsTheLastSeconds(t *testing.T) {
	eachSeed(t, func(t *testing.T, m *match) {
		history, err := Keep(m.server, 3*time.Second)
		require.NoError(t, err)
		m.step(61)
		clip, err := history.Clip(m.players[0], 3*time.Second)
		require.NoError(t, err)
		m.step(40) // it outlasts the history
		data, err := clip.Bytes()
		require.NoError(t, err)
		file := open(t, data)
		require.Equal(t, []uint64{61 - 3*tickRate, 61}, []uint64{file.First(), file.Last()})
		p, w := play(t, file, World())
		requirePlays(t, p, w, m.seen[m.players[0]], 100)
	})
}

func TestABroadcastIsTheMatchDelayed(t *testing.T) {
	const delay, ticks = 2 * tickRate, 60
	eachSeed(t, func(t *testing.T, m *match) {
		history, err := Keep(m.server, 2*time.Second)
		require.NoError(t, err)
		var broadcasts [2]*sightline.Server
		var spectators [2]*watcher
		followed := []sightline.PlayerID{m.players[3], m.players[0]}
		for i, player := range followed {
			broadcasts[i] = newServer(t, history.Delayed(2*time.Second, m.viewOf(player)))
			spectators[i] = connect(t, broadcasts[i], broadcasts[i].AddPlayer())
		}
		for tick := uint64(1); tick <= ticks+delay; tick++ {
			if tick <= ticks {
				m.step(1)
			} else {
				history.Stop()
			}
			for i, player := range followed {
				require.NoError(t, broadcasts[i].Tick())
				require.NoError(t, spectators[i].Update())
				want, got := sight{World: map[int32]string{0: ""}}, spectators[i].look()
				if tick > delay {
					want = m.seen[player][tick-delay]
				}
				got.World[0] = want.World[0] // a spectator has no team or pawn
				requireSame(t, want, got, "player", player, "tick", tick)
			}
		}
		assert.NotContains(t, m.players, spectators[0].Player())
		assert.Len(t, broadcasts[0].Stats().Players, 1)
	})
}

// At this rate a block has ten ticks. The broadcasts begin in each of them, and run through a key frame.
func TestABroadcastMayBeDelayedByLessThanABlock(t *testing.T) {
	const rate, ticks = 20, 110
	for start := range 11 {
		delay := uint64(1 + start%3)
		s := newServer(t, sightline.TickRate(rate))
		clock := s.Spawn(func(e sightline.Entity) { sightline.Set(s, e, sightline.ScopeEveryone) })
		history, err := Keep(s, time.Second)
		require.NoError(t, err)
		tick := func() {
			sightline.Set(s, clock, Tag{int32(s.Now() + 1)})
			require.NoError(t, s.Tick())
		}
		for range 4 + start {
			tick()
		}
		broadcast := newServer(t, sightline.TickRate(rate), history.Delayed(time.Duration(delay)*time.Second/rate, World()))
		spectator := connect(t, broadcast, broadcast.AddPlayer())
		require.NoError(t, errors.Join(broadcast.Tick(), spectator.Update()))
		for s.Now() < ticks {
			tick()
			require.NoError(t, errors.Join(broadcast.Tick(), spectator.Update()))
			require.Contains(t, spectator.look().World, int32(s.Now()-delay), "from tick %d", 4+start)
		}
	}
}

func TestABroadcastThatFallsBehindSkipsButStaysDelayed(t *testing.T) {
	m := newMatch(t, 1)
	history, err := Keep(m.server, time.Second)
	require.NoError(t, err)
	broadcast := newServer(t, history.Delayed(time.Second, As(m.players[0])))
	spectator := connect(t, broadcast, broadcast.AddPlayer())
	for range 2 {
		m.step(60)
		for range 2 * tickRate {
			require.NoError(t, broadcast.Tick())
			require.NoError(t, spectator.Update())
		}
		want, got := m.seen[m.players[0]][m.server.Now()-tickRate].World, spectator.look().World
		got[0] = want[0]
		require.Equal(t, want, got)
	}
}

// hastyTape has the match run on before its first block of ticks is read, as another goroutine could.
type hastyTape struct {
	*recording.Ring
	runOn func()
}

func (h hastyTape) After(tick uint64) (recording.Block, error) {
	h.runOn()
	return h.Ring.After(tick)
}

func TestABroadcastOutlastsATapeThatMovesOnDuringItsSeek(t *testing.T) {
	for ticks := range 5 * tickRate { // the seek starts at each distance from a key frame
		m := newMatch(t, 1)
		history, err := Keep(m.server, time.Second)
		require.NoError(t, err)
		m.step(3*tickRate + ticks)
		tape := hastyTape{&history.ring, sync.OnceFunc(func() { m.step(10 * tickRate) })}
		driver := &playback.Broadcast{Tape: tape, View: playback.View{Player: m.players[0]}, Limit: history.limit(tickRate)}
		broadcast := newServer(t, delayed{Composer: driver.Compose})
		spectator := connect(t, broadcast, broadcast.AddPlayer())
		for range 2 * tickRate {
			require.NoError(t, errors.Join(broadcast.Tick(), spectator.Update()))
		}
		want, got := m.seen[m.players[0]][m.server.Now()-tickRate].World, spectator.look().World
		got[0] = want[0]
		require.Equal(t, want, got)
	}
}

// duel has a victim, and a killer who is out of their sight and has a secret.
func duel(t *testing.T, secret int32) (m *match, history *History, killer sightline.Entity) {
	m = &match{t: t, server: newServer(t)}
	s := m.server
	m.players = []sightline.PlayerID{s.AddPlayerAs("victim"), s.AddPlayerAs(fmt.Sprint("killer", secret))}
	history, err := Keep(s, time.Minute)
	require.NoError(t, err)
	spawn := func(x float64) sightline.Entity {
		e := s.Spawn(nil)
		sightline.Set(s, e, sightline.Position{X: x})
		return e
	}
	for range 70 * secret { // these change every slot, entity and birth that follows
		spawn(1000)
	}
	victim, killer, runner := m.tagged(spawn(0)), m.tagged(spawn(50)), m.tagged(spawn(5))
	gun, err := s.SpawnPiece(killer, nil)
	require.NoError(t, err)
	m.tagged(gun)
	sightline.Set(s, victim, sightline.Owner{Player: m.players[0]})
	sightline.Set(s, victim, sightline.Sight{Radius: 10})
	sightline.Set(s, killer, sightline.Owner{Player: m.players[1]})
	for tick := range 30 {
		hidden := spawn(500)
		sightline.Set(s, killer, Purse{secret + int32(tick)})
		sightline.Set(s, victim, Aim{[]sightline.Entity{hidden, {}}[secret%2]})
		sightline.Set(s, runner, sightline.Position{X: 5 + float64(tick/5%2)*(20+float64(secret))})
		for range secret {
			require.NoError(t, sightline.Emit(s, Bang{secret, hidden}, sightline.Involving(victim, hidden)))
			require.NoError(t, sightline.Emit(s, Bang{secret, victim}, sightline.ToPlayers(m.players[1])))
			s.Despawn(spawn(600))
		}
		if tick == 28 {
			s.Despawn(killer)
		}
		require.NoError(t, s.Tick())
	}
	return m, history, killer
}

func clipOf(t *testing.T, history *History, player sightline.PlayerID, revealed ...sightline.Entity) []byte {
	clip, err := history.Clip(player, time.Minute, revealed...)
	require.NoError(t, err)
	data, err := clip.Bytes()
	require.NoError(t, err)
	return data
}

func TestNoByteOfAnExportDependsOnASecret(t *testing.T) {
	m, history, killer := duel(t, 0)
	_, other, otherKiller := duel(t, 1)
	victim := m.players[0]
	assert.Equal(t, clipOf(t, history, victim), clipOf(t, other, victim))
	assert.Equal(t, clipOf(t, history, victim, killer), clipOf(t, other, victim, otherKiller))
	assert.NotEqual(t, clipOf(t, history, m.players[1]), clipOf(t, other, m.players[1]))

	file := open(t, clipOf(t, history, victim))
	assert.Equal(t, []Player{{victim, "victim", 1}}, file.Players())
	_, err := file.Play(sightline.NewWorld(), newSchema(), As(m.players[1]))
	assert.ErrorContains(t, err, "no view of player 2")
}

func TestAKillCamRevealsTheKillerButNotTheirPrivateState(t *testing.T) {
	m, history, killer := duel(t, 1)
	p, w := play(t, open(t, clipOf(t, history, m.players[0])), World())
	require.NoError(t, p.Update())
	assert.NotContains(t, w.look().World, int32(2))

	p, w = play(t, open(t, clipOf(t, history, m.players[0], killer)), World())
	require.NoError(t, p.Update())
	world := w.look().World
	assert.True(t, strings.HasPrefix(world[2], "&{50 0 0} <nil> <nil>"), world[2])
	assert.Contains(t, world[4], "root 2")
	for !p.AtEnd() {
		require.NoError(t, p.Update())
	}
	assert.Contains(t, w.look().News, "removed 2 destroyed\n")
}

func TestPauseSpeedAndDrawing(t *testing.T) {
	m := newMatch(t, 1)
	file := open(t, m.recorded(60))
	p, w := play(t, file, As(m.players[0]))
	p.Client.AddSystem(func(*sightline.Sim) { t.Error("a replay predicted") })
	p.Client.DrawnTick()
	advance := func(speed float64, quarters int) uint64 {
		require.NoError(t, p.SetSpeed(speed))
		for range quarters {
			require.NoError(t, p.Advance(time.Second/4))
		}
		return p.Tick()
	}
	assert.Equal(t, []uint64{1, 1, 5, 7, 23}, []uint64{advance(0, 1), advance(0, 9), advance(1, 4), advance(0.5, 4), advance(8, 2)})
	assert.InDelta(t, 22, p.Client.DrawnTick(), 1)

	require.NoError(t, p.Seek(10))
	assert.Equal(t, uint64(10), advance(0, 3))
	assert.Equal(t, 10.0, p.Client.DrawnTick())
	assert.Equal(t, m.seen[m.players[0]][10].World, w.look().World)
	require.NoError(t, p.SetView(As(m.players[1])))
	advance(0, 1)
	assert.Equal(t, m.players[1], p.Client.Player())
	assert.Equal(t, m.seen[m.players[1]][10].World, w.look().World)

	assert.Equal(t, uint64(60), advance(MaxSpeed, 2))
	assert.True(t, p.AtEnd() && p.Client.Connected())
	assert.Equal(t, m.seen[m.players[1]][60].World, w.look().World)
	for _, speed := range []float64{-1, MaxSpeed + 1, math.NaN()} {
		assert.ErrorContains(t, p.SetSpeed(speed), "the speed")
	}
	assert.ErrorIs(t, p.SetView(View{}), errNoView)
	p.Client.Close()
	assert.Error(t, p.Client.Update())
}

func TestAClientThatStartsAgainRemembersNothingInTheReplayEither(t *testing.T) {
	m := newMatch(t, 1)
	history, err := Keep(m.server, time.Minute)
	require.NoError(t, err)
	m.step(30)
	player := m.players[0]
	require.Contains(t, fmt.Sprint(m.seen[player][30].World), "stale true")
	m.watchers[0] = connect(t, m.server, player)
	m.step(30)
	p, w := play(t, open(t, clipOf(t, history, player)), World())
	require.NoError(t, p.Seek(31))
	requirePlays(t, p, w, m.seen[player], 30)
}

func TestAViewHasNoEventFromWhileItsPlayerWasNotInTheGame(t *testing.T) {
	s := newServer(t)
	history, err := Keep(s, time.Minute)
	require.NoError(t, err)
	var match bytes.Buffer
	recorder, err := Record(s, &match)
	require.NoError(t, err)
	announce := func(n int32) {
		for range 7 * tickRate { // long enough for a key frame
			require.NoError(t, s.Tick())
		}
		require.NoError(t, sightline.Emit(s, Bang{N: n}, sightline.ToEveryone()))
		require.NoError(t, errors.Join(s.Tick(), s.Tick()))
	}
	announce(1)
	player := s.AddPlayer()
	announce(2)
	clip := clipOf(t, history, player)
	s.RemovePlayer(player, "")
	announce(3)
	require.NoError(t, recorder.Close())

	heard := func(data []byte, view View, from uint64) []string {
		p, w := play(t, open(t, data), view)
		require.NoError(t, p.Seek(from))
		for !p.AtEnd() {
			require.NoError(t, p.Update())
		}
		return w.look().News
	}
	own := []string{"bang 2 0\n"}
	assert.Equal(t, own, heard(clip, World(), 0))
	assert.Equal(t, own, heard(export(t, open(t, match.Bytes()), As(player), 0), World(), 0))
	assert.Equal(t, own, heard(match.Bytes(), As(player), 0))
	assert.Equal(t, own, heard(match.Bytes(), As(player), 14*tickRate))
	assert.Len(t, heard(match.Bytes(), World(), 0), 3)
}

func TestARecordingHasWhatAShutdownSends(t *testing.T) {
	s := newServer(t)
	player := s.AddPlayer()
	var match bytes.Buffer
	recorder, err := Record(s, &match)
	require.NoError(t, err)
	require.NoError(t, errors.Join(s.Tick(), s.Tick()))
	require.NoError(t, sightline.Emit(s, Bang{N: 1}, sightline.ToEveryone()))
	s.Shutdown("the match is over")
	require.NoError(t, recorder.Close())

	p, w := play(t, open(t, match.Bytes()), As(player))
	for !p.AtEnd() {
		require.NoError(t, p.Update())
	}
	assert.Equal(t, []string{"bang 1 0\n"}, w.look().News)
}
