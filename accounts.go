package sightline

import (
	"context"
	"fmt"

	"github.com/sightline/sightline/internal/server/lobby"
)

// Login is what the [Admit] hook returns for a client that it lets in.
//
//	type Login struct {
//		// Identity names the account, in up to 1 KiB. If that account has a player in the game, the client takes the
//		// player over. Without an identity, each client is a new player.
//		Identity string
//		// Data is passed to OnJoin through JoinData, and may hold a saved character. It has up to 512 KiB, and is
//		// dropped if the client takes over a player.
//		Data []byte
//		// Room is where a new player goes, if the hook is that of package rooms.
//		Room string
//		// Separate makes the client a new player even if its identity already has one.
//		Separate bool
//	}
type Login = lobby.Login

// Admit sets the hook that authenticates the clients given to [Server.Accept]. Without a hook, all of them are refused. It
// is called for each client that has no valid session token.
//
// The hook runs on its own goroutine, so it may block, but it must not touch the world. ctx ends if the client goes away
// or times out. If the identity's player leaves while the hook is running, the hook is called again, so that it can load
// what OnLeave saved. An error from [Refuse] is passed on to the client. Any other error goes to [OnFault], and the client
// learns only that it was refused.
func Admit(hook func(ctx context.Context, credential []byte) (Login, error)) ServerOption {
	return serverOption(func(c *serverConfig) { c.host.Admit = hook })
}

// Authenticate is a simpler [Admit]. Its hook returns only an identity, and every login becomes a separate player.
func Authenticate(hook func(ctx context.Context, credential []byte) (identity string, err error)) ServerOption {
	if hook == nil {
		return Admit(nil)
	}
	return Admit(func(ctx context.Context, credential []byte) (Login, error) {
		identity, err := hook(ctx, credential)
		return Login{Identity: identity, Separate: true}, err
	})
}

// Refuse makes an error for the [Admit] hook to return. The client is told the first 512 bytes of reason, with the code
// Refused.
func Refuse(reason string) error { return lobby.Refusal(reason) }

// JoinData returns the Data of a player's [Login], or of their move from another room. It is only available during that
// player's [Server.OnJoin], and is nil at any other time.
func (s *Server) JoinData(player PlayerID) []byte { return s.driver.Callbacks.JoinData(player) }

// AddPlayerAs is [Server.AddPlayer] for a player with an identity. A later [Login] with that identity takes the player
// over. If the identity already has a player, it returns that one. For an identity longer than 1 KiB it returns 0, and the
// tick fails.
func (s *Server) AddPlayerAs(identity string) PlayerID {
	if err := (&Login{Identity: identity}).Check(); err != nil {
		s.misused(fmt.Errorf("AddPlayerAs: %w", err))
		return 0
	}
	return s.driver.Players.AddPlayerAs(identity)
}

// Identity returns a player's identity. It still works during their OnLeave. It is "" for a player without one, and on a
// client.
func (s *Sim) Identity(player PlayerID) string { return s.side.Identity(player) }

// FindPlayer returns the player with an identity, connected or not, anywhere in a cluster. If there are several, it
// returns the newest. It returns 0 if there is none, and on a client.
func (s *Sim) FindPlayer(identity string) PlayerID { return s.side.FindPlayer(identity) }
