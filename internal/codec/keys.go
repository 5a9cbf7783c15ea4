package codec

import (
	"errors"
	"fmt"
	"math"
	"reflect"
	"unsafe"

	arche "github.com/mlange-42/arche/ecs"

	archelayout "github.com/sightline/sightline/internal/layout"
)

// This file keeps the entries of a map apart when their keys are translated.

// ErrSameKeys is wrapped by the error for a map that would lose an entry.
var ErrSameKeys = errors.New("would be the same")

// Entities with the id 0 are all zero to arche, and differ in their generations. Those up to LastPlaceholder stand for
// spawns that wait. The later ones are spare keys, but for the very last, which arche takes for alive.
const (
	LastPlaceholder = 1<<31 - 1
	spareKeys       = math.MaxUint32 - 1 - LastPlaceholder
)

// IsPlaceholder is ecs.IsPlaceholder, which this package lies beneath.
func IsPlaceholder(e arche.Entity) bool {
	return e.IsZero() && e != arche.Entity{} && !isSpareKey(e)
}

func isSpareKey(e arche.Entity) bool { return e.IsZero() && e.Generation() > LastPlaceholder }

// Spares are Locals that may translate several values to one, such as all that name nothing.
type Spares interface {
	// Spare is Local for a key that the map already has. In the place of such a value it puts one that it has not used.
	Spare(typ reflect.Type, value unsafe.Pointer)
}

// exactKey reads a key that the map does not have yet. If it has, what the key could not name takes a spare value.
func (d *decoder) exactKey(n *node, into, key reflect.Value) {
	start, at := d.Rest, key.Addr().UnsafePointer()
	d.read(n.key, at, 1)
	if d.Err != nil || !into.MapIndex(key).IsValid() {
		return
	}
	d.Rest, d.keyIsTaken = start, true
	d.read(n.key, at, 1)
	d.keyIsTaken = false
	if d.Err == nil && into.MapIndex(key).IsValid() {
		d.Rest, d.Err = nil, n.sameKeysError()
	}
}

func (n *node) sameKeysError() error {
	return fmt.Errorf("two keys of a map in %s %w", n.path, ErrSameKeys)
}

func (d *decoder) exactEntity() arche.Entity {
	e := d.refs.RefEntity(d.Uint64())
	if d.keyIsTaken && e == (arche.Entity{}) {
		e = archelayout.EntityOf(0, LastPlaceholder+1+d.spares%spareKeys)
		d.spares++
	}
	return e
}

func (d *decoder) local(typ reflect.Type, value unsafe.Pointer) {
	if d.keyIsTaken {
		if spares, has := d.refs.(Spares); has {
			spares.Spare(typ, value)
			return
		}
	}
	d.refs.(Locals).Local(typ, value)
}

func (e *encoder) exactID(target arche.Entity) uint64 {
	if isSpareKey(target) {
		return 0
	}
	return e.refs.RefID(target)
}

// checkTwins is for two keys that were written alike. Those with entities or pointers differ again once they are read.
func (e *encoder) checkTwins(n *node) error {
	switch {
	case !e.exact:
		return fmt.Errorf("two keys of %s are the same once their tags have applied", n.path)
	case n.key.find(func(part *node) bool { return part.kind == binaryKind }) != nil && n.key.find((*node).isIdentity) == nil:
		return n.sameKeysError()
	}
	return nil
}

func (n *node) isIdentity() bool { return n.kind == entityKind || n.kind == pointerKind }
