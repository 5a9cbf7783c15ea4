package sightline

import "errors"

// ErrNoDefaultScope is wrapped by the error of a tick that sent nothing, because the game uses sight but has not said
// who receives an object without a scope.
var ErrNoDefaultScope = errors.New("it has a position and no Scope in a game that uses Sight, so this tick sent nothing: " +
	"give NewServer the option sightline.DefaultScope(sightline.ScopeSight), or DefaultScope(ScopeEveryone) to send it to all")

// checkDefaultScope comes before the commit, so that no event or memory is granted under the scope that was forgotten.
func (s *Server) checkDefaultScope() error {
	if s.hasDefaultScope || !s.scene.HasReplicated(s.scene.IDs.Sight) {
		return nil
	}
	position, _ := s.scene.Types.LookUp(s.schema.Position.Type)
	if root := s.scene.UnscopedRoot(position); !root.IsZero() {
		return &EntityError{Entity: root, Err: ErrNoDefaultScope}
	}
	return nil
}
