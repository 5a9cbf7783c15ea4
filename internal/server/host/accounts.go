package host

import "github.com/sightline/sightline/ecs"

// AddPlayerAs returns the identity's player, whom it makes if there is none.
func (h *Host) AddPlayerAs(identity string) ecs.PlayerID {
	if id := h.identities.Find(identity); id != 0 {
		return id
	}
	return h.addPlayer(identity)
}

// Identity is "" for a player who has none.
func (h *Host) Identity(id ecs.PlayerID) string { return h.identities.Of(id) }

// FindPlayer returns an identity's newest player, or 0.
func (h *Host) FindPlayer(identity string) ecs.PlayerID { return h.identities.Find(identity) }

func (h *Host) addPlayer(identity string) ecs.PlayerID {
	id := h.AddPlayer()
	if h.identities.Add(id, identity) {
		h.listing.AddIdentity(identity)
		h.Identified(id, identity)
	}
	return id
}

// forgetIdentity follows the game's OnLeave, so that a new login loads what that has saved.
func (h *Host) forgetIdentity(id ecs.PlayerID) {
	identity := h.identities.Of(id)
	h.identities.Forget(id)
	h.Lobby.NoteLeave(identity)
	h.listing.RemoveIdentity(identity)
}
