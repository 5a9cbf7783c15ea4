package node

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/sightline/sightline/cluster/internal/store"
	"github.com/sightline/sightline/ecs"
	"github.com/sightline/sightline/internal/codec"
	"github.com/sightline/sightline/transport"
)

// Sessions keeps the directory in step with JetStream, and makes the game's calls on players for the whole cluster.
type Sessions struct {
	directory *Directory
	store     *store.Store
	stored    *SessionStore
	settings  *Settings
	network   *Network
	clock     *Clock
	report    func(error)
	// gateway is this node's id if it is one.
	gateway uint64
	// removals has the tick at which this node left it to a gateway to end each session.
	removals map[ecs.PlayerID]uint64
	// addedEarly is set by an AddPlayer before the node has connected.
	addedEarly bool
	lookUps    lookUps
}

// Follow takes a stored value of a player's session, unless a newer one has come.
func (s *Sessions) Follow(id ecs.PlayerID, change store.Change) {
	if len(change.Value) == 0 {
		s.NoteLeave(id)
		return
	}
	session, err := parseSession(change.Value)
	if p := s.directory.Presume(id); err == nil && p != nil && change.Revision > p.Revision {
		delete(s.directory.presumed, id)
		s.directory.Identify(id, session.Identity)
		s.directory.change(p, func() { p.Session, p.Revision = session, change.Revision })
	}
}

// NoteLeave is for a player whose session is known to have ended.
func (s *Sessions) NoteLeave(id ecs.PlayerID) {
	s.directory.depart(id, transport.Closed{Code: transport.Left, Reason: "the game removed the player"})
}

// End deletes a player, unless there is a session that over does not agree to end. over runs on another goroutine.
func (s *Sessions) End(id ecs.PlayerID, over func(context.Context, Session) bool) {
	s.store.Tasks.Go(func(ctx context.Context) func() {
		now, err := s.stored.delete(ctx, id, over)
		if err != nil {
			return nil
		}
		return func() {
			s.Follow(id, now)
			if p := s.directory.Players[id]; p != nil && p.Ending {
				p.Ending = false
				s.directory.listener.PlayerStayed(id)
			}
		}
	})
}

// Players lists the whole cluster's.
func (s *Sessions) Players() []ecs.PlayerID { return slices.Sorted(maps.Keys(s.directory.Players)) }

// Identity returns a player's, or "".
func (s *Sessions) Identity(id ecs.PlayerID) string { return s.directory.identityOf(id) }

// FindPlayer returns an identity's newest player, or 0.
func (s *Sessions) FindPlayer(identity string) ecs.PlayerID {
	return s.directory.identities.Find(identity)
}

// PlayersOf lists an identity's players, oldest first.
func (s *Sessions) PlayersOf(identity string) []ecs.PlayerID {
	return s.directory.identities.All(identity)
}

// AddPlayer waits for JetStream. It returns 0 if that does not answer.
func (s *Sessions) AddPlayer() ecs.PlayerID { return s.AddPlayerAs("") }

// AddPlayerAs is AddPlayer, unless the identity has a player.
func (s *Sessions) AddPlayerAs(identity string) ecs.PlayerID {
	if s.store.Connection.NATS == nil {
		s.addedEarly = true
		return 0
	}
	ctx, cancel := context.WithTimeout(context.Background(), min(s.store.Lease/2, DefaultLease))
	defer cancel()
	id, change, err := s.stored.add(ctx, s.gateway, identity)
	if _, left := s.directory.departed[id]; left && err == nil { // the session of one who was just removed is still stored
		_, err = s.stored.delete(ctx, id, anySession)
		if err == nil {
			id, change, err = s.stored.add(ctx, s.gateway, identity)
		}
	}
	if err != nil {
		s.report(fmt.Errorf("adding a player: %w", err))
		return 0
	}
	s.Follow(id, change)
	return id
}

// RemovePlayer leaves the session to its gateway if that is there, so that the client hears the reason first.
func (s *Sessions) RemovePlayer(id ecs.PlayerID, why transport.Closed) bool {
	p := s.directory.Players[id]
	if p == nil {
		return false
	}
	s.settings.announce(setting{Player: id, Kind: goneSetting, Value: codec.Marshal(nil, &why, nil)})
	if s.network.Peer(p.Gateway) == nil {
		s.End(id, anySession)
	} else {
		s.removals[id] = s.clock.Tick
	}
	s.directory.depart(id, why)
	return true
}

// Verify has a player leave who was only presumed, unless JetStream has a session.
func (s *Sessions) Verify(id ecs.PlayerID) {
	s.End(id, func(context.Context, Session) bool { return false })
}

// ForgetLeavers deletes the stored identities of those whose OnLeave every worker has had time to run.
func (s *Sessions) ForgetLeavers(calm *Calm) {
	for id, left := range s.directory.leavers {
		if calm.Passed(s.clock.Timeout, left.tick) {
			delete(s.directory.leavers, id)
			s.store.Values.Amend(leaverKey(id), func(old []byte) ([]byte, bool) { return nil, len(old) > 0 })
		}
	}
}

// sweep ends the players who have no session, and the sessions that were left to a gateway, in case that died first.
func (s *Sessions) sweep() {
	for _, id := range s.directory.sweep() {
		s.Verify(id)
	}
	for id, tick := range s.removals {
		if tick+s.clock.Second < s.clock.Tick {
			delete(s.removals, id)
			s.End(id, anySession)
		}
	}
}
