package worker

import (
	"cmp"
	"slices"

	"github.com/sightline/sightline/cluster/internal/letter"
	"github.com/sightline/sightline/cluster/internal/node"
	"github.com/sightline/sightline/ecs"
	"github.com/sightline/sightline/internal/server/host"
)

// rollCalls tells a gateway when a new player may be sent a first frame, as far as this worker goes.
type rollCalls struct {
	regions *regions
	mailer  *node.Mailer
	network *node.Network
	clock   *node.Clock
	replies []reply
	// newcomers wait for the game's OnJoinEverywhere.
	newcomers []ecs.PlayerID
}

// A reply goes to a gateway with the state of a tick.
type reply struct {
	letter.Letter
	gateway uint64
	// It is due in the tick sendAt, and vouches for the calls made up to the tick covers.
	covers, sendAt uint64
}

// rollCallTicks are one for the systems, and one for their calls on ghosts to arrive.
const rollCallTicks = 2

func (rc *rollCalls) reply(afterTicks, gateway uint64, l letter.Letter) {
	if l.Kind == letter.Present && !slices.Contains(rc.newcomers, l.Player) {
		rc.newcomers = append(rc.newcomers, l.Player)
	}
	rc.replies = append(rc.replies, reply{l, gateway, rc.clock.Tick + afterTicks, rc.clock.Tick + afterTicks})
}

// introduce waits for the regions that are being claimed, as the answer does.
func (rc *rollCalls) introduce(game *host.Callbacks, roster *node.Roster) {
	if rc.regions.changing > 0 {
		return
	}
	for _, id := range rc.newcomers {
		game.Introduce(id, func() bool { return roster.Enrol(id) })
	}
	rc.newcomers = rc.newcomers[:0]
}

// answer holds back the answer to a roll call while a region is being claimed, and while a call that names the player
// is still on its way.
func (rc *rollCalls) answer() {
	if len(rc.replies) == 0 {
		return
	}
	oldestCall := map[ecs.PlayerID]uint64{}
	for _, l := range slices.Concat(rc.mailer.Arrived, rc.mailer.Unrouted) {
		if l.Kind == letter.Call {
			oldestCall[l.Player] = min(l.Tick, cmp.Or(oldestCall[l.Player], never))
		}
	}
	waiting := rc.replies[:0]
	for _, r := range rc.replies {
		present := r.Kind == letter.Present
		if present && (rc.regions.changing > 0 || cmp.Or(oldestCall[r.Player], never) < r.covers) {
			r.sendAt = rc.clock.Tick + rollCallTicks
		}
		if r.sendAt > rc.clock.Tick {
			waiting = append(waiting, r)
		} else {
			rc.network.Peer(r.gateway).Tell(r.Letter)
		}
	}
	rc.replies = waiting
}
