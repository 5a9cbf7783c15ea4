// Package pawns knows which entity stands for each player, and finds the players near a place.
package pawns

import (
	"cmp"
	"slices"

	"github.com/sightline/sightline/ecs"
	"github.com/sightline/sightline/internal/dense"
	"github.com/sightline/sightline/internal/scenes"
	"github.com/sightline/sightline/internal/snapshot"
	"github.com/sightline/sightline/spatial"
)

// Pawns knows which entity stands for each player, and where.
type Pawns struct {
	snap      *snapshot.Snapshot
	claims    dense.Table[[]snapshot.Slot] // by player id, oldest first
	current   []snapshot.Slot              // by player index
	claimedBy dense.Table[ecs.PlayerID]    // by slot
	assigned  dense.Table[ecs.Entity]      // by player id: the last that Assign was given
	index     spatial.Index                // by player index
	placed    []placedPawn                 // by player index
	indexedAt uint64
	moves     []Move // since the index was last brought up to date
	hint      spatial.Hint
	found     []*snapshot.Player
}

type placedPawn struct {
	player *snapshot.Player
	place  snapshot.Place
}

// A Move has an end that is not valid where the player had no pawn, or one with no place.
type Move struct {
	Player   *snapshot.Player
	From, To snapshot.Place
}

// New makes the pawns of a snapshot's players.
func New(snap *snapshot.Snapshot) Pawns { return Pawns{snap: snap} }

// Of returns a player's pawn, or 0.
func (p *Pawns) Of(player *snapshot.Player) snapshot.Slot { return dense.At(p.current, player.Index) }

// elect makes a player's newest claim the pawn.
func (p *Pawns) elect(id ecs.PlayerID) {
	if player, claims := p.snap.Roster.Find(id), p.claims.Get(uint32(id)); player != nil {
		*dense.Reach(&p.current, player.Index) = dense.At(claims, uint32(max(len(claims), 1)-1))
	}
}

// Entity returns a player's pawn as of now, which may be ahead of the last commit.
func (p *Pawns) Entity(scene *scenes.Scene, player ecs.PlayerID) ecs.Entity {
	scene.Deferred.Flush()
	for _, slot := range slices.Backward(p.claims.Get(uint32(player))) {
		if e := p.snap.Nodes[slot].Entity; standsFor(scene, e, player) {
			return e
		}
	}
	if e := p.assigned.Get(uint32(player)); standsFor(scene, e, player) {
		return e
	}
	return ecs.Entity{}
}

func standsFor(scene *scenes.Scene, e ecs.Entity, player ecs.PlayerID) bool {
	pawn := scenes.Get[ecs.Pawn](scene, e)
	return pawn != nil && pawn.Player == player
}

// Assign makes e a known player's only pawn. The zero entity leaves the player without one.
func (p *Pawns) Assign(scene *scenes.Scene, player ecs.PlayerID, e ecs.Entity) {
	scene.Deferred.Do(func() {
		resign := func(former ecs.Entity) {
			if former != e && standsFor(scene, former, player) {
				scenes.Remove[ecs.Pawn](scene, former)
			}
		}
		for _, slot := range p.claims.Get(uint32(player)) {
			resign(p.snap.Nodes[slot].Entity)
		}
		assigned := p.assigned.Put(uint32(player))
		resign(*assigned)
		*assigned = e
		if scene.Alive(e) {
			(*ecs.Pawn)(scene.Ensure(e, scene.IDs.Pawn)).Player = player
		}
	})
}

// Commit follows the snapshot's changes of pawns and of players.
func (p *Pawns) Commit() {
	p.moves = p.moves[:0]
	for _, slot := range p.snap.Pawns.Changed.Keys() {
		if claims := p.claims.Find(uint32(p.claimedBy.Get(slot))); claims != nil {
			*claims = slices.DeleteFunc(*claims, func(claim snapshot.Slot) bool { return claim == slot })
			p.elect(p.claimedBy.Get(slot))
		}
		p.claimedBy.Delete(slot)
		if player := p.snap.Pawns.Get(slot).Player; p.snap.Roster.Find(player) != nil {
			claims := p.claims.Put(uint32(player))
			*p.claimedBy.Put(slot), *claims = player, append(*claims, slot)
			slices.SortFunc(*claims, func(a, b snapshot.Slot) int {
				return cmp.Compare(p.snap.Nodes[a].Birth, p.snap.Nodes[b].Birth)
			})
			p.elect(player)
		}
	}
	for _, player := range p.snap.Roster.Left {
		*dense.Reach(&p.current, player.Index) = 0
		p.claims.Delete(uint32(player.ID))
		p.assigned.Delete(uint32(player.ID))
		p.move(player, &snapshot.Place{})
	}
}

// Near lists the players whose pawns are within a ground distance, by id. The list is valid until the next call.
func (p *Pawns) Near(layer spatial.Layer, centre spatial.Point, distance float64) []*snapshot.Player {
	return p.NearHinted(&p.hint, layer, centre, distance)
}

// NearHinted is Near for a query that is repeated at about the same place.
func (p *Pawns) NearHinted(hint *spatial.Hint, layer spatial.Layer, centre spatial.Point, distance float64) []*snapshot.Player {
	p.updateIndex()
	p.found = p.found[:0]
	p.index.WithinHinted(hint, layer, centre, distance, func(index uint32) bool {
		p.found = append(p.found, p.placed[index].player)
		return true
	})
	if len(p.found) > 1 {
		slices.SortFunc(p.found, func(a, b *snapshot.Player) int { return cmp.Compare(a.ID, b.ID) })
	}
	return p.found
}

// MovesOfTick lists how the pawns moved. It is complete only if it was also called at the commit before.
func (p *Pawns) MovesOfTick() []Move {
	p.updateIndex()
	return p.moves
}

// updateIndex runs only in the ticks that ask, so a game that never does pays nothing.
func (p *Pawns) updateIndex() {
	if p.indexedAt == p.snap.Tick {
		return
	}
	p.indexedAt = p.snap.Tick
	for _, player := range p.snap.Roster.Players {
		p.move(player, &p.snap.Places[p.snap.Nodes[p.Of(player)].Top])
	}
	p.index.Settle()
	p.index.EndStep()
}

func (p *Pawns) move(player *snapshot.Player, to *snapshot.Place) {
	placed := dense.Reach(&p.placed, player.Index)
	if placed.place != *to && (placed.place.Valid || to.Valid) {
		MoveInIndex(&p.index, player.Index, placed.place, *to)
		p.moves = append(p.moves, Move{player, placed.place, *to})
		*placed = placedPawn{player, *to}
	}
}

// MoveInIndex keeps an item of an index at a place, and takes it out while that is not valid.
func MoveInIndex(index *spatial.Index, key uint32, from, to snapshot.Place) {
	if !to.Valid {
		index.Remove(key)
	} else if from.Layer != to.Layer || !index.Move(key, to.Point) {
		_ = index.Put(key, to.Layer, to.Point, 0) // a valid place cannot fail
	}
}
