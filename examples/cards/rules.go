package main

import (
	"log"

	"github.com/sightline/sightline"
	"github.com/sightline/sightline/systems/audience"
)

type (
	// Card is what everyone knows of a card. Shown is 0 until it is played.
	Card struct{ Shown int }
	// Face is what only its owner knows.
	Face struct{ Rank int }
	// Turn says who plays next, and is 0 when the game is over.
	Turn struct{ Player sightline.PlayerID }

	// Play is the one command, and Trick the one event.
	Play  struct{ Card sightline.Entity }
	Trick struct {
		Winner sightline.PlayerID
		Rank   int
	}
)

const handSize = 3

func newSchema() *sightline.Schema {
	schema := sightline.NewSchema()
	sightline.Replicate[Card](schema)
	sightline.Replicate[Face](schema, audience.Owner)
	sightline.Replicate[Turn](schema)
	sightline.RegisterCommand[Play](schema)
	sightline.RegisterEvent[Trick](schema)
	return schema
}

// In a table's game the players take turns to show a card, and the highest of each round takes the trick.
type table struct {
	server  *sightline.Server
	players []sightline.PlayerID
	turn    sightline.Entity
	played  int
	best    Trick
}

// deal starts a game for the server's players. The rest of the deck is never spawned, so it is never sent.
func deal(server *sightline.Server, shuffled []int) {
	t := &table{server: server, players: server.Players(), turn: server.Spawn(nil)}
	sightline.Set(server, t.turn, Turn{t.players[0]})
	// Clients can tell which of two entities is older, so cards are spawned after the shuffle, never by rank.
	for i, rank := range shuffled[:handSize*len(t.players)] {
		card := server.Spawn(nil)
		sightline.Set(server, card, Card{})
		sightline.Set(server, card, Face{rank})
		sightline.Set(server, card, sightline.Owner{Player: t.players[i%len(t.players)]})
	}
	sightline.OnCommand(server, t.play)
}

func (t *table) play(from sightline.PlayerID, play Play) {
	turn, card := sightline.Get[Turn](t.server, t.turn), sightline.Get[Card](t.server, play.Card)
	if from != turn.Player || card == nil || card.Shown != 0 || t.server.Owner(play.Card) != from {
		return // a client may name any entity that it receives, at any time
	}
	card.Shown = sightline.Get[Face](t.server, play.Card).Rank
	if card.Shown > t.best.Rank {
		t.best = Trick{from, card.Shown}
	}
	t.played++
	turn.Player = t.players[t.played%len(t.players)]
	if t.played == handSize*len(t.players) {
		turn.Player = 0
	}
	if t.played%len(t.players) == 0 {
		check(sightline.Emit(t.server, t.best, sightline.ToEveryone()))
		t.best = Trick{}
	}
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}
