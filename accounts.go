package sightline

import (
	"context"
	"fmt"

	"github.com/sightline/sightline/internal/server/lobby"
)

// Login is what the hook given to [Admit] says of a client that it lets in.
type Login = lobby.Login

// Admit sets the hook that admits the clients given to [Server.Accept]. Without one, all are refused. It is asked about
// each client that has no token, or one that is no longer good.
//
// It runs on a goroutine of its own, so it may wait, and must not touch the world. ctx ends if the client goes away or
// times out. If the identity's player leaves while the hook runs, it is asked again, so that it loads what OnLeave saved.
// The client is told the text of an error only if that is from [Refuse].
func Admit(hook func(ctx context.Context, credential []byte) (Login, error)) ServerOption {
	return serverOption(func(c *serverConfig) { c.host.Admit = hook })
}

// Authenticate is [Admit] for a hook that gives only an identity, and whose every client is a [Login].Separate player.
func Authenticate(hook func(ctx context.Context, credential []byte) (identity string, err error)) ServerOption {
	if hook == nil {
		return Admit(nil)
	}
	return Admit(func(ctx context.Context, credential []byte) (Login, error) {
		identity, err := hook(ctx, credential)
		return Login{Identity: identity, Separate: true}, err
	})
}

// Refuse makes an error for the hook to return. The client gets reason, up to 512 bytes of it, with the code Refused.
func Refuse(reason string) error { return lobby.Refusal(reason) }

// JoinData returns, during a player's [Server.OnJoin], the Data of their [Login] or of their move from another room.
// At any other time it is nil.
func (s *Server) JoinData(player PlayerID) []byte { return s.driver.Callbacks.JoinData(player) }

// AddPlayerAs is [Server.AddPlayer] for a player with an identity, whom a [Login] with that identity takes over.
// If the identity has a player already, it returns that one.
func (s *Server) AddPlayerAs(identity string) PlayerID {
	if err := (&Login{Identity: identity}).Check(); err != nil {
		s.misused(fmt.Errorf("AddPlayerAs: %w", err))
		return 0
	}
	return s.driver.Players.AddPlayerAs(identity)
}

// Identity returns a player's, up to and in OnLeave. It is "" for one who has none, and on a client.
func (s *Sim) Identity(player PlayerID) string {
	if s.server == nil {
		return ""
	}
	return s.server.(*Server).driver.Players.Identity(player)
}

// FindPlayer returns the player who has an identity, connected or not, anywhere in a cluster. Of several it returns the
// newest. It is 0 if there is none, and on a client.
func (s *Sim) FindPlayer(identity string) PlayerID {
	if s.server == nil {
		return 0
	}
	return s.server.(*Server).driver.Players.FindPlayer(identity)
}
