// Package visibility decides who receives which object. The server runs it; games reach it through sightline.Sim,
// and come here only for the values in an [Explanation].
//
// Calls only record wishes. Commit then queues, for each player, the entities whose answer may have changed, and
// resolves just those into the player's gains and losses.
package visibility

import (
	"github.com/sightline/sightline/ecs"
	"github.com/sightline/sightline/internal/dense"
	"github.com/sightline/sightline/internal/parallel"
	"github.com/sightline/sightline/internal/scenes"
	"github.com/sightline/sightline/internal/snapshot"
	"github.com/sightline/sightline/spatial"
)

type slot = snapshot.Slot

// System holds what each player receives.
type System struct {
	scene *scenes.Scene
	snap  *snapshot.Snapshot
	pool  *parallel.Pool

	policies
	acquisitions
	sight
	memory
	spectating
	observers
	misplacements

	viewers []*Viewer // by player index
	// The tops that a player can come to receive with neither sight nor a call that names them.
	publicTops, teamTops dense.Set
	// What this commit's changes of structure ask of every player.
	forAll     []slot
	recheck    dense.Set    // whoever holds one of these looks at it again, and at its children in reparented
	reparented dense.Forest // the restructured slots, under their parents

	workers     []worker
	commitBatch func(worker, from, to int)
	pairs       int
	queued      bool // some viewer has been asked to look again
	// unsettled counts the commits in which an answer may still change. After them, a world at rest costs nothing here.
	unsettled uint64
}

// New makes the system for a scene and its snapshot.
func New(scene *scenes.Scene, snap *snapshot.Snapshot, pool *parallel.Pool, walls *spatial.Walls, options SightOptions) *System {
	s := &System{scene: scene, snap: snap, pool: pool, workers: make([]worker, pool.Workers())}
	s.walls, s.options, s.teamGroups = walls, options, map[ecs.TeamID]*group{}
	s.initAcquisitions()
	s.initMisplacements()
	for i := range s.workers {
		s.workers[i].init(s)
	}
	s.commitBatch = func(worker, from, to int) { s.workers[worker].commitGroups(s.groups[from:to]) }
	return s
}

// Viewer returns the state of a player who is in the game.
func (s *System) Viewer(p *snapshot.Player) *Viewer { return s.viewers[p.Index] }

// Pairs counts what all players receive between them.
func (s *System) Pairs() int { return s.pairs }

// Commit turns the snapshot's changes and the wishes since the last commit into each player's gains and losses.
func (s *System) Commit() {
	s.followRoster()
	s.commitWatches()
	s.digGraves()
	s.commitAcquisitions()
	s.commitPolicies()
	s.moveHidesToRoots()
	s.commitMisplacements()
	s.followStructure()
	s.commitSight()
	if s.sightChanged || s.queued {
		s.unsettled = uint64(s.options.LingerTicks) + 2 // one more commit leaves every viewer without gains and losses
	}
	if s.unsettled > 0 {
		s.resolveAll()
		s.unsettled, s.queued = s.unsettled-1, false
	}
	s.index.EndStep()
	s.commitMemories()
	s.notifyObservers()
	s.forgetChanges()
}

func (s *System) followRoster() {
	roster := &s.snap.Roster
	for _, p := range roster.Joined {
		v := &Viewer{player: p, rescan: true}
		*dense.Reach(&s.viewers, p.Index) = v
		s.regroup(v)
	}
	for _, p := range roster.Reteamed {
		s.regroup(s.viewers[p.Index])
		s.viewers[p.Index].rescan = true
	}
	for _, p := range roster.Left {
		s.regroup(s.viewers[p.Index])
	}
	s.dropRulesOf(roster.Left)
	s.resyncSources()
	if len(roster.Reteamed) == 0 {
		return
	}
	for _, p := range roster.Reteamed { // what they own with the team scope changes sides with them
		for at := range s.viewers[p.Index].holds.All() {
			if node := &s.snap.Nodes[at]; node.Alive && node.Owner == p.ID && node.Scope == ecs.ScopeTeam {
				s.snap.Restructured.Add(at)
			}
		}
	}
}

func (s *System) queueFor(id ecs.PlayerID, at slot) {
	if p := s.snap.Roster.Find(id); p != nil {
		v := s.viewers[p.Index]
		v.queue, s.queued = append(v.queue, at), true
	}
}

func (s *System) queueForNamed(at slot) {
	s.queueFor(s.snap.Nodes[at].Owner, at)
	for _, r := range s.rulesOf(at) {
		s.queueFor(r.player, at)
	}
}

func (s *System) forgetChanges() {
	for _, at := range s.snap.Restructured.Keys() {
		s.reparented.SetParent(at, 0)
	}
	s.recheck.Clear()
	s.forAll = s.forAll[:0]
	for _, at := range s.snap.Died {
		s.dropPolicy(at)
	}
	for _, p := range s.snap.Roster.Left {
		s.pairs -= s.viewers[p.Index].holds.Len()
		s.viewers[p.Index] = nil
	}
}
