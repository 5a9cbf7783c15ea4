package sightline

import (
	"fmt"
	"reflect"

	"github.com/sightline/sightline/systems/audience"
)

// SetRule sets the rule that decides who receives a type which was registered with audience.Custom. It fails for any other
// type.
func SetRule[T any](s *Server, rule audience.Rule, options ...audience.Option) error {
	if err := s.engine.Audiences.SetRule(s.schema.Column(reflect.TypeFor[T]()), guardedRule(s, rule), options...); err != nil {
		return fmt.Errorf("sightline: the rule for %v: %w", reflect.TypeFor[T](), err)
	}
	return nil
}

// MarkAudienceDirty makes the next commit evaluate the rules of e's Custom components again. On a client it does nothing.
func (s *Sim) MarkAudienceDirty(e Entity) { s.side.markAudienceDirty(e) }
