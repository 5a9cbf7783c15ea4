package codec

import (
	"encoding/binary"
	"errors"
	"math"
	"reflect"
	"sync"
	"unsafe"

	arche "github.com/mlange-42/arche/ecs"
)

// maxExactDepth leaves room around a value of MaxDepth for the message that carries it.
const maxExactDepth = 80

// Exact turns values into bytes and back with nothing rounded, as state must pass between workers. Numbers keep their
// width and are little-endian, lengths are varints, and an entity is its 8-byte id in the cluster.
type Exact struct {
	// HasRefs is set if values may name entities, and Trimmed if some field was left out.
	HasRefs, Trimmed bool
	root             *node
}

// Refs translates between a server's entities and their ids in the cluster. The zero entity is id 0.
type Refs interface {
	RefID(arche.Entity) uint64
	RefEntity(uint64) arche.Entity
}

// CheckMachine refuses one that keeps numbers in another order than exact bytes do.
func CheckMachine() error {
	if binary.NativeEndian.Uint16([]byte{1, 0}) != 1 {
		return errors.New("a cluster needs little-endian machines")
	}
	return nil
}

// NewExact takes every field, exported or not. With trim it leaves out those tagged `sightline:"-"`.
// local is as for NewStored.
func NewExact(typ reflect.Type, trim bool, local ...reflect.Type) *Exact {
	if trim {
		return newExact(typ, untaggedFields, local...)
	}
	return newExact(typ, allFields, local...)
}

// NewStored is for values that outlive their process. It takes every field, but a struct such as [time.Time], which has
// only private fields and marshals itself, is what it marshals.
//
// local are types without pointers or padding, such as ids, that mean something only in their own process. They change
// neither the bytes nor the description, but the Refs must then be Locals too.
func NewStored(typ reflect.Type, local ...reflect.Type) *Exact {
	return newExact(typ, storedFields, local...)
}

// Locals is shown each value of a local type before it is written, and may change each after it is read.
type Locals interface {
	Local(typ reflect.Type, value unsafe.Pointer)
}

func newExact(typ reflect.Type, mode mode, local ...reflect.Type) *Exact {
	w := newWalker(mode)
	w.local = local
	root, _ := w.walk(NameOf(typ), typ, tag{}) // only a walk of the sent fields can fail
	root.compileAll(true)
	return &Exact{HasRefs: root.find((*node).isEntity) != nil, Trimmed: w.trimmed, root: root}
}

// Type is the one that was compiled.
func (x *Exact) Type() reflect.Type { return x.root.typ }

// Raw reports whether a value's memory is its encoding, so that a run of values can be copied at once.
func (x *Exact) Raw() bool { return x.root.raw }

// Opaque reports whether a value may hold a function, a channel or an interface.
func (x *Exact) Opaque() bool {
	return x.root.find(func(n *node) bool { return n.kind == opaqueKind }) != nil
}

var exacts sync.Map // by reflect.Type

// ExactFor is NewExact for all of a type, made once. Any goroutine may use it.
func ExactFor(typ reflect.Type) *Exact {
	exact, known := exacts.Load(typ)
	if !known {
		exact, _ = exacts.LoadOrStore(typ, NewExact(typ, false))
	}
	return exact.(*Exact)
}

// Append appends a value. Equal values give equal bytes. It fails for a value that contains itself, and for a
// function, channel or interface that is not nil.
func (x *Exact) Append(to []byte, value unsafe.Pointer, refs Refs) ([]byte, error) {
	if x.root.raw {
		return append(to, bytesAt(value, x.root.size)...), nil
	}
	e := encoder{exact: true, refs: refs, limit: math.MaxInt, maxDepth: maxExactDepth}
	e.Bytes = to
	e.writeExact(x.root, value)
	return e.Bytes, e.err
}

// AppendRows is Append for so many values that lie one after another.
func (x *Exact) AppendRows(to []byte, first unsafe.Pointer, count int, refs Refs) ([]byte, error) {
	e := encoder{Encoded: Encoded{Bytes: to}, exact: true, refs: refs, limit: math.MaxInt, maxDepth: maxExactDepth}
	e.write(x.root, first, count)
	return e.Bytes, e.err
}

// Memory returns that of so many values that lie one after another, and hold no pointer.
func (x *Exact) Memory(first unsafe.Pointer, count int) []byte {
	return bytesAt(first, uintptr(count)*x.root.size)
}

// Read overwrites the fields that were compiled. They then share no memory with data, or with what they held.
func (x *Exact) Read(value unsafe.Pointer, data []byte, refs Refs) error {
	if x.root.raw && int(x.root.size) == len(data) {
		copy(bytesAt(value, x.root.size), data)
		return nil
	}
	d := decoder{exact: true, refs: refs, maxDepth: maxExactDepth}
	d.Rest = data
	d.readExact(x.root, value)
	return d.Finish()
}

// Marshal appends one of the cluster's own messages, which hold nothing that Append refuses. refs may be nil if it
// holds no entity.
func Marshal[T any](to []byte, value *T, refs Refs) []byte {
	to, err := ExactFor(reflect.TypeFor[T]()).Append(to, unsafe.Pointer(value), refs)
	if err != nil {
		panic(err)
	}
	return to
}

// Unmarshal undoes Marshal.
func Unmarshal[T any](data []byte, refs Refs) (value T, err error) {
	err = ExactFor(reflect.TypeFor[T]()).Read(unsafe.Pointer(&value), data, refs)
	return value, err
}
