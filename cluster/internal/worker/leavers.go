package worker

import (
	"slices"

	"github.com/sightline/sightline/cluster/internal/letter"
	"github.com/sightline/sightline/cluster/internal/node"
	"github.com/sightline/sightline/cluster/internal/ordered"
	"github.com/sightline/sightline/cluster/internal/replica"
	"github.com/sightline/sightline/ecs"
)

// leavers holds the game's OnLeave back until nothing that the player owns can be on its way to this worker, so that it need
// run only once. Each other worker is asked, and answers when the parcels that it had sent have arrived. From then on it
// hands nothing of the player's over until its own OnLeave has run, after which nothing is theirs.
type leavers struct {
	network *node.Network
	regions *regions
	clock   *node.Clock

	// awaited has, for each player, the workers that have yet to answer.
	awaited map[ecs.PlayerID]map[uint64]bool
	asked   []question
}

// A question is another worker's, and came after a tick.
type question struct {
	worker, tick uint64
	player       ecs.PlayerID
}

func (ls *leavers) add(id ecs.PlayerID) {
	if ls.awaited[id] != nil {
		return
	}
	ls.awaited[id] = map[uint64]bool{}
	for _, p := range ls.network.Peers {
		ls.ask(p, id)
	}
}

func (ls *leavers) ask(p *node.Peer, id ecs.PlayerID) {
	if !p.Gateway {
		ls.awaited[id][p.Node] = true
		p.Tell(letter.Letter{Kind: letter.Leaving, Player: id})
	}
}

// askAgain is for a worker whose link is new, or that has taken a region and its parcels.
func (ls *leavers) askAgain(p *node.Peer) {
	for id := range ordered.Map(ls.awaited) {
		ls.ask(p, id)
	}
}

func (ls *leavers) takeQuestion(worker uint64, id ecs.PlayerID) {
	ls.asked = append(ls.asked, question{worker, ls.clock.Tick, id})
}

func (ls *leavers) answer() {
	ls.asked = slices.DeleteFunc(ls.asked, func(q question) bool {
		due := !ls.regions.sending(q.tick + 1)
		if due {
			ls.network.Peer(q.worker).Tell(letter.Letter{Kind: letter.Cleared, Player: q.player})
		}
		return due
	})
}

func (ls *leavers) takeAnswer(worker uint64, id ecs.PlayerID) { delete(ls.awaited[id], worker) }

// forget is for a worker that is gone.
func (ls *leavers) forget(worker uint64) {
	for _, workers := range ls.awaited {
		delete(workers, worker)
	}
}

// takeCleared returns the players for whom all have answered.
func (ls *leavers) takeCleared() (ids []ecs.PlayerID) {
	for id, workers := range ordered.Map(ls.awaited) {
		if len(workers) == 0 {
			ids = append(ids, id)
			delete(ls.awaited, id)
		}
	}
	return ids
}

// ownAny reports that a leaver owns an entity, or any beneath it.
func (ls *leavers) ownAny(index *replica.Index, top *replica.Entry) bool {
	return len(ls.awaited) > 0 && slices.ContainsFunc(index.Tree.AppendTree(nil, top), func(e *replica.Entry) bool { return ls.awaited[e.Players()[0]] != nil })
}
