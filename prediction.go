package sightline

import (
	"github.com/sightline/sightline/ecs"
	"github.com/sightline/sightline/internal/client/predict"
	"github.com/sightline/sightline/systems/spawnpred"
)

// SpawnPredicted is [Sim.Spawn] for an object that a player's client makes ahead of the server. Both sides call it with
// the same key, most easily from [Input.NextKey], and the client's entity then becomes the server's.
//
// On a server it fails for the key of a living entity. On a client a key that is pending or held returns that entity,
// and another player's does nothing. A resimulation hands a pending entity to init again.
// For player 0, who has the inputs that a server supplies for entities with no owner, it is a plain spawn.
func (s *Sim) SpawnPredicted(player PlayerID, key Key, prefab PrefabID, init func(Entity), components ...ID) (Entity, error) {
	listed := append(s.listed[:0], components...)
	s.listed = nil // a spawn inside this one takes a list of its own
	defer func() { s.listed = listed }()
	return s.side.spawnPredicted(ecs.SpawnKey{Player: player, Key: key}, prefab, init, listed)
}

// RejectSpawn has a player's client drop the pending entity with a key. On a client it does nothing.
func (s *Sim) RejectSpawn(player PlayerID, key Key) error {
	if player == 0 {
		return nil
	}
	return s.side.rejectSpawn(ecs.SpawnKey{Player: player, Key: key})
}

// Discard destroys a pending entity. It fails for any other. Inside the entity's own init, no callback hears of it.
func (c *Client) Discard(e Entity) error { return c.guest.Pending.Discard(e) }

// Predict says whether the client's systems simulate the object that e belongs to. By default they simulate what the
// player owns. A pending object is always simulated, and the choice counts once it is confirmed.
func (c *Client) Predict(e Entity, predicted bool) { c.guest.Predictor.Choose(e, predicted) }

// Despawned tags, on a client, an entity that a system has despawned ahead of the server. Systems no longer find it.
// It stays in the world until the server removes it, or a rollback brings it back.
type Despawned = predict.Despawned

// absent reports that e is in a client's world, but does not exist at the tick that its systems are simulating.
func (s *Sim) absent(e Entity) bool { return s.client != nil && s.client.guest.Predictor.Absent(e) }

func (s *Sim) unannounced(e Entity) bool { return s.client != nil && s.client.guest.Unannounced(e) }

// OnConfirmed is called once when a pending object becomes the server's, with its root.
func (c *Client) OnConfirmed(callback func(Entity)) {
	c.guest.Pending.Confirmed = append(c.guest.Pending.Confirmed, guarded1(c.Sim, callback))
}

// OnDropped is called just before a pending entity is removed, for an object's pieces and then for its root.
func (c *Client) OnDropped(callback func(Entity, Drop)) {
	c.guest.Pending.Dropped = append(c.guest.Pending.Dropped, guarded2(c.Sim, callback))
}

// Drop is why a pending entity was removed.
type Drop = spawnpred.Drop

// The reasons for a drop.
const (
	DropRejected    = spawnpred.Rejected    // the server refused the key, or its spawn never reached this player
	DropWrongPrefab = spawnpred.WrongPrefab // the server spawned something else with the key
	DropExpired     = spawnpred.Expired     // it waited longer than [PendingExpiry]
	DropInputLost   = spawnpred.InputLost   // the server passed over one of this client's inputs
	DropDiscarded   = spawnpred.Discarded   // the game destroyed it
)
