package schema

import (
	"encoding/binary"
	"fmt"
	"math"
	"reflect"
	"unsafe"

	arche "github.com/mlange-42/arche/ecs"

	"github.com/sightline/sightline/internal/wire"
)

type decoder struct {
	data      []byte
	resolve   Resolver
	untrusted bool
	depth     int
	text      string // a copy of the data from its first string on, so that all strings take one allocation
	// promised counts the bytes that elements already allocated must still take, so that nested lengths cannot each
	// claim the same bytes.
	promised int
	err      error
}

func (d *decoder) fail(err error) {
	if d.data = nil; d.err == nil {
		d.err = err
	}
}

func (d *decoder) fixed(size int) uint64 {
	if len(d.data) < size {
		d.fail(wire.ErrTruncated)
		return 0
	}
	var padded [8]byte
	d.data = d.data[copy(padded[:size], d.data):]
	return binary.LittleEndian.Uint64(padded[:])
}

func (d *decoder) varint() uint64 {
	value, used := binary.Uvarint(d.data)
	if used <= 0 {
		d.fail(wire.ErrTruncated)
		return 0
	}
	d.data = d.data[used:]
	return value
}

// count reads a length, and refuses one that the bytes left could not hold.
func (d *decoder) count(leastEach int) int {
	count := min(d.varint(), math.MaxInt32)
	if left := max(0, len(d.data)-d.promised); leastEach > 0 && count > uint64(left/leastEach) {
		d.fail(fmt.Errorf("a length of %d is more than the %d bytes left could hold", count, left))
		return 0
	}
	return int(count)
}

func (d *decoder) read(s *shape, at unsafe.Pointer) { d.run(s, at, 1) }

// run reads so many values that lie one after another.
func (d *decoder) run(s *shape, first unsafe.Pointer, count int) {
	promised := d.promised
	for r := (rows{shape: s, row: first, left: count}); r.left > 0 && d.err == nil; {
		if d.data = d.data[r.take(d.data, d.textLeft(), plainFrom(d.untrusted)):]; r.left > 0 {
			st, at := r.field()
			d.promised = promised + (r.left-1)*s.least + st.after
			d.other(st.shape, at)
		}
	}
	d.promised = promised
}

// textLeft is empty, or has the same bytes as data.
func (d *decoder) textLeft() string { return d.text[max(0, len(d.text)-len(d.data)):] }

func (d *decoder) string() (text string) {
	length := d.count(1)
	if d.untrusted || length == 0 {
		text = string(d.data[:length])
	} else if d.text != "" {
		text = d.textLeft()[:length]
	} else {
		d.text = string(d.data)
		text = d.text[:length]
	}
	d.data = d.data[length:]
	return text
}

func (d *decoder) other(s *shape, at unsafe.Pointer) {
	switch s.kind {
	case reflect.Invalid:
		*(*arche.Entity)(at) = d.resolve(uint32(d.varint()))
	case reflect.String:
		*(*string)(at) = d.string()
	case reflect.Struct: // one that contains itself
		d.read(s, at)
	case reflect.Array:
		d.elements(s, at, s.typ.Len())
	case reflect.Slice, reflect.Pointer, reflect.Map:
		if d.depth++; d.depth > MaxDepth {
			d.fail(fmt.Errorf("it nests deeper than the limit of %d", MaxDepth))
		}
		d.nested(s, reflect.NewAt(s.typ, at).Elem())
		d.depth--
	case quaternionKind:
		words := [3]uint64{d.word(&s.field), d.word(&s.field), d.word(&s.field)}
		s.field.Quaternion.SetRotation(at, s.field.Quaternion.Rounded(words[:]))
	default:
		s.field.Store(at, d.word(&s.field))
	}
}

func (d *decoder) word(f *Field) (word uint64) {
	if size := f.fixedBytes(); size > 0 {
		word = f.unpack(d.fixed(size))
	} else {
		word = f.unpack(d.varint())
	}
	if d.untrusted {
		if err := f.check(word); err != nil {
			d.fail(err)
		}
	}
	return word
}

// nested leaves an empty slice or map nil.
func (d *decoder) nested(s *shape, into reflect.Value) {
	into.SetZero()
	switch s.kind {
	case reflect.Pointer:
		if count := d.count(s.elem.least); count > 1 {
			d.fail(fmt.Errorf("an optional value comes %d times", count))
		} else if count == 1 {
			into.Set(reflect.New(s.elem.typ))
			d.elements(s, into.UnsafePointer(), 1)
		}
	case reflect.Slice:
		if count := d.count(s.elem.least); count > 0 {
			into.Set(reflect.MakeSlice(s.typ, count, count))
			d.elements(s, into.UnsafePointer(), count)
		}
	default:
		if count := d.count(s.key.least + s.elem.least); count > 0 {
			into.Set(reflect.MakeMap(s.typ))
			d.entries(s, into, count)
		}
	}
}

func (d *decoder) elements(s *shape, first unsafe.Pointer, count int) {
	if s.raw && len(d.data) >= count {
		d.data = d.data[copy(unsafe.Slice((*byte)(first), count), d.data):]
	} else {
		d.run(s.elem, first, count)
	}
}

func (d *decoder) entries(s *shape, into reflect.Value, count int) {
	key, value, promised := reflect.New(s.key.typ), reflect.New(s.elem.typ), d.promised
	for left := count - 1; left >= 0 && d.err == nil; left-- {
		d.promised = promised + left*(s.key.least+s.elem.least)
		d.read(s.key, key.UnsafePointer())
		d.read(s.elem, value.UnsafePointer())
		into.SetMapIndex(key.Elem(), value.Elem())
	}
	d.promised = promised
}
