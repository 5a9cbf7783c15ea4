package mirror

import (
	"github.com/sightline/sightline/ecs"
	"github.com/sightline/sightline/internal/dense"
)

// Announcer calls the game for spawns, staleness and changes, at once or when the drawn moment reaches them.
type Announcer struct {
	parts
	held  dense.Queue[heldCall]
	early dense.Table[ecs.Entity] // by entity id
}

type heldCall struct {
	tick         uint64
	entity       ecs.Entity
	spawn, stale bool
}

// Announce calls the game for all that Show wrote, so that no callback sees half a frame.
func (a *Announcer) Announce() {
	for _, id := range a.state.shown {
		r, claimed := &a.state.remotes[id], a.entities.IsClaimed(id)
		if r.keyed {
			a.hooks.Claimer.Arrived(r.key, a.entities.Held(id), claimed)
		}
		if !claimed {
			a.announce(a.hooks.Spawned, id)
		}
	}
	for _, id := range a.state.revived {
		a.announceStale(id, false)
	}
	a.announceChanges()
}

// holdSpawn reports whether the spawn of an id is to wait for the drawn moment.
func (a *Announcer) holdSpawn(id LocalID) bool {
	e, player := a.entities.Held(id), a.hooks.Player
	if !a.hooks.Holding || a.state.remotes[id].keyed || a.entities.IsClaimed(id) || player != 0 && a.scene.Hierarchy.Owner(e) == player {
		return false
	}
	*a.early.Put(e.ID()) = e
	a.held.Push(heldCall{tick: a.state.tick, entity: e, spawn: true})
	return true
}

// IsEarly reports whether e is in the world, though the game has not yet been told of it.
func (a *Announcer) IsEarly(e ecs.Entity) bool { return a.early.Len() > 0 && a.early.Get(e.ID()) == e }

// Release calls the game for the spawns and the staleness that were held back, up to a tick.
func (a *Announcer) Release(tick uint64) {
	for a.held.Len() > 0 && a.held.At(0).tick <= tick {
		call := a.held.Pop()
		if !call.spawn {
			a.tagStale(call.entity, call.stale)
			a.callStale(call.entity, call.stale)
			continue
		}
		if a.IsEarly(call.entity) {
			a.early.Delete(call.entity.ID())
		}
		a.call(a.hooks.Spawned, call.entity)
	}
}

// tagStale is for a game that draws, to which the tag tells whether what it draws is frozen.
func (a *Announcer) tagStale(e ecs.Entity, stale bool) {
	switch {
	case !a.scene.Alive(e):
	case stale:
		a.scene.Ensure(e, a.scene.IDs.Stale)
	default:
		a.scene.Drop(e, a.scene.IDs.Stale)
	}
}

func (a *Announcer) announceStale(id LocalID, stale bool) {
	if a.hooks.Recorder != nil && a.entities.isOld(id) {
		a.hooks.Recorder.Staled(a.entities.Held(id), stale)
	}
	switch e := a.entities.Held(id); {
	case !a.entities.isOld(id):
	case a.hooks.Holding:
		a.held.Push(heldCall{tick: a.state.tick, entity: e, stale: stale})
	default:
		a.callStale(e, stale)
	}
}

func (a *Announcer) callStale(e ecs.Entity, stale bool) {
	for _, callback := range a.hooks.Stale {
		if a.scene.Alive(e) {
			callback(e, stale)
		}
	}
}

func (a *Announcer) announceChanges() {
	for i := range a.state.columns {
		c := &a.state.columns[i]
		a.announce(a.hooks.Cleared[i], c.cleared...)
		a.announce(a.hooks.Changed[i], c.plain.Changed...)
		c.forgetChanges()
	}
}

// announce passes over an entity whose spawn is held back, since the game will find it as it then is.
func (a *Announcer) announce(callbacks []func(ecs.Entity), ids ...LocalID) {
	for i := 0; i < len(ids) && len(callbacks) > 0; i++ {
		if e := a.entities.Held(ids[i]); !a.IsEarly(e) {
			a.call(callbacks, e)
		}
	}
}

func (a *Announcer) call(callbacks []func(ecs.Entity), e ecs.Entity) {
	for _, callback := range callbacks {
		if a.scene.Alive(e) {
			callback(e)
			a.scene.Deferred.Flush()
		}
	}
}
