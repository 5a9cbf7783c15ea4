package save

import (
	arche "github.com/mlange-42/arche/ecs"

	"github.com/sightline/sightline/ecs"
	"github.com/sightline/sightline/internal/engine"
	"github.com/sightline/sightline/internal/layout"
	"github.com/sightline/sightline/internal/scenes"
)

// Absentees keeps what players own, and what is hidden from them or listed for them, while they are not in the game.
type Absentees struct {
	engine *engine.Engine
	driver *engine.Driver
	scene  *scenes.Scene
	ties   ecs.Store[Ties]
	// tied has, by identity, the entities that may have ties to it. It is nil on a worker, where ties arrive with their entities.
	tied map[string][]ecs.Entity
	// noted counts what tied has gained since it was built from indexed ties.
	noted, indexed int
}

// Leave is called after the game's OnLeave, while the player still owns things. Inside a query it waits for the changes
// that the query has held up, since one may be a hide.
func (a *Absentees) Leave(player ecs.PlayerID) {
	if identity := a.driver.Players.Identity(player); identity != "" {
		a.scene.Deferred.Do(func() { a.keepAll(player, identity) })
	}
}

func (a *Absentees) keepAll(player ecs.PlayerID, identity string) {
	for _, e := range a.ownedBy(player) {
		if !a.driver.Entities.IsGhost(e) {
			scenes.Get[ecs.Owner](a.scene, e).Player = ecs.AbsentPlayer
			a.keep(e, identity, tie{owner: true})
		}
	}
	a.keep(a.engine.Audiences.Pawns.Entity(a.scene, player), identity, tie{pawn: true})
	for _, root := range a.engine.Viewers.Policies.RootsFor(player) {
		wish := a.engine.Viewers.Policies.WishOf(root, player)
		a.keep(root, identity, tie{hidden: wish.Hidden, listed: wish.Listed})
	}
	for e, call := range a.scene.Spawner.EarlyCalls(player) {
		a.keep(e, identity, tie{hidden: call.Hides, listed: call.Lists})
	}
}

// ownedBy reads whole columns, since the game may have written any owner since the last commit.
func (a *Absentees) ownedBy(player ecs.PlayerID) (owned []ecs.Entity) {
	q := a.scene.Query(arche.All(a.scene.IDs.Owner), arche.Mask{})
	for entities := range layout.Tables(&q) {
		for row, owner := range layout.ColumnOf[ecs.Owner](&q, a.scene.IDs.Owner) {
			if owner.Player == player {
				owned = append(owned, entities[row])
			}
		}
	}
	return owned
}

// keep ties an identity to an entity, unless that is dead or another worker's.
func (a *Absentees) keep(e ecs.Entity, identity string, share tie) {
	if share == (tie{}) || !a.scene.Alive(e) || a.driver.Entities.IsGhost(e) {
		return
	}
	ties, _ := a.ties.Get(e)
	ties.unshare()
	ties.add(identity, share)
	ties.sort()
	a.put(e, ties)
	a.note(identity, e)
}

func (a *Absentees) put(e ecs.Entity, ties Ties) {
	if ties.isEmpty() {
		a.ties.Remove(e)
	} else {
		_ = a.ties.Set(e, ties) // it is alive
	}
}

// note indexes a tie. Those of despawned entities stay in the index, so it is built anew each time that it has doubled.
func (a *Absentees) note(identity string, e ecs.Entity) {
	if a.tied == nil || identity == "" {
		return
	}
	a.tied[identity] = append(a.tied[identity], e)
	a.noted++
	if a.noted < max(a.indexed, 1024) {
		return
	}
	a.tied, a.noted, a.indexed = map[string][]ecs.Entity{}, 0, 0
	for e, ties := range a.ties.All() {
		for identity := range ties.identities {
			a.tied[identity] = append(a.tied[identity], e)
			a.indexed++
		}
	}
}

