package schema

import (
	"errors"
	"unsafe"
)

// ErrPanicked is the error of a game's own write or read function that did not return.
var ErrPanicked = errors.New("the game's own function panicked")

// GuardFunctions has guard make each call of a game's own write or read function, and report whether it returned.
func (s *Schema) GuardFunctions(guard func(code func()) (returned bool)) {
	for _, column := range s.Columns {
		if column.Codec != nil {
			column.Codec.guard = guard
		}
	}
}

func (c *Codec) callWrite(to []byte, value, base unsafe.Pointer) ([]byte, error) {
	err := ErrPanicked
	c.call(func() { to, err = c.custom.Write(to, value, base), nil })
	return to, err
}

func (c *Codec) callRead(from []byte, value unsafe.Pointer, full bool) error {
	err := ErrPanicked
	c.call(func() { err = c.custom.Read(from, value, full) })
	return err
}

func (c *Codec) call(code func()) {
	if c.guard == nil {
		code()
	} else {
		c.guard(code)
	}
}
