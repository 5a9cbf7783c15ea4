package worker

import (
	"cmp"

	"github.com/sightline/sightline/cluster/internal/letter"
	"github.com/sightline/sightline/ecs"
	"github.com/sightline/sightline/transport"
)

// trials finds whose command ends a worker's process. The worker stores that a suspect is on trial, handles only their
// commands for one tick, and stores that the trial is over. A worker that finds one unfinished throws that player out.
type trials struct {
	cursors  *cursors
	recorder *recorder

	stage trialStage
	// player is on trial, or between trials the next to be.
	player ecs.PlayerID
	// guilty were on trial when their last worker died.
	guilty []ecs.PlayerID
}

type trialStage uint8

const (
	betweenTrials trialStage = iota
	awaitingLog
	hearing
)

// handlerFailed is why the sender of such a command is thrown out, and that of one whose handler panics.
var handlerFailed = transport.Closed{Code: transport.HandlerPanicked, Reason: "the server failed to handle a command"}

// admit reports a command that may be handled in this tick.
func (t *trials) admit(command *letter.Letter) bool {
	if t.stage != betweenTrials {
		return t.stage == hearing && command.Player == t.player
	}
	if command.Suspect {
		t.player = cmp.Or(t.player, command.Player)
	}
	return !command.Suspect
}

// advance comes before each tick is logged. Between two trials there is a tick for the commands of others.
func (t *trials) advance() {
	switch {
	case t.stage == hearing:
		t.cursors.setOnTrial(t.player, false)
		t.player = 0
		t.onceStored(betweenTrials)
	case t.stage == betweenTrials && t.player != 0:
		t.cursors.setOnTrial(t.player, true)
		t.onceStored(hearing)
	}
}

func (t *trials) onceStored(next trialStage) {
	t.stage = awaitingLog
	t.recorder.whenStored(func(stored bool) {
		t.stage = next
		if !stored {
			t.stage, t.player = betweenTrials, 0
		}
	})
}

// removeGuilty comes before any command is read.
func (t *trials) removeGuilty(players *players) {
	for _, id := range t.guilty {
		players.RemovePlayer(id, handlerFailed)
	}
	t.guilty = nil
}