// take removes all of an identity's ties, and hands each to a function.
func (a *Absentees) take(identity string, use func(ecs.Entity, tie)) {
	if identity == "" {
		return
	}
	entities := a.tied[identity]
	delete(a.tied, identity)
	if a.tied == nil {
		for e := range a.ties.All() {
			entities = append(entities, e)
		}
	}
	for _, e := range entities {
		a.takeFrom(e, identity, use)
	}
}

func (a *Absentees) takeFrom(e ecs.Entity, identity string, use func(ecs.Entity, tie)) {
	ties, _ := a.ties.Get(e)
	share := ties.take(identity)
	if share == (tie{}) {
		return
	}
	share.owner = share.owner && a.ownOwner(e) == ecs.AbsentPlayer
	a.put(e, ties)
	use(e, share)
}

// Join gives a new player what their identity had. It comes before the game's OnJoin.
func (a *Absentees) Join(player ecs.PlayerID, identity string) {
	a.scene.Deferred.Do(func() { // so that it follows a Leave that waits
		a.take(identity, func(e ecs.Entity, share tie) { a.restore(e, share, player) })
	})
}

// Forget ends all that is kept for an identity.
func (a *Absentees) Forget(identity string) {
	a.scene.Deferred.Do(func() {
		a.take(identity, func(e ecs.Entity, share tie) {
			if share.owner {
				scenes.Remove[ecs.Owner](a.scene, e)
			}
		})
	})
}

func (a *Absentees) restore(e ecs.Entity, share tie, player ecs.PlayerID) {
	if share.owner {
		_ = scenes.Set(a.scene, e, ecs.Owner{Player: player}) // it is alive
	}
	if share.pawn && a.presentPawn(e) == 0 {
		a.driver.Entities.Call(engine.MakePawn, player, e)
	}
	switch _, piece := a.scene.Hierarchy.Link(e); {
	case share.hidden:
		a.driver.Entities.Call(engine.Hide, player, e)
	case share.listed && !piece: // if it has become a piece, the call would show another object
		a.driver.Entities.Call(engine.Relist, player, e)
	}
}

// admit gives a loaded entity its ties, and hands those of the players who are in the game to them.
func (a *Absentees) admit(e ecs.Entity, ties Ties) {
	ties.sort()
	for identity := range ties.identities {
		present := a.driver.Players.PlayersOf(identity)
		if len(present) == 0 {
			continue
		}
		share := ties.take(identity)
		for _, player := range present {
			a.restore(e, share, player)
			share.owner = false
		}
	}
	if ties.Owner != "" || ties.Unclaimed {
		_ = scenes.Set(a.scene, e, ecs.Owner{Player: ecs.AbsentPlayer}) // it is alive
	}
	ties.Unclaimed = false
	a.put(e, ties)
	for identity := range ties.identities {
		a.note(identity, e)
	}
}

// arrive is for an entity that was between two workers, or in none, when a player joined.
func (a *Absentees) arrive(e ecs.Entity) {
	ties, _ := a.ties.Get(e)
	for identity := range ties.identities {
		if player := a.driver.Players.FindPlayer(identity); player != 0 {
			a.takeFrom(e, identity, func(e ecs.Entity, share tie) { a.restore(e, share, player) })
		}
	}
}

// ownOwner does not look at a piece's root.
func (a *Absentees) ownOwner(e ecs.Entity) ecs.PlayerID {
	if owner := scenes.Get[ecs.Owner](a.scene, e); owner != nil {
		return owner.Player
	}
	return 0
}

func (a *Absentees) presentPawn(e ecs.Entity) ecs.PlayerID {
	if pawn := scenes.Get[ecs.Pawn](a.scene, e); pawn != nil && a.engine.Snap.Roster.Known(pawn.Player) {
		return pawn.Player
	}
	return 0
}

// OwnerIdentity returns that of e's owner, in the game or not, or for a piece without one, of its root's.
func (a *Absentees) OwnerIdentity(e ecs.Entity) string {
	if a.ownOwner(e) == 0 {
		e = a.scene.Hierarchy.Root(e)
	}
	if owner := a.ownOwner(e); owner != ecs.AbsentPlayer {
		return a.driver.Players.Identity(owner)
	}
	ties, _ := a.ties.Get(e)
	return ties.Owner
}
