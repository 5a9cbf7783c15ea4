package host

import (
	"errors"
	"fmt"

	"github.com/sightline/sightline/ecs"
	"github.com/sightline/sightline/internal/server/commands"
	"github.com/sightline/sightline/internal/server/events"
	"github.com/sightline/sightline/internal/session"
	"github.com/sightline/sightline/transport"
)

// sessions adds and removes players, ends their connections, and tells the game of each.
type sessions struct {
	*shared
	peers
	Callbacks
	// Identified is called for each new player who has an identity, before any of the game's callbacks.
	Identified func(player ecs.PlayerID, identity string)

	// count includes those that wait for a resume, since they take as much memory.
	count      int
	identities session.Identities
	tokens     tokens
	farewells  farewells
	schemas    *schemas
	// totals has the bytes of only those who have left.
	totals Totals
}

// AddPlayer makes a player who has no connection yet.
func (s *sessions) AddPlayer() ecs.PlayerID {
	p := &peer{id: s.Snap.Roster.Add(), budget: budget{perSecond: s.Budget}}
	s.insert(p)
	return p.id
}

// AddPlayerAs returns the identity's player, whom it makes if there is none.
func (s *sessions) AddPlayerAs(identity string) ecs.PlayerID {
	if id := s.identities.Find(identity); id != 0 {
		return id
	}
	return s.addPlayer(identity)
}

func (s *sessions) addPlayer(identity string) ecs.PlayerID {
	id := s.AddPlayer()
	isNews := s.identities.Add(id, identity)
	if isNews {
		s.listing.AddIdentity(identity)
		s.Identified(id, identity)
	}
	return id
}

// Install adds a player whose id a cluster chose, unless the host has it. An accepted one leaves unless a client comes
// within the grace.
func (s *sessions) Install(id ecs.PlayerID, accepted bool) {
	if s.find(id) != nil {
		return
	}
	s.Snap.Roster.Enrol(id)
	p := &peer{id: id, accepted: accepted, inSession: accepted, changedAt: max(s.tick, s.Snap.Tick, 1), budget: budget{perSecond: s.Budget}}
	if accepted {
		s.count++
	}
	s.insert(p)
}

func (s *sessions) announceJoin(p *peer, identity string, data []byte) {
	s.totals.Joins++
	p.joined = true
	present := func() bool { return !p.left }
	s.Join(p.id, identity, data, present)
	s.Introduce(p.id, present)
}

// Identity is "" for a player who has none.
func (s *sessions) Identity(id ecs.PlayerID) string { return s.identities.Of(id) }

// FindPlayer returns an identity's newest player, or 0.
func (s *sessions) FindPlayer(identity string) ecs.PlayerID { return s.identities.Find(identity) }

// PlayersOf lists an identity's players, oldest first.
func (s *sessions) PlayersOf(identity string) []ecs.PlayerID { return s.identities.All(identity) }

// RemovePlayer reports whether the player was in the game. The game hears of it while the player still owns things.
func (s *sessions) RemovePlayer(id ecs.PlayerID, why transport.Closed) bool {
	p := s.find(id)
	if p == nil {
		return false
	}
	s.byID.Delete(uint32(id))
	p.left = true
	s.identities.Retire(id)
	s.totals.add(p.traffic)
	if p.incoming != nil && why.Code == transport.Kicked {
		s.kickOnArrival(p, why)
	}
	s.disconnect(p, &why)
	s.endSession(p)
	for _, callback := range s.Left {
		callback(id)
	}
	identity := s.identities.Of(id) // it is kept through OnLeave, so that a new login loads what that has saved
	s.identities.Forget(id)
	s.Lobby.NoteLeave(identity)
	s.listing.RemoveIdentity(identity)
	s.Deferred.Do(func() { s.Snap.Roster.Remove(id) }) // the calls that an open query has held up still know the player
	return true
}

