package cluster

import (
	"slices"

	"github.com/sightline/sightline/ecs"
	"github.com/sightline/sightline/internal/host"
)

// A game may hide things from a new player in OnJoin, or in a system that goes through the players. So the client is
// sent nothing until OnJoin has run, and every worker has then ticked with the player in the game.

// An introduction is a gateway's wait for that.
type introduction struct {
	answer  func(host.Seat)
	beganAt uint64
	// awaited are the workers that have yet to answer the roll call. It is nil until OnJoin has run.
	awaited map[uint64]bool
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
	leaderless := func(h holder) bool { return g.peers[h.node] == nil }
	for id, in := range g.introductions {
		switch {
		case g.players[id] == nil:
			in.answer(host.Seat{})
		case in.awaited != nil && len(in.awaited) == 0 && !slices.ContainsFunc(g.holders, leaderless):
			in.answer(host.Seat{Player: id})
		case g.tick > in.beganAt+max(g.patience, g.inner.HandshakeTime): // the join was lost with a worker
			in.answer(host.Seat{Unavailable: true})
		default:
			continue
		}
		delete(g.introductions, id)
	}
}

// A reply goes to a gateway with the state of a tick.
type reply struct {
	letter
	gateway, tick uint64
}

// answerRollCall leaves one tick for the systems, and one for their calls on ghosts to arrive.
func (w *worker) answerRollCall(p *peer, id ecs.PlayerID) {
	w.presume(id)
	w.replies = append(w.replies, reply{letter{kind: presentLetter, player: id}, p.Node, w.tick + 2})
}

func (w *worker) sendReplies() {
	w.replies = slices.DeleteFunc(w.replies, func(r reply) bool {
		if p := w.peers[r.gateway]; p != nil && r.tick <= w.tick {
			p.Post(r.bytes())
		}
		return r.tick <= w.tick
	})
}
