package worker

import (
	"cmp"

	"github.com/sightline/sightline/cluster/internal/letter"
	"github.com/sightline/sightline/ecs"
	"github.com/sightline/sightline/transport"
)

// trials finds the command or the Tell whose handler ends a worker's process. The worker stores that some suspects are on trial,
// handles only those for one tick, and stores that the trial is over. The next worker may find one unfinished.
//
// Commands are tried by player, who is then thrown out. Tells are tried all together, and after a death one by one.
type trials struct {
	cursors  *cursors
	marks    *marks
	recorder *recorder

	stage trialStage
	// Either a player or the next letters of some correspondences are on trial, or between trials the next to be.
	player ecs.PlayerID
	tells  []correspondence
	// alone is set if tells has room for no more.
	alone bool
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

// fatalTrials is how many unfinished ones convict a Tell: that of all suspects, and two of its own. With fewer, workers that are
// killed for other reasons could cost an innocent one.
const fatalTrials = 3

func (t *trials) convicts(tell *letter.Letter) bool {
	return t.marks.before(tell).Deaths >= fatalTrials
}

// admit reports a command or a Tell that may be handled in this tick.
func (t *trials) admit(l *letter.Letter) bool {
	switch {
	case t.stage != betweenTrials && l.Kind == letter.Command:
		return t.stage == hearing && l.Player == t.player
	case t.stage != betweenTrials:
		return t.stage == hearing && t.marks.before(l).OnTrial
	case !l.Suspect && (l.Kind == letter.Command || t.marks.before(l).Deaths == 0):
		return true
	case l.Kind == letter.Command && len(t.tells) == 0:
		t.player = cmp.Or(t.player, l.Player)
	case l.Kind == letter.Tell && t.player == 0:
		t.accuse(l)
	}
	return false
}

func (t *trials) accuse(tell *letter.Letter) {
	alone := t.marks.before(tell).Deaths > 0
	if len(t.tells) == 0 || !t.alone && !alone {
		t.tells, t.alone = append(t.tells, correspondence{tell.Sender, tell.Entity}), alone
	}
}

// advance comes before each tick is logged. Between two trials there is a tick for the letters of others.
func (t *trials) advance() {
	switch {
	case t.stage == hearing:
		t.setOnTrial(false)
		t.player, t.tells = 0, nil
		t.onceStored(betweenTrials)
	case t.stage == betweenTrials && (t.player != 0 || len(t.tells) > 0):
		t.setOnTrial(true)
		t.onceStored(hearing)
	}
}

func (t *trials) setOnTrial(onTrial bool) {
	t.cursors.setOnTrial(t.player, onTrial)
	for _, accused := range t.tells {
		t.marks.edit(accused, func(m *mark) { m.OnTrial = onTrial })
	}
}

func (t *trials) onceStored(next trialStage) {
	t.stage = awaitingLog
	t.recorder.whenStored(func(stored bool) {
		t.stage = next
		if !stored {
			t.stage, t.player, t.tells = betweenTrials, 0, nil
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
