package sightline

import (
	"slices"

	"github.com/sightline/sightline/transport"
)

// AddPlayer makes a player, who outlives any connection and stays until [Server.RemovePlayer].
func (s *Server) AddPlayer() PlayerID { return s.driver.Players.AddPlayer() }

// Connect gives a player a connection that the game has authenticated itself. Once its handshake is done it shuts out
// any other that the player has.
func (s *Server) Connect(player PlayerID, conn transport.Conn) error {
	return s.engine.Host.Connect(player, conn)
}

// Accept takes a connection from a listener. Any goroutine may call it. The client resumes a session with its token, or
// else is a player if the hook given to [Admit] lets it in. A player who is made in that way leaves when the session ends.
func (s *Server) Accept(conn transport.Conn) { s.engine.Host.Lobby.Accept(conn) }

// RemovePlayer kicks a player, whose client is told the reason, and reports whether there was such a player. It ends the
// player's hides, acquisitions and ownership. What the player owned stays, unless the game despawns it in [Server.OnLeave].
// A [Persistent] world keeps the hides and the ownership for the player's return.
//
// The client first gets the reliable events that were on their way, and those just emitted to the player, the player's
// team or everyone. The following ticks see to that, for up to 3 seconds.
func (s *Server) RemovePlayer(player PlayerID, reason string) bool {
	defer s.resumePanicBetweenTicks()
	return s.driver.Players.RemovePlayer(player, transport.Closed{Code: transport.Kicked, Reason: reason})
}

// Shutdown ends the game, and turns away all who come later. It goes on sending until the clients hold the last tick and
// every reliable event, removes every player with a reason, and waits for that to arrive. The process may exit when it
// returns, which takes a few round trips, and at most 7 seconds.
//
// Called inside a tick, or after one that was abandoned, it delivers the events but sends no more frames.
func (s *Server) Shutdown(reason string) {
	defer s.resumePanicBetweenTicks()
	if s.stage == betweenTicks && s.settled && s.driver.Drain != nil && !s.World.IsLocked() {
		s.stage = committing
		s.driver.Drain(reason)
		s.stage, s.settled = betweenTicks, false
	}
	s.engine.Host.Shutdown(reason)
}

// SetBudget replaces the [Budget] for one player. It reports false for an unknown player or a budget that the option would refuse.
func (s *Server) SetBudget(player PlayerID, bytesPerSecond int) bool {
	return s.driver.Players.SetBudget(player, bytesPerSecond)
}

// OnJoin is called when a player's first client has finished its handshake, before it is sent anything. identity is what
// the hook or [Server.AddPlayerAs] gave, or "". [Server.JoinData] has the rest of the hook's answer.
func (s *Server) OnJoin(callback func(player PlayerID, identity string)) {
	s.driver.Callbacks.Joined = append(s.driver.Callbacks.Joined, guarded2(s.Sim, callback))
}

// OnJoinEverywhere is called after [Server.OnJoin], and before the player's first frame. It is where to hide what exists
// from a newcomer. In a cluster it runs on every worker, and again if a region changes hands during the join.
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

// OnLeave is called when a player leaves the game, while the player still owns things.
func (s *Server) OnLeave(callback func(PlayerID)) {
	at := len(s.driver.Callbacks.Left)
	if s.saves != nil { // its callback stays last, to keep what the game's have left
		at--
	}
	s.driver.Callbacks.Left = slices.Insert(s.driver.Callbacks.Left, at, guarded1(s.Sim, callback))
}