// kickOnArrival tells a client that is still on its way from another room. Otherwise it would find that its token has
// ended, and log in again.
func (s *sessions) kickOnArrival(p *peer, why transport.Closed) {
	c, moves, lastEvents := p.incoming, p.moves, s.farewells.lastEvents(p, why)
	c.Await = func() *transport.Closed {
		told := moves.tell(c)
		if told {
			return nil
		}
		if !s.schemas.agrees(c) { // it could not read them
			lastEvents = nil
		}
		s.farewells.part(s.Lobby.Take(c), c.Leg, why, lastEvents)
		return nil
	}
}

// Evict lets go of a player who stays in the game, at another gateway. The game hears nothing of it.
func (s *sessions) Evict(id ecs.PlayerID, why transport.Closed) {
	p := s.find(id)
	if p == nil {
		return
	}
	s.byID.Delete(uint32(id))
	s.totals.add(p.traffic)
	if p.conn != nil {
		s.Lobby.Closer.Close(p.conn, why)
	}
	p.left, p.accepted, p.conn = true, false, nil
	s.endSession(p)
}

func (s *sessions) disconnect(p *peer, cause error) {
	if p.conn == nil {
		return
	}
	switch why := transport.ReasonFor(cause); {
	case p.left && why.Code == transport.Moved: // the next room has the connection
	case p.left && (why.Code == transport.Kicked || why.Code == transport.ShuttingDown):
		s.farewells.part(p.conn, p.leg, why, s.farewells.lastEvents(p, why))
	default:
		s.Lobby.Closer.Close(p.conn, why)
	}
	p.conn, p.changedAt, p.farewell = nil, s.tick, nil
	for _, callback := range s.Disconnected {
		callback(p.id, cause)
	}
}

// beginSession is for a player who has none. The grace runs until a client is attached.
func (s *sessions) beginSession(p *peer) {
	s.count++
	p.inSession, p.changedAt = true, max(s.tick, 1)
}

func (s *sessions) endSession(p *peer) {
	s.tokens.revoke(p, p.welcome.Token)
	s.tokens.removeFormer(p)
	s.tokens.removeAll(p, session.Token{})
	p.arriving, p.connecting, p.incoming, p.moves = false, false, nil, moves{}
	if p.inSession {
		s.count--
	}
	p.inSession, p.receiver, p.outbox, p.commands = false, nil, events.Outbox{}, commands.Queue{}
	p.inputs.Restart(0)
	if p.accepted {
		s.RemovePlayer(p.id, transport.Closed{})
	}
}

// fail ends a connection. The session waits for a resume only if the link was at fault.
func (s *sessions) fail(p *peer, cause error) {
	why, final := errors.AsType[*transport.Closed](cause)
	_, panicked := errors.AsType[*ecs.PanicError](cause)
	if panicked || final && (why.Code == transport.BadPacket || why.Code == transport.OverLimit) {
		s.Snap.Report(fmt.Errorf("player %d: %w", p.id, cause))
	}
	s.disconnect(p, cause)
	if final && why.Code != transport.TimedOut {
		s.endSession(p)
	}
}

// Callbacks are the game's.
type Callbacks struct {
	Joined       []func(player ecs.PlayerID, identity string)
	Introduced   []func(ecs.PlayerID)
	Resumed      []func(ecs.PlayerID)
	Disconnected []func(ecs.PlayerID, error)
	Left         []func(ecs.PlayerID)

	joining  ecs.PlayerID
	joinData []byte
}

// Join calls Joined. It stops once a callback has removed the player, so that no other hears of a join after the leave.
func (c *Callbacks) Join(player ecs.PlayerID, identity string, data []byte, present func() bool) {
	c.joining, c.joinData = player, data
	for i := 0; i < len(c.Joined) && present(); i++ {
		c.Joined[i](player, identity)
	}
	c.joining, c.joinData = 0, nil
}

// Introduce calls Introduced, for as long as the player is present.
func (c *Callbacks) Introduce(player ecs.PlayerID, present func() bool) {
	for i := 0; i < len(c.Introduced) && present(); i++ {
		c.Introduced[i](player)
	}
}

// JoinData is nil but for the player whose Join is under way.
func (c *Callbacks) JoinData(player ecs.PlayerID) []byte {
	if player != c.joining {
		return nil
	}
	return c.joinData
}
