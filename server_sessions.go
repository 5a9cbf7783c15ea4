package sightline

import (
	"slices"

	"github.com/sightline/sightline/transport"
)

// AddPlayer adds a player who has no connection yet: see [Server.Connect]. The player stays until [Server.RemovePlayer].
func (s *Server) AddPlayer() PlayerID { return s.driver.Players.AddPlayer() }

// Connect gives a player a connection that the game has authenticated itself. When its handshake is done, it replaces any
// other connection of that player. It fails if there is no such player, or the server has shut down.
func (s *Server) Connect(player PlayerID, conn transport.Conn) error {
	return s.engine.Host.Connect(player, conn)
}

// Accept takes a connection from a listener. Any goroutine may call it. A client with a valid token resumes its session.
// Any other must be let in by the [Admit] hook, and its player leaves the game when the session ends.
func (s *Server) Accept(conn transport.Conn) { s.engine.Host.Lobby.Accept(conn) }

// RemovePlayer kicks a player, tells their client the reason, and reports whether the player existed. Their hides,
// acquisitions and ownership end, though a [Persistent] world keeps the hides and the ownership for their return. The
// entities that they owned stay, unless the game despawns them in [Server.OnLeave].
//
// The client first gets the reliable events that were in flight, and those just emitted to the player, their team or
// everyone. The following ticks deliver those, for up to 3 seconds.
func (s *Server) RemovePlayer(player PlayerID, reason string) bool {
	defer s.resumePanicBetweenTicks()
	return s.driver.Players.RemovePlayer(player, transport.Closed{Code: transport.Kicked, Reason: reason})
}

// Shutdown ends the game, and refuses new clients. It keeps sending until the clients have the last tick and every
// reliable event. Then it removes every player, and waits until their clients have the reason. That takes a few round
// trips, and at most 7 seconds. The process may exit when it returns.
//
// If it is called inside a tick, or after one that was abandoned, it delivers the events but sends no more frames.
func (s *Server) Shutdown(reason string) {
	defer s.resumePanicBetweenTicks()
	if s.stage == betweenTicks && s.settled && s.driver.Drain != nil && !s.World.IsLocked() {
		s.stage = committing
		s.driver.Drain(reason)
		s.stage, s.settled = betweenTicks, false
	}
	s.engine.Host.Shutdown(reason)
}

// SetBudget overrides the [Budget] for one player. It reports false, and changes nothing, for an unknown player or a
// budget that is neither 0 nor at least 1,100.
func (s *Server) SetBudget(player PlayerID, bytesPerSecond int) bool {
	return s.driver.Players.SetBudget(player, bytesPerSecond)
}

// OnJoin is called when a player's first client has finished its handshake, before it is sent anything. identity is what
// the hook or [Server.AddPlayerAs] gave, or "". [Server.JoinData] has the rest of the hook's answer.
func (s *Server) OnJoin(callback func(player PlayerID, identity string)) {
	s.driver.Callbacks.Joined = append(s.driver.Callbacks.Joined, guarded2(s.Sim, callback))
}

// OnJoinEverywhere is called after [Server.OnJoin], and before the player's first frame. Use it to hide existing objects
// from a new player. In a cluster it runs on every worker, and again if a region moves to another worker during the join.
func (s *Server) OnJoinEverywhere(callback func(PlayerID)) {
	s.driver.Callbacks.Introduced = append(s.driver.Callbacks.Introduced, guarded1(s.Sim, callback))
}

// OnDisconnect is called when a player's connection ends, also before a resume that replaces it and before a leave.
// cause is a *[transport.Closed] if either side gave a reason.
func (s *Server) OnDisconnect(callback func(player PlayerID, cause error)) {
	s.driver.Callbacks.Disconnected = append(s.driver.Callbacks.Disconnected, guarded2(s.Sim, callback))
}

// OnResume is called when a player who had a connection before gets another, by a token or by a new login.
func (s *Server) OnResume(callback func(PlayerID)) {
	s.driver.Callbacks.Resumed = append(s.driver.Callbacks.Resumed, guarded1(s.Sim, callback))
}

// OnLeave is called when a player leaves the game, while they still own their entities.
func (s *Server) OnLeave(callback func(PlayerID)) {
	at := len(s.driver.Callbacks.Left)
	if s.keeper() != nil { // its callback stays last, to keep what the game's have left
		at--
	}
	s.driver.Callbacks.Left = slices.Insert(s.driver.Callbacks.Left, at, guarded1(s.Sim, callback))
}
