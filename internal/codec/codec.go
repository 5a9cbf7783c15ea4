package codec

import (
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"unsafe"

	arche "github.com/mlange-42/arche/ecs"

	"github.com/sightline/sightline/internal/dense"
	"github.com/sightline/sightline/internal/wire"
)

const (
	// MaxValueSize is the most bytes in one stored value, once encoded.
	MaxValueSize = 1 << 20
	// MaxDepth is how deep slices, maps and pointers may nest.
	MaxDepth = 64
)

// Codec turns values of one type into bytes and back. Equal values give equal bytes.
type Codec struct {
	Type reflect.Type
	// OnPanic, if set, takes a panic in the game's own functions while its stack still stands. The call then fails with ErrPanicked.
	OnPanic func(value any)
	root    *node
	custom  *Functions
}

// Encoded is a value as bytes, with a blank for each entity reference.
type Encoded struct {
	Bytes []byte
	Refs  []Ref
}

// Ref is a blank in an Encoded, and the entity that it stands for.
type Ref struct {
	At     int
	Entity arche.Entity
}

// Equal reports whether two values are the same.
func (e *Encoded) Equal(other *Encoded) bool {
	return string(e.Bytes) == string(other.Bytes) && slices.Equal(e.Refs, other.Refs)
}

// Clone returns a copy that shares no memory.
func (e *Encoded) Clone() Encoded { return Encoded{slices.Clone(e.Bytes), slices.Clone(e.Refs)} }

// AppendFor appends the bytes with one receiver's ids in the blanks.
func (e *Encoded) AppendFor(to []byte, idOf func(arche.Entity) uint32) []byte {
	from := 0
	for _, ref := range e.Refs {
		to = binary.AppendUvarint(append(to, e.Bytes[from:ref.At]...), uint64(idOf(ref.Entity)))
		from = ref.At + 1
	}
	return append(to, e.Bytes[from:]...)
}

// Numbered returns the bytes with a number in each blank, and what finds the entities again.
func (e *Encoded) Numbered() ([]byte, Resolver) {
	targets := make([]arche.Entity, 1, 1+len(e.Refs)) // id 0 is no entity
	data := e.AppendFor(nil, func(target arche.Entity) uint32 {
		if target == (arche.Entity{}) {
			return 0
		}
		targets = append(targets, target)
		return uint32(len(targets) - 1)
	})
	return data, func(id uint32) arche.Entity { return dense.At(targets, id) }
}

// New compiles a type. custom is nil unless the game writes and reads it itself.
func New(typ reflect.Type, custom *Functions) (*Codec, error) {
	c := &Codec{Type: typ, custom: custom}
	if custom != nil {
		return c, custom.check(typ)
	}
	root, err := walkSent(NameOf(typ), typ)
	if err != nil {
		return c, err
	}
	root.compileAll(false)
	c.root = root
	return c, cmp.Or(checkContainers(root), checkDefaults(root))
}

func checkContainers(root *node) error {
	for _, n := range root.reachable() {
		switch {
		case n.kind == sliceKind && n.elem.least == 0:
			return fmt.Errorf("the elements of field %s hold nothing to send: use a count", n.path)
		case n.kind == mapKind && (n.key.least == 0 || n.key.find((*node).isIdentity) != nil):
			return fmt.Errorf("field %s: a map's key must hold data, and no pointer or entity, since hidden ones would all "+
				"read as the same empty key: use a slice", n.path)
		}
	}
	return nil
}

// Encode fills into. Numbers out of range are clamped, and the first is described by clamped.
// After an err, into holds nothing of use.
func (c *Codec) Encode(into *Encoded, value unsafe.Pointer, limit int) (clamped, err error) {
	return c.encode(into, value, encoder{limit: limit})
}

// EncodeForServer is Encode, but fails on whatever DecodeUntrusted would.
func (c *Codec) EncodeForServer(into *Encoded, value unsafe.Pointer, limit int) error {
	return errors.Join(c.encode(into, value, encoder{limit: limit, forServer: true}))
}

func (c *Codec) encode(into *Encoded, value unsafe.Pointer, e encoder) (clamped, err error) {
	limit := e.limit
	e.Encoded, e.maxDepth = Encoded{into.Bytes[:0], into.Refs[:0]}, MaxDepth
	if c.custom != nil {
		e.Bytes, e.err = c.callWrite(e.Bytes, value, nil)
	} else {
		e.write(c.root, value, 1)
	}
	*into = e.Encoded
	if e.err == nil && len(e.Bytes) > e.limit {
		e.err = fmt.Errorf("this %s is larger than the limit of %d bytes", NameOf(c.Type), limit)
	}
	return e.clamped, e.err
}

// CheckSize returns the error that Encode would with MaxValueSize. For most values it need not encode.
func (c *Codec) CheckSize(value unsafe.Pointer) error {
	if c.custom == nil && c.root.sizeBound(value, 0) <= MaxValueSize {
		return nil
	}
	unguarded := *c // the game is the caller, so a panic can go straight to it
	unguarded.OnPanic = nil
	_, err := unguarded.Encode(&Encoded{}, value, MaxValueSize)
	return err
}

// Resolver finds the entity for an id, or returns the zero entity.
type Resolver func(id uint32) arche.Entity

// Decode overwrites value, which then shares no memory with data or with what it held.
func (c *Codec) Decode(value unsafe.Pointer, data []byte, resolve Resolver) error {
	return c.decode(value, data, decoder{resolve: resolve})
}

// DecodeUntrusted is Decode, but also refuses NaN, infinities and numbers out of range.
func (c *Codec) DecodeUntrusted(value unsafe.Pointer, data []byte, resolve Resolver) error {
	return c.decode(value, data, decoder{resolve: resolve, untrusted: true})
}

// DecodeEncoded is Decode for a value that stays among servers or in one process: each reference keeps its entity.
func (c *Codec) DecodeEncoded(value unsafe.Pointer, encoded *Encoded) error {
	data, resolve := encoded.Numbered()
	return c.Decode(value, data, resolve)
}

func (c *Codec) decode(value unsafe.Pointer, data []byte, d decoder) (err error) {
	if c.custom != nil {
		reflect.NewAt(c.Type, value).Elem().SetZero()
		err = c.callRead(slices.Clone(data), value, true)
	} else {
		d.Rest, d.maxDepth = data, MaxDepth
		d.read(c.root, value, 1)
		err = d.Finish()
	}
	if err != nil {
		return fmt.Errorf("reading %s: %w", NameOf(c.Type), err)
	}
	return nil
}

// New returns a zero value.
func (c *Codec) New() unsafe.Pointer { return reflect.New(c.Type).UnsafePointer() }

// Diff returns what turns one encoded value into another.
func (c *Codec) Diff(base, target []byte) ([]byte, error) {
	if c.custom == nil {
		return wire.AppendPatch(nil, base, target), nil
	}
	from, to := c.New(), c.New()
	if err := c.Decode(from, base, nil); err != nil {
		return nil, err
	}
	if err := c.Decode(to, target, nil); err != nil {
		return nil, err
	}
	return c.callWrite(nil, to, from)
}

// Patch applies a Diff.
func (c *Codec) Patch(base, diff []byte) ([]byte, error) {
	if c.custom == nil {
		return wire.ApplyPatch(base, diff, MaxValueSize)
	}
	value := c.New()
	if err := c.Decode(value, base, nil); err != nil {
		return nil, err
	}
	if err := c.callRead(diff, value, false); err != nil {
		return nil, fmt.Errorf("reading a difference of %s: %w", NameOf(c.Type), err)
	}
	return c.callWrite(nil, value, nil)
}
