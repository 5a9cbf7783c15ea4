package replica

import (
	"cmp"
	"slices"

	"github.com/sightline/sightline/ecs"
	"github.com/sightline/sightline/internal/codec"
	"github.com/sightline/sightline/internal/policy"
	"github.com/sightline/sightline/internal/scenes"
	"github.com/sightline/sightline/internal/snapshot"
	"github.com/sightline/sightline/systems/visibility"
)

// recordedPolicy is the part of a root's record that says who receives it. Both lists are by ascending player.
type recordedPolicy struct {
	Rules        []rule
	Acquisitions []Acquisition
}

// A rule is a hide or a listing.
type rule struct {
	Player         ecs.PlayerID
	Hidden, Listed bool
}

// Acquisition is one that any worker can release. By is the worker that made it.
type Acquisition struct {
	Serial, By uint64
	Player     ecs.PlayerID
}

// PolicyRecords passes hides between records and the node's visibility system, which is where they live. That knows only
// whether a player has acquired a root: the acquisitions themselves are on the entry of the root's authority.
type PolicyRecords struct {
	// Roots are those that have hides or acquisitions.
	Roots *Set

	scene   *scenes.Scene
	viewers *visibility.System
	applies func(ecs.PlayerID) bool
	// changed are the node's own roots whose records are behind.
	changed []*Entry
	rules   []rule
}

// replace makes a root's policy the one in some bytes of a record. None are an empty policy.
func (ps *PolicyRecords) replace(e *Entry, data []byte) (err error) {
	var p recordedPolicy
	if len(data) > 0 {
		p, err = codec.Unmarshal[recordedPolicy](data, nil)
	}
	if err != nil {
		return err
	}
	for player := range ps.viewers.Policies.Wishes(e.Entity) {
		ps.viewers.Policies.SetWish(e.Entity, player, policy.Wish{})
	}
	ps.Roots.Keep(e, len(data) > 0)
	ps.impose(e, &p, ps.applies)
	if e.Own && len(data) > 0 {
		e.acquisitions = p.Acquisitions
		ps.NoteChange(e) // some of its players may have left
	}
	return nil
}

func (ps *PolicyRecords) impose(e *Entry, p *recordedPolicy, wanted func(ecs.PlayerID) bool) {
	if !ps.scene.Alive(e.Entity) {
		return
	}
	for _, r := range p.Rules {
		if wanted(r.Player) {
			ps.viewers.Policies.SetWish(e.Entity, r.Player, policy.Wish{Hidden: r.Hidden, Listed: r.Listed})
		}
	}
	for _, a := range p.Acquisitions {
		if wanted(a.Player) {
			ps.setAcquired(e, a.Player, true)
		}
	}
}

func (ps *PolicyRecords) setAcquired(e *Entry, player ecs.PlayerID, acquired bool) {
	wish := ps.viewers.Policies.WishOf(e.Entity, player)
	wish.Acquired = acquired
	ps.viewers.Policies.SetWish(e.Entity, player, wish)
}

// Load gives visibility what the records say about players to whom they did not apply until now.
func (ps *PolicyRecords) Load(players map[ecs.PlayerID]bool) {
	wanted := func(player ecs.PlayerID) bool { return players[player] && ps.applies(player) }
	for e := range ps.Roots.All {
		data, _ := e.get(policyKind)
		if p, err := codec.Unmarshal[recordedPolicy](data, nil); err == nil { // a fault was reported when it came
			ps.impose(e, &p, wanted)
		}
	}
}

// NoteChange follows a hide or a listing. The encoding waits, since a game may undo and redo its calls in every tick.
func (ps *PolicyRecords) NoteChange(e *Entry) {
	ps.Roots.Add(e)
	if e.Own && !e.policyChanged {
		e.policyChanged, ps.changed = true, append(ps.changed, e)
	}
}

// Acquisitions lists those of a root that is the node's own.
func (e *Entry) Acquisitions() []Acquisition { return e.acquisitions }

func (e *Entry) findAcquisition(player ecs.PlayerID) (at int, found bool) {
	return slices.BinarySearchFunc(e.acquisitions, player, func(a Acquisition, id ecs.PlayerID) int { return cmp.Compare(a.Player, id) })
}

// Acquire adds an acquisition to a root that is the node's own.
func (ps *PolicyRecords) Acquire(e *Entry, a Acquisition) {
	at, _ := e.findAcquisition(a.Player)
	e.acquisitions = slices.Insert(e.acquisitions, at, a)
	ps.followAcquisitions(e, a.Player)
}

// Release ends some of them, and returns those.
func (ps *PolicyRecords) Release(e *Entry, over func(Acquisition) bool) (ended []Acquisition) {
	e.acquisitions = slices.DeleteFunc(e.acquisitions, func(a Acquisition) bool {
		ends := over(a)
		if ends {
			ended = append(ended, a)
		}
		return ends
	})
	for _, a := range ended {
		ps.followAcquisitions(e, a.Player)
	}
	return ended
}

func (ps *PolicyRecords) followAcquisitions(e *Entry, player ecs.PlayerID) {
	if ps.applies(player) && ps.scene.Alive(e.Entity) {
		_, acquired := e.findAcquisition(player)
		ps.setAcquired(e, player, acquired)
	}
	ps.NoteChange(e)
}

// encode appends a root's policy, or nothing if it is empty. It leaves out the players who are not in the roster.
func (ps *PolicyRecords) encode(to []byte, e *Entry, roster *snapshot.Roster) []byte {
	ps.rules = ps.rules[:0]
	for player, wish := range ps.viewers.Policies.Wishes(e.Entity) {
		if (wish.Hidden || wish.Listed) && roster.Known(player) {
			ps.rules = append(ps.rules, rule{player, wish.Hidden, wish.Listed})
		}
	}
	if len(ps.rules)+len(e.acquisitions) == 0 {
		ps.Roots.Remove(e)
		return to
	}
	return codec.Marshal(to, &recordedPolicy{ps.rules, e.acquisitions}, nil)
}
