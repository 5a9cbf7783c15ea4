package ecs

import (
	"errors"
	"fmt"

	"github.com/sightline/sightline/internal/codec"
)

// The causes that an [EntityError] may wrap.
var (
	ErrDead          = errors.New("it is dead")
	ErrNotReplicated = errors.New("it is dead, or is not replicated")
	ErrCycle         = errors.New("attaching it there would make a cycle")
)

// ErrPlaceholder is returned for a placeholder in a call that cannot wait for its entity, or in a later tick.
var ErrPlaceholder = errors.New("a spawn inside a query returns only a placeholder, which cannot be used here or in a later tick: " +
	"use the entity that the spawn's function is given")

// ErrQueryOpen is returned when a tick cannot go on because the game left an arche query open.
var ErrQueryOpen = errors.New("the world is locked: a query was neither run to its end nor closed")

// EntityError is a fault in one entity's state.
type EntityError struct {
	Entity Entity
	Err    error
}

func (e *EntityError) Error() string { return fmt.Sprintf("entity %d: %v", e.Entity.ID(), e.Err) }

func (e *EntityError) Unwrap() error { return e.Err }

// PanicError is a panic in the game's code, with the stack that it had.
type PanicError struct {
	Value any
	Stack []byte
}

func (p *PanicError) Error() string { return fmt.Sprintf("panic: %v\n%s", p.Value, p.Stack) }

// IsPlaceholder reports what a spawn returned because it had to wait. Were that the zero entity, a hide that followed
// would be dropped, and could not be told from one on the empty reference in a client's command.
func IsPlaceholder(e Entity) bool { return codec.IsPlaceholder(e) }
