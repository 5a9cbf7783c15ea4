package sightline

import (
	"fmt"
	"reflect"

	"github.com/sightline/sightline/systems/audience"
)

// SetRule says who receives a type that was registered with audience.Custom.
func SetRule[T any](s *Server, rule audience.Rule, options ...audience.Option) error {
	if err := s.engine.Audiences.SetRule(s.schema.Column(reflect.TypeFor[T]()), guardedRule(s, rule), options...); err != nil {
		return fmt.Errorf("sightline: the rule for %v: %w", reflect.TypeFor[T](), err)
	}
	return nil
}

// MarkAudienceDirty has e's Custom audiences evaluated at the next commit. On a client it does nothing.
func (s *Sim) MarkAudienceDirty(e Entity) { s.side.markAudienceDirty(e) }
