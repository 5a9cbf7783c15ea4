package node

import (
	"context"
	"crypto/sha256"
	"fmt"
	"maps"
	"slices"

	"github.com/sightline/sightline/cluster/internal/letter"
	"github.com/sightline/sightline/cluster/internal/store"
	"github.com/sightline/sightline/ecs"
	"github.com/sightline/sightline/internal/codec"
	"github.com/sightline/sightline/transport"
)

// A Session is stored for each player. Gateways change it, by compare-and-set.
type Session struct {
	Gateway uint64
	// Accepted players leave when their session ends. Joined ones have had a connection.
	Accepted, Joined bool
	// Tokens are the newest, and the one before until the client has acked that.
	Tokens [2]TokenHash
	// Identity is "" for a player who has none.
	Identity string
	// Joining is set until the game's OnJoin has taken effect on every worker. Until then no login takes the player over.
	Joining bool
	// HasAccount is set for the one player that a login with the identity takes over.
	HasAccount bool
}

// parseSession also reads the first format, which had no identities.
func parseSession(data []byte) (Session, error) {
	if session, err := codec.Unmarshal[Session](data, nil); err == nil {
		return session, nil
	}
	first, err := codec.Unmarshal[struct {
		Gateway          uint64
		Accepted, Joined bool
		Tokens           [2]TokenHash
	}](data, nil)
	return Session{Gateway: first.Gateway, Accepted: first.Accepted, Joined: first.Joined, Tokens: first.Tokens}, err
}

// A TokenHash is of no use to whoever reads it from JetStream.
type TokenHash = [sha256.Size]byte

// Sessions keeps the directory in step with JetStream, and makes the game's calls on players for the whole cluster.
type Sessions struct {
	// Log is given the letter of each setting that the game makes on this node, and calls then once its tick is stored or lost.
	Log func(l letter.Letter, then func(stored bool))

	directory *Directory
	roster    *Roster
	store     *store.Store
	network   *Network
	clock     *Clock
	listener  PlayerListener
	report    func(error)
	ids       *store.Counter
	// gateway is this node's id if it is one.
	gateway uint64
	// removals has the tick at which this node left it to a gateway to end each session.
	removals map[ecs.PlayerID]uint64
	// addedEarly is set by an AddPlayer before the node has connected.
	addedEarly bool
	lookUps    lookUps
	// early are the stored settings of ticks that this gateway has not reached.
	early []setting
}

// A PlayerListener hears of each change to the directory.
type PlayerListener interface {
	PlayerChanged(now, before *Player)
	PlayerLeft(p *Player, why transport.Closed)
	// PlayerStayed is for one who was Ending, but has resumed at another gateway.
	PlayerStayed(ecs.PlayerID)
}

func sessionKey(id ecs.PlayerID) string { return fmt.Sprint("seat.", id) }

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
		s.change(p, func() { p.Session, p.Revision = session, change.Revision })
	}
}

// NoteLeave is for a player whose session is known to have ended.
func (s *Sessions) NoteLeave(id ecs.PlayerID) {
	s.depart(id, transport.Closed{Code: transport.Left, Reason: "the game removed the player"})
}

func (s *Sessions) change(p *Player, edit func()) {
	before := *p
	s.directory.unindex(p)
	edit()
	s.directory.index(p)
	if s.roster.Enrolled[p.ID] && p.Team != before.Team {
		s.roster.roster.SetTeam(p.ID, p.Team)
	}
	s.listener.PlayerChanged(p, &before)
}

func (s *Sessions) depart(id ecs.PlayerID, why transport.Closed) {
	if p := s.directory.remove(id); p != nil {
		s.listener.PlayerLeft(p, why)
	}
}

// Create stores the session of a new player, who gets the next id. Any goroutine may call it.
func (s *Sessions) Create(ctx context.Context, session Session) (ecs.PlayerID, store.Change, error) {
	number, err := s.ids.Next(ctx)
	if err != nil {
		return 0, store.Change{}, err
	}
	id := ecs.PlayerID(number)
	change, err := s.store.Edit(ctx, sessionKey(id), func([]byte) ([]byte, bool) { return codec.Marshal(nil, &session, nil), true })
	return id, change, err
}

// Edit stores a change to a session that exists, if edit reports one. Any goroutine may call it.
func (s *Sessions) Edit(ctx context.Context, id ecs.PlayerID, edit func(*Session) bool) (store.Change, error) {
	return s.store.Edit(ctx, sessionKey(id), func(old []byte) ([]byte, bool) {
		session, err := parseSession(old)
		if err != nil || !edit(&session) {
			return nil, false
		}
		return codec.Marshal(nil, &session, nil), true
	})
}

// End deletes a player, unless there is a session that over does not agree to end. over runs on another goroutine.
func (s *Sessions) End(id ecs.PlayerID, over func(context.Context, Session) bool) {
	s.store.Go(func(ctx context.Context) func() {
		now, err := s.delete(ctx, id, over)
		if err != nil {
			return nil
		}
		return func() {
			s.Follow(id, now)
			if p := s.directory.Players[id]; p != nil && p.Ending {
				p.Ending = false
				s.listener.PlayerStayed(id)
			}
		}
	})
}

// delete returns the session as it then stands.
func (s *Sessions) delete(ctx context.Context, id ecs.PlayerID, over func(context.Context, Session) bool) (store.Change, error) {
	var identity string
	now, err := s.store.Edit(ctx, sessionKey(id), func(old []byte) ([]byte, bool) {
		session, err := parseSession(old)
		identity = session.Identity
		return nil, err != nil || over(ctx, session)
	})
	for kind := uint8(0); kind < goneSetting && err == nil && len(now.Value) == 0; kind++ {
		_, err = s.store.Edit(ctx, settingKey(id, kind), func([]byte) ([]byte, bool) { return nil, true })
	}
	if err == nil && len(now.Value) == 0 && identity != "" {
		_, err = s.swapAccount(ctx, identity, id, 0)
	}
	return now, err
}

func anySession(context.Context, Session) bool { return true }

// Players lists the whole cluster's.
func (s *Sessions) Players() []ecs.PlayerID { return slices.Sorted(maps.Keys(s.directory.Players)) }

// AddPlayer waits for JetStream. It returns 0 if that does not answer.
func (s *Sessions) AddPlayer() ecs.PlayerID { return s.AddPlayerAs("") }

// AddPlayerAs is AddPlayer, unless the identity has a player.
func (s *Sessions) AddPlayerAs(identity string) ecs.PlayerID {
	if s.store.Conn == nil {
		s.addedEarly = true
		return 0
	}
	ctx, cancel := context.WithTimeout(context.Background(), min(s.store.Lease/2, DefaultLease))
	defer cancel()
	id, change, err := s.add(ctx, identity)
	if _, left := s.directory.departed[id]; left && err == nil { // the session of one who was just removed is still stored
		_, err = s.delete(ctx, id, anySession)
		if err == nil {
			id, change, err = s.add(ctx, identity)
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
	s.announce(setting{Player: id, Kind: goneSetting, Value: codec.Marshal(nil, &why, nil)})
	if s.network.Peer(p.Gateway) == nil {
		s.End(id, anySession)
	} else {
		s.removals[id] = s.clock.Tick
	}
	s.depart(id, why)
	return true
}

// Verify has a player leave who was only presumed, unless JetStream has a session.
func (s *Sessions) Verify(id ecs.PlayerID) {
	s.End(id, func(context.Context, Session) bool { return false })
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
