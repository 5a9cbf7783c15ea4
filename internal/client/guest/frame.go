package guest

import (
	"errors"
	"fmt"

	"github.com/sightline/sightline/internal/session"
	"github.com/sightline/sightline/systems/spawnpred"
)

// applyFrame parses the whole frame before it touches the world, and writes the whole world before it calls the game.
func (g *Guest) applyFrame(tick uint64, frame []byte) error {
	r, first := &g.reader, !g.welcomed
	r.Reset(frame)
	if r.Flag() {
		welcome := session.ReadWelcome(r)
		if first && r.OK() {
			g.begin(welcome)
		}
	} else if first {
		return errors.New("the first has no welcome")
	}
	g.Commands.ReadAck(r)
	inputLost := g.Predictor.ReadReport(r, tick)
	g.noteFrame(g.Mirror.Tick(), tick)
	g.Mirror.Parser.Parse(r, tick)
	g.Inbox.Parse(r)
	if err := r.Finish(); err != nil {
		return err
	}
	if err := g.Mirror.Parser.Finish(); err != nil {
		return err
	}

	for _, key := range g.Inbox.DroppedKeys {
		g.Pending.Reject(key)
	}
	if err := g.Mirror.Show(); err != nil {
		return err
	}
	if err := g.Predictor.FollowFrame(); err != nil {
		return err
	}
	for i := 0; i < len(g.OnConnected) && first; i++ {
		g.OnConnected[i]()
	}
	g.Mirror.Announcer.Announce()
	if inputLost {
		g.Pending.DropAll(spawnpred.InputLost)
	}
	if g.Mirror.Holding {
		g.Inbox.Hold(tick)
	} else if err := g.Inbox.Fire(); err != nil {
		return err
	}
	err := g.Mirror.Remove()
	if g.Mirror.Holding {
		g.presenter.held.Push(tick)
	}
	return err
}

// begin drops whatever the server has not kept from the connection before.
func (g *Guest) begin(welcome session.Welcome) {
	if g.moved { // the game learns of the move only now, so what it has sent meanwhile was for the room before
		g.forgetCommands(0, tooLateForRoom)
	} else if again := g.Welcome.Player != 0; again && !welcome.KeptWorld {
		g.forgetWorld()
		if !welcome.KeptCommands {
			g.forgetCommands(g.Commands.Acked().Commands, "the server began a new session, and the last %d commands may not have been handled")
		} else if count := g.Commands.Nameless(welcome.Named); count > 0 {
			g.Scene.Faults.Report(fmt.Errorf("the session resumed with new ids, and the entities that %d commands name may read as empty", count))
		}
	}
	g.Welcome, g.welcomed, g.moved = welcome, true, false
	g.Mirror.Player, g.Drawer.FadeTicks = welcome.Player, g.FadeTime.Seconds()*float64(welcome.TickRate)
	g.link.noteWelcome()
}

const tooLateForRoom = "the player moved to another room, and the last %d commands were not handled"

// follow leaves a room for the next, on the same connection.
func (g *Guest) follow(move session.Move) error {
	g.Welcome.Token, g.moved, g.lastMove = move.Token, true, move.Number
	g.forgetWorld()
	g.forgetCommands(move.Handled, tooLateForRoom)
	return g.nextLeg(move.Leg)
}

// forgetCommands starts a new stream, and reports the commands past the first so many.
func (g *Guest) forgetCommands(handled uint64, format string) {
	sent := g.Commands.Acked().Commands + uint64(g.Commands.Unacked())
	g.Commands.Restart()
	if sent > handled {
		g.Scene.Faults.Report(fmt.Errorf(format, sent-handled))
	}
}

func (g *Guest) forgetWorld() {
	g.presenter.releaseAll()
	g.Pending.DropAll(spawnpred.InputLost)
	g.Mirror.Clear()
	g.Inbox.Reset()
	g.Predictor.Restart()
}
