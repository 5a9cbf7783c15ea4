package worker

import (
	"slices"

	"github.com/sightline/sightline/cluster/internal/letter"
	"github.com/sightline/sightline/cluster/internal/node"
	"github.com/sightline/sightline/ecs"
)

// settlements tells a gateway when this worker has run OnLeave for every session that ended before a new one began. The
// new player's OnJoin waits for that, so that it never loads what an old OnLeave is about to save.
type settlements struct {
	regions   *regions
	players   *players
	directory *node.Directory
	network   *node.Network
	clock     *node.Clock
	calm      *node.Calm
	asked     []settlement
}

type settlement struct {
	gateway uint64
	player  ecs.PlayerID
	// knownAt is the tick at which the new session had come with its identity, or 0. Sessions come in the order in which they were stored.
	knownAt uint64
}

func (ss *settlements) ask(gateway uint64, player ecs.PlayerID) {
	ss.directory.Presume(player)
	ss.asked = append(ss.asked, settlement{gateway: gateway, player: player})
}

func (ss *settlements) answer() {
	if len(ss.asked) == 0 {
		return
	}
	settled := ss.players.settled() && ss.regions.changing == 0 && ss.calm.AllSimulated()
	for i := range ss.asked {
		if s, p := &ss.asked[i], ss.directory.Players[ss.asked[i].player]; s.knownAt == 0 && (p == nil || p.Identity != "") {
			s.knownAt = ss.clock.Tick
		}
	}
	ss.asked = slices.DeleteFunc(ss.asked, func(s settlement) bool {
		due := settled && s.knownAt != 0 && !ss.regions.sending(s.knownAt)
		if due {
			ss.network.Peer(s.gateway).Tell(letter.Letter{Kind: letter.Settled, Player: s.player})
		}
		return due
	})
}
