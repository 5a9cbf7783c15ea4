package codec

import (
	"encoding/binary"
	"fmt"
	"reflect"
	"unsafe"

	arche "github.com/mlange-42/arche/ecs"
)

// decoder reads for a Codec, or for an Exact.
type decoder struct {
	Reader
	resolve          Resolver // of a Codec
	refs             Refs     // of an Exact
	untrusted, exact bool
	depth, maxDepth  int
	text             string // a copy of the data from its first string on, so that all strings take one allocation
	// promised counts the bytes that elements already allocated must still take, so that nested lengths cannot each
	// claim the same bytes.
	promised int
	// keyIsTaken is set while a key is read for the second time, and spares counts the entities made up for such keys.
	keyIsTaken bool
	spares     uint32
}

// count reads a length, and refuses one that the bytes left could not hold.
func (d *decoder) count(n *node, leastEach int) int {
	count, left := d.Uvarint(), max(0, len(d.Rest)-d.promised)
	if count > uint64(left/max(leastEach, 1)) {
		d.Fail(fmt.Sprintf("a length of %d is more than the %d bytes left could hold", count, left))
		return 0
	}
	if n.isTooLong(int(count)) {
		d.Fail(n.lengthError(int(count)).Error())
		return 0
	}
	return int(count)
}

// read reads so many values that lie one after another.
func (d *decoder) read(n *node, first unsafe.Pointer, count int) {
	switch {
	case n.raw:
		size := uintptr(count) * n.size
		copy(bytesAt(first, size), d.Take(uint64(size)))
	case d.exact:
		promised := d.promised
		for i := 0; i < count && d.Err == nil; i++ {
			d.promised = promised + (count-1-i)*n.least
			d.readExact(n, n.element(first, i))
		}
		d.promised = promised
	default:
		promised := d.promised
		for r := (rows{node: n, row: first, left: count}); r.left > 0 && d.Err == nil; {
			d.Rest = d.Rest[r.take(d.Rest, d.textLeft(), plainFrom(d.untrusted)):]
			if r.left > 0 {
				st, at := r.field()
				d.promised = promised + (r.left-1)*n.least + st.after
				d.other(st.node, at)
			}
		}
		d.promised = promised
	}
}

func (d *decoder) readExact(n *node, value unsafe.Pointer) {
	for i := range n.steps {
		st := &n.steps[i]
		if at := unsafe.Add(value, st.offset); st.op == copyOp {
			copy(bytesAt(at, uintptr(st.length)), d.Take(uint64(st.length)))
		} else if st.local {
			copy(bytesAt(at, st.size), d.Take(uint64(st.size)))
			d.local(st.typ, at)
		} else {
			d.other(st.node, at)
		}
	}
}

// textLeft is empty, or has the same bytes as Rest.
func (d *decoder) textLeft() string { return d.text[max(0, len(d.text)-len(d.Rest)):] }

func (d *decoder) string(n *node) string {
	length := d.count(n, 1)
	if d.untrusted || d.exact || length == 0 {
		return string(d.Take(uint64(length)))
	}
	if d.text == "" {
		d.text = string(d.Rest)
	}
	text := d.textLeft()[:length]
	d.Rest = d.Rest[length:]
	return text
}

func (d *decoder) other(n *node, at unsafe.Pointer) {
	switch n.kind {
	case numberKind:
		n.field.Store(at, d.word(&n.field))
	case quaternionKind:
		words := [3]uint64{d.word(&n.field), d.word(&n.field), d.word(&n.field)}
		n.field.Quaternion.SetRotation(at, n.field.Quaternion.Rounded(words[:]))
	case entityKind:
		*(*arche.Entity)(at) = d.entity()
	case stringKind:
		*(*string)(at) = d.string(n)
	case arrayKind:
		d.read(n.elem, at, n.typ.Len())
	case binaryKind:
		d.marshaled(n, at)
	default:
		d.depth++
		if d.depth > d.maxDepth {
			d.Fail(fmt.Sprint("the value nests deeper than the limit of ", d.maxDepth))
		}
		d.nested(n, reflect.NewAt(n.typ, at).Elem())
		d.depth--
	}
}

func (d *decoder) entity() arche.Entity {
	if d.exact {
		return d.exactEntity()
	}
	return d.resolve(uint32(d.Uvarint()))
}

func (d *decoder) word(f *Field) (word uint64) {
	if size := f.fixedBytes(); size > 0 {
		var padded [8]byte
		copy(padded[:], d.Take(uint64(size)))
		word = f.unpack(binary.LittleEndian.Uint64(padded[:]))
	} else {
		word = f.unpack(d.Uvarint())
	}
	err := f.checkFits(word)
	if d.untrusted && err == nil {
		err = f.check(word)
	}
	if err != nil {
		d.Fail(err.Error())
	}
	return word
}

// nested leaves an empty slice or map nil.
func (d *decoder) nested(n *node, into reflect.Value) {
	into.SetZero()
	switch n.kind {
	case pointerKind:
		if present := d.Uvarint(); present > 1 || int(present)*n.elem.least > max(0, len(d.Rest)-d.promised) {
			d.Fail("an optional value is cut short, or comes more than once")
		} else if present == 1 {
			into.Set(reflect.New(n.elem.typ))
			d.read(n.elem, into.UnsafePointer(), 1)
		}
	case sliceKind:
		if count := d.count(n, n.leastEach()); count > 0 {
			into.Grow(count)
			into.SetLen(count)
			d.read(n.elem, into.UnsafePointer(), count)
			d.Take(uint64(count * n.padding()))
		}
	case mapKind:
		if count := d.count(n, n.leastEach()); count > 0 {
			into.Set(reflect.MakeMap(n.typ))
			d.entries(n, into, count)
		}
	}
}

func (d *decoder) entries(n *node, into reflect.Value, count int) {
	key, value, promised := reflect.New(n.key.typ).Elem(), reflect.New(n.elem.typ).Elem(), d.promised
	keyAt, valueAt, least, padding := key.Addr().UnsafePointer(), value.Addr().UnsafePointer(), n.leastEach(), uint64(n.padding())
	for left := count - 1; left >= 0 && d.Err == nil; left-- {
		d.promised = promised + left*least
		if d.exact {
			d.exactKey(n, into, key)
		} else {
			d.read(n.key, keyAt, 1)
		}
		d.read(n.elem, valueAt, 1)
		d.Take(padding)
		into.SetMapIndex(key, value)
	}
	d.promised = promised
}
