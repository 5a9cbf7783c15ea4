package match

import (
	"math"

	"github.com/sightline/sightline"
	"github.com/sightline/sightline/examples/shooter/game"
	"github.com/sightline/sightline/spatial"
)

var botNames = []string{"Ash", "Birch", "Cedar", "Elm", "Fir", "Hazel", "Larch", "Maple", "Oak", "Pine", "Rowan", "Yew"}

// These make a bot one that a person can beat.
const (
	botPace     = 0.7  // of a soldier's full speed
	botTurn     = 0.07 // radians a tick
	botReaction = game.TickRate / 2
	botAimError = 0.16 // radians
	botRange    = 12
)

// A bot wanders, and shoots at the nearest enemy that it can see.
type bot struct {
	route route
	// aiming counts the ticks for which it has had a target.
	aiming int
	// alarm counts down the ticks for which it looks towards threat, whence it was hit.
	alarm  int
	threat float64
}

func (b *bot) startle(from float64) { b.alarm, b.threat = game.TickRate, from }

// playBots gives the bots' soldiers the same input that people send, so the same rules move them.
func (m *match) playBots(give func(sightline.Entity, game.Controls)) {
	for _, s := range m.seats {
		if soldier := m.server.Pawn(s.Player); s.bot != nil && m.server.Alive(soldier) {
			give(soldier, m.decide(s, sightline.Get[game.Transform](m.server, soldier)))
		}
	}
}

func (m *match) decide(s *seat, body *game.Transform) (controls game.Controls) {
	b, here := s.bot, body.Place()
	next, onTheWay := b.route[tileAt(here)]
	for !onTheWay {
		b.route = routeTo(m.randomTile('.'))
		next, onTheWay = b.route[tileAt(here)]
	}
	heading := game.Bearing(here, next.centre())
	controls.MoveX, controls.MoveY = float32(botPace*math.Cos(heading)), float32(botPace*math.Sin(heading))

	look := heading
	b.alarm = max(0, b.alarm-1)
	if b.alarm > 0 {
		look = b.threat
	}
	if target, found := m.nearestEnemy(s, here); found {
		b.aiming++
		look = game.Bearing(here, target) + botAimError*math.Sin(float64(b.aiming)/9)
	} else {
		b.aiming = 0
	}
	turn := math.Remainder(look-float64(body.Facing), 2*math.Pi)
	controls.Aim = body.Facing + float32(min(max(turn, -botTurn), botTurn))
	controls.Fire = b.aiming > botReaction && math.Abs(turn) < botTurn
	controls.Launch = controls.Fire && m.random.IntN(2*game.TickRate) == 0
	return controls
}

// nearestEnemy asks what the bot's player receives, so a bot knows no more than a person in its seat would.
func (m *match) nearestEnemy(s *seat, here spatial.Point) (nearest spatial.Point, found bool) {
	limit := float64(botRange)
	for enemy := range game.Enemies(m.server, s.Team) {
		at := game.PlaceOf(m.server, enemy)
		_, blocked := m.server.Walls.Blocker(0, here, at)
		if distance := game.Distance(here, at); m.server.Receives(s.Player, enemy) && !blocked && distance < limit {
			nearest, limit, found = at, distance, true
		}
	}
	return nearest, found
}
