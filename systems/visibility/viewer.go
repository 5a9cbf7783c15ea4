package visibility

import (
	"github.com/sightline/sightline/ecs"
	"github.com/sightline/sightline/internal/dense"
	"github.com/sightline/sightline/internal/snapshot"
)

// Viewer is what one player receives.
type Viewer struct {
	// Gained and Lost are the last commit's, in an order that depends on hidden things.
	Gained, Lost []slot
	// Remembered are the lost roots that the client keeps, and Forgotten those that it keeps no longer.
	Remembered []slot
	Forgotten  []Forgotten

	player      *snapshot.Player
	group       *group
	holds       dense.Table[hold]
	queue       []slot
	rescan      bool // everything may have changed for this player
	spectator   *spectator
	memories    memories
	memberIndex int // its place among its group's members
	// spectatedAt is the last commit before which it was a spectator.
	spectatedAt uint64
	watchers    []*snapshot.Player // the spectators who follow it
}

// hold is one player's state for one entity. Between commits it exists exactly when the entity is received.
type hold struct {
	pinned  slot  // the parent that it keeps received, being forced or pinned itself
	pins    int32 // how many children keep it received
	open    bool  // neither it nor anything above it is denied
	is, was bool  // received now, and at the last commit
}

// Holds reports whether the player received a slot at the last commit.
func (v *Viewer) Holds(at slot) bool { return v.holds.Find(at) != nil }

// AppendHeld appends all that the player received at the last commit, in no useful order.
func (v *Viewer) AppendHeld(slots []slot) []slot {
	for at := range v.holds.All() {
		slots = append(slots, at)
	}
	return slots
}

// viewers has one for each player, and takes the slots that each must look at again in the next commit.
type viewers struct {
	roster  *snapshot.Roster
	byIndex []*Viewer
	queued  bool // some viewer has been asked to look again
}

func (vs *viewers) of(p *snapshot.Player) *Viewer { return vs.byIndex[p.Index] }

func (vs *viewers) queueFor(id ecs.PlayerID, at slot) {
	if p := vs.roster.Find(id); p != nil {
		v := vs.of(p)
		v.queue, vs.queued = append(v.queue, at), true
	}
}
