package worker

import (
	"cmp"
	"context"
	"maps"

	"github.com/sightline/sightline/cluster/internal/journal"
	"github.com/sightline/sightline/cluster/internal/node"
	"github.com/sightline/sightline/cluster/internal/replica"
	"github.com/sightline/sightline/cluster/internal/store"
	"github.com/sightline/sightline/ecs"
	"github.com/sightline/sightline/internal/server/host"
	"github.com/sightline/sightline/transport"
)

// players is the game's calls on players, and what a worker does when one leaves.
type players struct {
	*node.Sessions
	*node.Settings
	directory    *node.Directory
	roster       *node.Roster
	policies     *replica.PolicyRecords
	acquisitions *acquisitions
	cursors      *cursors
	callbacks    host.Callbacks
	leavers      *leavers
	// doubted have no session that this worker knows of. Each is true once JetStream has been asked.
	doubted map[ecs.PlayerID]bool
}

// recall is for a player whom something that has come to this worker names, and who may have left meanwhile.
func (ps *players) recall(id ecs.PlayerID, dealtWith bool) {
	switch p := ps.directory.Presume(id); {
	case p == nil && dealtWith:
		ps.roster.EnrolLeaver(id)
		ps.leavers.add(id)
	case p == nil:
		ps.cursors.forget(id)
	case p.Revision == 0 && !ps.doubted[id]:
		ps.doubted[id] = false
	}
}

// verify asks JetStream about those who are doubted.
func (ps *players) verify() {
	maps.DeleteFunc(ps.doubted, func(id ecs.PlayerID, _ bool) bool {
		p := ps.directory.Players[id]
		return p == nil || p.Revision != 0
	})
	for id, asked := range ps.doubted {
		if !asked {
			ps.doubted[id] = true
			ps.Verify(id)
		}
	}
}

// settled reports that OnLeave has run for all who are known or feared to have left.
func (ps *players) settled() bool { return len(ps.leavers.awaited)+len(ps.doubted) == 0 }

// RemovePlayer calls OnLeave at once, as a single server does, if there is no other worker to wait for.
func (ps *players) RemovePlayer(id ecs.PlayerID, why transport.Closed) bool {
	ps.roster.EnrolKnown(id)
	if !ps.Sessions.RemovePlayer(id, why) {
		return false
	}
	if len(ps.leavers.awaited[id]) == 0 {
		delete(ps.leavers.awaited, id)
		ps.remove(id)
	}
	return true
}

// removeLeavers goes on until OnLeave removes no more players.
func (ps *players) removeLeavers() {
	for ids := ps.leavers.takeCleared(); len(ids) > 0; ids = ps.leavers.takeCleared() {
		ps.remove(ids...)
	}
}

// remove takes many at once, since each call costs a pass over the owners and the policies.
func (ps *players) remove(ids ...ecs.PlayerID) {
	left := map[ecs.PlayerID]bool{}
	for _, id := range ids {
		for _, callback := range ps.callbacks.Left {
			callback(id)
		}
		ps.roster.Remove(id)
		ps.cursors.forget(id)
		left[id] = true
	}
	ps.roster.Disown(ids...)
	for e := range ps.policies.Roots.All {
		ps.acquisitions.end(e, func(a replica.Acquisition) bool { return left[a.Player] })
		ps.policies.NoteChange(e)
	}
	for _, id := range ids {
		ps.directory.IdentifyHeir(id)
	}
}

// janitor works for the whole cluster, on the worker of the first region. It ends the sessions of dead gateways, and frees the
// logs of dead nodes.
type janitor struct {
	store     *store.Store
	members   *node.Members
	directory *node.Directory
	sessions  *node.Sessions
	clock     *node.Clock
	grace     uint64
	// missedAt has the tick at which each gateway with sessions was first missed.
	missedAt                 map[uint64]uint64
	compactedAt, collectedAt uint64
}

func (j *janitor) run() {
	now, missedAt := j.clock.Tick, map[uint64]uint64{}
	for id, p := range j.directory.Players {
		gateway := p.Gateway
		if j.members.Alive(gateway) || !p.Accepted {
			continue
		}
		missedAt[gateway] = cmp.Or(j.missedAt[gateway], now)
		if missedAt[gateway]+j.grace < now {
			j.sessions.End(id, func(ctx context.Context, s node.Session) bool {
				return s.Gateway == gateway && j.store.Leases.Lapsed(ctx, node.LeaseKey(gateway))
			})
		}
	}
	j.missedAt = missedAt
	if now > j.compactedAt+600*j.clock.Second {
		j.compactedAt = now
		j.store.Values.Compact()
	}
	if now > j.collectedAt+60*j.clock.Second {
		j.collectedAt = now
		j.collectLogs()
	}
}

func (j *janitor) collectLogs() {
	needed := map[uint64]bool{}
	for _, worker := range j.members.Holders {
		needed[worker] = true
	}
	for _, p := range j.directory.Players {
		needed[p.Gateway] = true
	}
	j.store.Tasks.Go(func(ctx context.Context) func() {
		// What fails is tried again the next time.
		_ = journal.Collect(ctx, j.store.Journals, func(writer uint64) bool { return !needed[writer] && j.store.Leases.Lapsed(ctx, node.LeaseKey(writer)) })
		return nil
	})
}
