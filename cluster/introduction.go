package cluster

import (
	"cmp"
	"slices"

	"github.com/sightline/sightline/ecs"
	"github.com/sightline/sightline/internal/host"
	"github.com/sightline/sightline/transport"
)

// A game may hide things from a new player in OnJoin, or in a system that goes through the players. So the client is
// sent nothing until OnJoin has run, and every worker has then ticked with the player in the game.

// An introduction is a gateway's wait for that.
type introduction struct {
	answer  func(host.Seat)
	beganAt uint64
	// awaited are the workers that have yet to answer the roll call. It is nil until OnJoin has run.
	awaited map[uint64]bool
	// failed is set when a worker dies, and perhaps some hides with it.
	failed bool
}

// mustIntroduce is false only where there is nothing to wait for: in a Local, every worker ticks with a player whom the
// game has added before the gateway next does.
func (g *gateway) mustIntroduce(claim host.Claim) bool {
	return !g.config.local || claim.Player == 0 || len(g.game.Joined) > 0
}

func (g *gateway) introduce(id ecs.PlayerID, identity string, answer func(host.Seat)) {
	g.introductions[id] = &introduction{answer: answer, beganAt: g.tick}
	g.mailTo(nil, letter{kind: joinLetter, player: id, body: []byte(identity)})
}

func (g *gateway) callRoll(id ecs.PlayerID, in *introduction) {
	in.awaited = map[uint64]bool{}
	for _, p := range g.inOrder {
		in.awaited[p.Node] = true
	}
	g.broadcast(letter{kind: rollCallLetter, player: id}, false)
}

// callRollsAgain follows a change of workers.
func (g *gateway) callRollsAgain() {
	for id, in := range g.introductions {
		if in.awaited != nil {
			g.callRoll(id, in)
		}
	}
}

func (g *gateway) takeReply(p *peer, l *letter) {
	switch in := g.introductions[l.player]; {
	case in == nil:
	case l.kind == joinedLetter:
		g.callRoll(l.player, in)
	default:
		delete(in.awaited, p.Node)
	}
}

func (g *gateway) endIntroductions() {
	for id, in := range g.introductions {
		switch {
		case g.players[id] == nil:
			in.answer(host.Seat{})
		case in.awaited != nil && len(in.awaited) == 0 && !in.failed && g.allHeld():
			in.answer(host.Seat{Player: id})
		case in.failed || g.tick > in.beganAt+max(g.patience, g.inner.HandshakeTime):
			if in.answer(host.Seat{Unavailable: true}); len(g.game.Joined) > 0 { // a resume would skip OnJoin
				g.RemovePlayer(id, leaving{Code: transport.Overloaded, Reason: "a worker was lost during the join"})
			}
		default:
			continue
		}
		delete(g.introductions, id)
	}
}

// A reply goes to a gateway with the state of a tick.
type reply struct {
	letter
	gateway uint64
	// It is due in the tick sendAt, and vouches for the calls made up to the tick covers.
	covers, sendAt uint64
}

// rollCallTicks are one for the systems, and one for their calls on ghosts to arrive.
const rollCallTicks = 2

func (w *worker) replyAfter(ticks, gateway uint64, l letter) {
	w.replies = append(w.replies, reply{l, gateway, w.tick + ticks, w.tick + ticks})
}

// sendReplies holds back the answer to a roll call while a region is being claimed, while a call that names the player
// is still on its way, and until the hides are stored.
func (w *worker) sendReplies() {
	if len(w.replies) == 0 {
		return
	}
	oldestCall := map[ecs.PlayerID]uint64{}
	for _, l := range slices.Concat(w.mail, w.unrouted) {
		if l.kind == callLetter {
			oldestCall[l.player] = min(l.tick, cmp.Or(oldestCall[l.player], never))
		}
	}
	waiting := w.replies[:0]
	for _, r := range w.replies {
		present := r.kind == presentLetter
		if present && (w.underWay > 0 || cmp.Or(oldestCall[r.player], never) < r.covers) {
			r.sendAt = w.tick + rollCallTicks
		}
		if r.sendAt > w.tick || present && !w.stored(r.sendAt) {
			waiting = append(waiting, r)
		} else if p := w.peers[r.gateway]; p != nil {
			p.Post(r.bytes())
		}
	}
	w.replies = waiting
}
