// Package audience decides which of the players who receive an object also receive each of its components.
// An audience only narrows: it never reveals an object.
//
// Games use the five audiences, and [Rule] with its options. [System] and what it leads to are run by the server.
package audience

import (
	"math"

	"github.com/sightline/sightline/ecs"
	"github.com/sightline/sightline/internal/dense"
	"github.com/sightline/sightline/internal/pawns"
	"github.com/sightline/sightline/internal/schema"
	"github.com/sightline/sightline/internal/snapshot"
	"github.com/sightline/sightline/systems/visibility"
)

// Audience is given to sightline.Replicate, and never changes afterwards.
type Audience = schema.Audience

// The audiences.
const (
	// Everyone is all who receive the object. It is the default, and costs nothing extra.
	Everyone = schema.Everyone
	// Owner is the entity's owner.
	Owner = schema.Owner
	// Team is the owner and the owner's team.
	Team = schema.Team
	// Server is no player at all.
	Server = schema.Server
	// Custom is the players whom the game's rule admits. See sightline.SetRule.
	Custom = schema.Custom
)

// System is run by the server. Games do not call it.
type System struct {
	snap        *snapshot.Snapshot
	masks       [Custom + 1]uint64 // the personal columns of each audience
	customs     []*custom          // by personal bit
	reviews     []Review           // by player index
	asked       dense.Bits         // the players whose reviews hold something
	viewers     *visibility.System
	seesPrivate dense.Bits          // by player index: the spectators who are shown private components
	teams       map[ecs.TeamID]bool // those that a player joined or left in this commit
	Pawns       pawns.Pawns
	// Shared is nil outside a cluster.
	Shared Shared
}

// Review is what one player's receiver must look at again. Naming too much is harmless: the receiver sends only what
// differs.
type Review struct {
	Slots []snapshot.Slot
	All   bool
}

// New makes the system for a snapshot.
func New(snap *snapshot.Snapshot, viewers *visibility.System) *System {
	s := &System{snap: snap, viewers: viewers, teams: map[ecs.TeamID]bool{},
		customs: make([]*custom, len(snap.Schema.Personal)), Pawns: pawns.New(snap),
	}
	for bit, column := range snap.Schema.Personal {
		s.masks[column.Audience] |= column.Bit
		if column.Audience == Custom {
			s.customs[bit] = &custom{column: column}
		}
	}
	return s
}

// Granting makes a system that grants every column. It is for a replay, whose snapshot has only what was granted when
// it was recorded. It is never committed.
func Granting(snap *snapshot.Snapshot) *System {
	s := &System{snap: snap, Pawns: pawns.New(snap)}
	s.masks[Everyone] = math.MaxUint64
	return s
}

// Granted returns the bits of the personal columns that a slot has, and that p is in the audience of.
func (s *System) Granted(p *snapshot.Player, slot snapshot.Slot) uint64 {
	if s.snap.Nodes[slot].Personal == 0 {
		return 0
	}
	granted := s.grantedAsPlayer(p, slot)
	if s.seesPrivate.Has(p.Index) {
		granted |= s.grantedAsSpectator(p, slot)
	}
	return granted
}

func (s *System) grantedAsPlayer(p *snapshot.Player, slot snapshot.Slot) uint64 {
	node, granted := &s.snap.Nodes[slot], s.masks[Everyone]
	if node.Owner == p.ID {
		granted |= s.masks[Owner]
	}
	if node.Personal&s.masks[Team] != 0 && s.snap.Roster.Allied(p, node.Owner) {
		granted |= s.masks[Team]
	}
	for bit := range dense.Ones(node.Personal & s.masks[Custom]) {
		if s.customs[bit].admits(slot, p.ID) {
			granted |= 1 << bit
		}
	}
	return granted & node.Personal
}

// Review returns what the last commit may have changed for p.
func (s *System) Review(p *snapshot.Player) (review Review) {
	if s.asked.Has(p.Index) {
		review = s.reviews[p.Index]
	}
	return review
}

// Commit evaluates the audiences that are due, and works out each player's Review. It fails if an entity has a Custom
// component that has no rule; that component then reaches nobody.
func (s *System) Commit() (err error) {
	for index := range s.asked.All() {
		s.reviews[index] = Review{Slots: s.reviews[index].Slots[:0]}
	}
	s.asked = s.asked[:0]
	s.Pawns.Commit()
	for _, change := range s.snap.Private {
		s.followChange(change)
	}
	for _, change := range s.snap.Reowned {
		s.reviewByAllies(change.Was, change.Slot, s.masks[Team] != 0)
		s.reviewByAllies(s.snap.Nodes[change.Slot].Owner, change.Slot, s.masks[Team] != 0)
	}
	s.followTeams()
	for _, c := range s.customs {
		if c != nil {
			if failed := s.commitCustom(c); failed != nil {
				err = failed
			}
		}
	}
	s.followSpectators()
	return err
}

func (s *System) followChange(change snapshot.ColumnChange) {
	if change.Column.Audience == Custom {
		s.followCustom(s.customFor(change.Column), change.Slot)
	} else {
		s.reviewByAllies(s.snap.Nodes[change.Slot].Owner, change.Slot, change.Column.Audience == Team)
	}
}

func (s *System) followTeams() {
	if s.masks[Team] == 0 {
		return
	}
	for _, p := range s.snap.Roster.Reteamed {
		s.review(p).All = true
		s.teams[p.FormerTeam], s.teams[p.Team] = true, true
	}
	for team := range s.teams {
		for _, mate := range s.snap.Roster.Team(team) {
			s.review(mate).All = true
		}
	}
	clear(s.teams)
}

func (s *System) review(p *snapshot.Player) *Review {
	s.asked.Add(p.Index)
	return dense.Reach(&s.reviews, p.Index)
}

func (s *System) reviewBy(id ecs.PlayerID, slot snapshot.Slot) {
	if p := s.snap.Roster.Find(id); p != nil {
		review := s.review(p)
		review.Slots = append(review.Slots, slot)
	}
}

func (s *System) reviewByAllies(owner ecs.PlayerID, slot snapshot.Slot, withTeam bool) {
	if !withTeam {
		s.reviewBy(owner, slot)
		return
	}
	for _, ally := range s.snap.Roster.Allies(owner, new([1]*snapshot.Player)) {
		s.reviewBy(ally.ID, slot)
	}
}
