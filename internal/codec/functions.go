package codec

import (
	"errors"
	"fmt"
	"reflect"
	"unsafe"
)

// ErrPanicked is the error of a game's own write or read function that did not return.
var ErrPanicked = errors.New("the game's own function panicked")

// Functions are a game's own write and read functions. base is nil, and full is true, for a whole value.
type Functions struct {
	Type  reflect.Type
	write func(to []byte, value, base unsafe.Pointer) []byte
	read  func(from []byte, value unsafe.Pointer, full bool) error
}

// NewFunctions leaves it to [New] to refuse a missing function.
func NewFunctions[T any](write func(to []byte, value, base *T) []byte, read func(from []byte, value *T, full bool) error) *Functions {
	f := &Functions{Type: reflect.TypeFor[T]()}
	if write != nil && read != nil {
		f.write = func(to []byte, value, base unsafe.Pointer) []byte { return write(to, (*T)(value), (*T)(base)) }
		f.read = func(from []byte, value unsafe.Pointer, full bool) error { return read(from, (*T)(value), full) }
	}
	return f
}

func (f *Functions) check(typ reflect.Type) error {
	if name := NameOf(typ); f.Type != typ || f.write == nil {
		return fmt.Errorf("%s needs both a write and a read function for %s, and was given a pair for %s", name, name, NameOf(f.Type))
	}
	if entity := NewExact(typ, true).root.find((*node).isEntity); entity != nil {
		return fmt.Errorf("field %s is an entity, which a game's own write function cannot translate", entity.path)
	}
	for _, n := range walkAll(typ).reachable() {
		for _, m := range n.members {
			// The "-" that excuses an entity is the one tag that means something here.
			text, tagged, err := lookUp(m.Tag)
			if err != nil || tagged && (text != "-" || m.find((*node).isEntity) == nil) {
				return fmt.Errorf("field %s.%s has a tag, which cannot apply: the game's own functions decide what is sent", n.path, m.Name)
			}
		}
	}
	return nil
}

func (c *Codec) callWrite(to []byte, value, base unsafe.Pointer) (written []byte, err error) {
	defer c.catch(&err)
	return c.custom.write(to, value, base), nil
}

func (c *Codec) callRead(from []byte, value unsafe.Pointer, full bool) (err error) {
	defer c.catch(&err)
	return c.custom.read(from, value, full)
}

// catch is deferred.
func (c *Codec) catch(err *error) {
	if c.OnPanic == nil {
		return
	}
	if value := recover(); value != nil {
		*err = ErrPanicked
		c.OnPanic(value)
	}
}
