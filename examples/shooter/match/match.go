// Package match is the part of a match that only the server runs: seats, health, the score and the bots.
package match

import (
	"math/rand/v2"
	"time"

	"github.com/sightline/sightline"
	"github.com/sightline/sightline/examples/shooter/game"
	"github.com/sightline/sightline/replay"
)

const (
	respawnTicks = 4 * game.TickRate
	pauseTicks   = 6 * game.TickRate // between a win and the next round
	// lookBack covers a round trip of about 300 ms. A player on a slower link has to aim ahead.
	lookBack = 400 * time.Millisecond
)

// Options are those that a match's server needs.
func Options() []sightline.ServerOption {
	return []sightline.ServerOption{
		sightline.TickRate(game.TickRate),
		sightline.DefaultScope(sightline.ScopeSight),
		sightline.LagCompensation(lookBack),
		sightline.Grace(10 * time.Second),
		sightline.Threads(1), // the rooms share out the cores
	}
}

// Config is for [Host].
type Config struct {
	// TeamSize is the size to which bots fill each team, once someone has joined.
	TeamSize int
	// Goal is the kills with which a team wins a round.
	Goal int32
	Seed uint64
}

type match struct {
	Config
	server  *sightline.Server
	random  *rand.Rand
	history *replay.History
	// board is the entity with the map and the scoreboard.
	board sightline.Entity
	seats []*seat
	hits  []game.Hit

	kills     map[sightline.TeamID]int32
	winner    sightline.TeamID
	nextRound uint64
}

// Host runs a match on a server that was made with [Options].
func Host(server *sightline.Server, config Config) error {
	history, err := replay.Keep(server, killCamLength)
	if err != nil {
		return err
	}
	m := &match{
		history: history, Config: config, server: server, board: server.Spawn(nil),
		random: rand.New(rand.NewPCG(config.Seed, 0)), kills: map[sightline.TeamID]int32{},
	}
	sightline.Set(server, m.board, sightline.ScopeEveryone)
	if err := sightline.StoreOf[game.Arena](server).Set(m.board, game.Arena{Rows: game.Map}); err != nil {
		return err
	}
	// Hits wait until all have fired, so that two who shoot each other in one tick both die.
	if err := game.SetUpServer(server, func(hit game.Hit) { m.hits = append(m.hits, hit) }); err != nil {
		return err
	}
	server.AddSystem(m.step)
	server.OnJoin(m.join)
	server.OnLeave(m.leave)
	sightline.SupplyInputs(server, m.playBots)
	return nil
}

func (m *match) step(sim *sightline.Sim) {
	for _, hit := range m.hits {
		m.applyHit(hit)
	}
	m.hits = m.hits[:0]
	if m.winner != 0 && sim.Now() >= m.nextRound {
		m.startRound()
	}
	for _, s := range m.seats {
		if !sim.Alive(sim.Pawn(s.Player)) && sim.Now() >= s.respawnAt {
			s.bornAt = sim.Now()
			must(game.SpawnSoldier(sim, s.Player, s.Name, m.startingPlace(s.Team)))
		}
		m.stepKillCam(s)
	}
}

func (m *match) applyHit(hit game.Hit) {
	attacker, soldier := m.seatOf(hit.By), sightline.Get[game.Soldier](m.server, hit.Victim)
	if attacker == nil || soldier == nil || m.winner != 0 {
		return
	}
	victim := m.seatOf(m.server.Owner(hit.Victim))
	soldier.Health -= min(soldier.Health, hit.Damage)
	from := game.Bearing(game.PlaceOf(m.server, hit.Victim), hit.From)
	must(sightline.Emit(m.server, game.Hurt{From: float32(from)}, sightline.ToPlayers(victim.Player)))
	must(sightline.Emit(m.server, game.Landed{Damage: hit.Damage}, sightline.ToPlayers(attacker.Player)))
	if victim.bot != nil {
		victim.bot.startle(from)
	}
	if soldier.Health == 0 {
		m.kill(attacker, victim, hit)
	}
}

func (m *match) kill(killer, victim *seat, hit game.Hit) {
	m.server.Despawn(hit.Victim)
	victim.respawnAt = m.server.Now() + respawnTicks
	m.planKillCam(victim, m.server.Pawn(killer.Player))
	victim.Deaths++
	killer.Kills++
	m.kills[killer.Team]++
	if m.kills[killer.Team] == m.Goal {
		m.winner, m.nextRound = killer.Team, m.server.Now()+pauseTicks
	}
	must(sightline.Emit(m.server, game.Killed{Killer: killer.Player, Victim: victim.Player, ByRocket: hit.ByRocket}, sightline.ToEveryone()))
	m.publishScore()
}

func (m *match) startRound() {
	m.winner = 0
	clear(m.kills)
	for _, s := range m.seats {
		m.server.Despawn(m.server.Pawn(s.Player))
		s.Kills, s.Deaths, s.respawnAt = 0, 0, 0
	}
	m.publishScore()
}

func (m *match) publishScore() {
	score := game.Scoreboard{Red: m.kills[game.Red], Blue: m.kills[game.Blue], Goal: m.Goal, Winner: m.winner}
	for _, s := range m.seats {
		score.Lines = append(score.Lines, s.Line)
	}
	must(sightline.StoreOf[game.Scoreboard](m.server).Set(m.board, score))
}

// must is for errors that only a bug can cause. The panic ends this match, and not the process.
func must(err error) {
	if err != nil {
		panic(err)
	}
}
