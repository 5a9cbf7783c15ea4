// Package visibility decides who receives which object. The server runs it; games reach it through sightline.Sim,
// and come here only for the values in an [Explanation].
//
// Calls only record wishes. Commit then queues, for each player, the entities whose answer may have changed, and
// resolves just those into the player's gains and losses.
package visibility

import (
	"github.com/sightline/sightline/ecs"
	"github.com/sightline/sightline/internal/cache"
	"github.com/sightline/sightline/internal/dense"
	"github.com/sightline/sightline/internal/parallel"
	"github.com/sightline/sightline/internal/policy"
	"github.com/sightline/sightline/internal/scenes"
	"github.com/sightline/sightline/internal/snapshot"
	"github.com/sightline/sightline/spatial"
)

type slot = snapshot.Slot

// Handle names an acquisition. It holds no pointer, so a component may keep it. The zero value is inert.
type Handle = policy.Handle

// System holds what each player receives. Each of its parts has a file of its own.
type System struct {
	Policies     *policy.Policies
	Acquisitions *policy.Acquisitions
	Watches      Watches
	Observers    Observers

	snap          *snapshot.Snapshot
	viewers       viewers
	structure     structure
	misplacements misplacements
	sight         sight
	memory        memory
	judge         judge

	pool        *parallel.Pool
	threads     []thread
	commitBatch func(thread, from, to int)
	pairs       int
	// unsettled counts the commits in which an answer may still change. After them, a world at rest costs nothing here.
	unsettled uint64
}

// New makes the system for a scene and its snapshot.
func New(scene *scenes.Scene, snap *snapshot.Snapshot, pool *parallel.Pool, walls *spatial.Walls, options SightOptions) *System {
	s := &System{snap: snap, viewers: viewers{roster: &snap.Roster}, pool: pool, threads: make([]thread, pool.Threads())}
	s.Policies = policy.New(scene, snap, s.viewers.queueFor)
	s.Acquisitions = policy.NewAcquisitions(s.Policies)
	s.Watches = Watches{snap: snap, viewers: &s.viewers, policies: s.Policies}
	s.misplacements.init(scene, snap)
	s.sight = sight{snap: snap, viewers: &s.viewers, walls: walls, options: options, teamGroups: map[ecs.TeamID]*group{}}
	s.structure = structure{snap: snap, viewers: &s.viewers, policies: s.Policies, index: &s.sight.index}
	s.memory = memory{snap: snap, viewers: &s.viewers, policies: s.Policies, sight: &s.sight, wasWithheld: &s.misplacements.wasWithheld}
	s.judge = judge{snap, s.Policies, &s.sight}
	for i := range s.threads {
		s.threads[i] = thread{sight: &s.sight, judge: &s.judge, structure: &s.structure, memory: &s.memory, withheld: &s.misplacements.withheld}
		s.threads[i].looking.init(&s.sight)
	}
	s.commitBatch = func(i, from, to int) { s.threads[i].commitGroups(s.sight.groups[from:to], s.pairs) }
	return s
}

// Viewer returns the state of a player who is in the game.
func (s *System) Viewer(p *snapshot.Player) *Viewer { return s.viewers.of(p) }

// Pairs counts what all players receive between them.
func (s *System) Pairs() int { return s.pairs }

// Commit turns the snapshot's changes and the wishes since the last commit into each player's gains and losses.
func (s *System) Commit() {
	s.followRoster()
	s.Watches.commit()
	s.memory.writeTombstones()
	s.Acquisitions.Commit()
	s.Policies.Commit()
	s.misplacements.commit()
	s.structure.commit()
	s.sight.commit(s.memory.commitPlaces())
	if s.sight.sightChanged || s.viewers.queued {
		s.unsettled = uint64(s.sight.options.LingerTicks) + 2 // one more commit leaves every viewer without gains and losses
	}
	if s.unsettled > 0 {
		s.resolveAll()
		s.unsettled, s.viewers.queued = s.unsettled-1, false
	}
	s.sight.index.EndStep()
	s.memory.commit()
	s.Observers.notifyAll(s.snap, &s.viewers)
	s.endCommit()
}

func (s *System) resolveAll() {
	if cache.Outgrown(s.pairs) {
		s.sight.orderGroups()
	}
	for i := range s.threads {
		s.threads[i].begin()
	}
	work := s.pairs + len(s.snap.Born) + s.sight.sources.Len()*pairsPerSource
	if s.sight.options.Test != nil {
		work = 0 // the game's code runs on the goroutine that called Tick
	}
	s.pool.Run(len(s.sight.groups), work, s.commitBatch)
	s.threads[0].resolveSpectators(s.Watches.spectators)
	for i := range s.threads {
		s.pairs += len(s.threads[i].gained) - len(s.threads[i].lost)
	}
}

func (s *System) followRoster() {
	roster := &s.snap.Roster
	for _, p := range roster.Joined {
		v := &Viewer{player: p, rescan: true}
		*dense.Reach(&s.viewers.byIndex, p.Index) = v
		s.sight.regroup(v)
	}
	for _, p := range roster.Reteamed {
		s.sight.regroup(s.viewers.of(p))
		s.viewers.of(p).rescan = true
	}
	for _, p := range roster.Left {
		s.sight.regroup(s.viewers.of(p))
	}
	s.Policies.DropRulesOf(roster.Left)
	s.sight.resyncSources()
	if len(roster.Reteamed) == 0 {
		return
	}
	for _, p := range roster.Reteamed { // what they own with the team scope changes sides with them
		for at := range s.viewers.of(p).holds.All() {
			if node := &s.snap.Nodes[at]; node.Alive && node.Owner == p.ID && node.Scope == ecs.ScopeTeam {
				s.snap.Restructured.Add(at)
			}
		}
	}
}

func (s *System) endCommit() {
	s.structure.endCommit()
	for _, at := range s.snap.Died {
		s.Policies.Drop(at)
	}
	for _, p := range s.snap.Roster.Left {
		s.pairs -= s.viewers.of(p).holds.Len()
		s.viewers.byIndex[p.Index] = nil
	}
}

// RememberedPlaces visits those where some player remembers an object.
func (s *System) RememberedPlaces(yield func(snapshot.Place) bool) {
	for _, place := range s.memory.places.All() {
		if !yield((*place).Place) {
			return
		}
	}
}

// Index returns the index that sight searches, to read.
func (s *System) Index() *spatial.Index { return &s.sight.index }
