package exact

import (
	"encoding/binary"
	"errors"
	"fmt"
	"reflect"
	"unsafe"

	"github.com/sightline/sightline/ecs"
)

// ErrMalformed is wrapped by every error in reading.
var ErrMalformed = errors.New("the bytes are malformed")

// Reader takes numbers and runs off the front of some bytes. After its first error it reads only zeros.
type Reader struct {
	Rest []byte
	Err  error
}

// Fail records a fault, unless there was one before.
func (r *Reader) Fail(why string) {
	if r.Rest = nil; r.Err == nil {
		r.Err = fmt.Errorf("%w: %s", ErrMalformed, why)
	}
}

// Take returns the next bytes without copying them, or nil if there are fewer.
func (r *Reader) Take(size uint64) []byte {
	if size > uint64(len(r.Rest)) {
		r.Fail("they are cut short")
		return nil
	}
	taken := r.Rest[:size:size]
	r.Rest = r.Rest[size:]
	return taken
}

// Uvarint reads what binary.AppendUvarint wrote.
func (r *Reader) Uvarint() uint64 {
	value, used := binary.Uvarint(r.Rest)
	if used <= 0 {
		r.Fail("a number is cut short or too long")
		return 0
	}
	r.Rest = r.Rest[used:]
	return value
}

// Uint64 reads eight bytes.
func (r *Reader) Uint64() uint64 {
	if taken := r.Take(8); taken != nil {
		return binary.LittleEndian.Uint64(taken)
	}
	return 0
}

// Blob reads what AppendBlob wrote, without copying it.
func (r *Reader) Blob() []byte { return r.Take(r.Uvarint()) }

// AppendBlob appends data and its length.
func AppendBlob(to, data []byte) []byte {
	return append(binary.AppendUvarint(to, uint64(len(data))), data...)
}

// Read overwrites the fields that the codec has. They then share no memory with data, or with what they held.
func (c *Codec) Read(value unsafe.Pointer, data []byte, refs Refs) error {
	if c.flat > 0 && int(c.flat) == len(data) {
		copy(bytesAt(value, c.flat), data)
		return nil
	}
	r := reader{Reader: Reader{Rest: data}, refs: refs}
	if r.read(c.root, value); len(r.Rest) > 0 {
		r.Fail("more follow the value")
	}
	return r.Err
}

type reader struct {
	Reader
	refs  Refs
	depth int
}

func (r *reader) read(p *plan, value unsafe.Pointer) {
	for i := range p.steps {
		s := &p.steps[i]
		switch at := unsafe.Add(value, s.offset); s.kind {
		case reflect.Uint8:
			copy(bytesAt(at, s.size), r.Take(uint64(s.size)))
		case reflect.Struct:
			*(*ecs.Entity)(at) = r.refs.RefEntity(r.Uint64())
		case reflect.String:
			*(*string)(at) = string(r.Blob())
		default:
			r.nested(s, reflect.NewAt(s.typ, at).Elem())
		}
	}
}

// count refuses a length that the bytes left could not hold.
func (r *reader) count(leastEach int) int {
	count := r.Uvarint()
	if count > uint64(len(r.Rest)/max(leastEach, 1)) {
		r.Fail("a length is more than they could hold")
		return 0
	}
	return int(count)
}

// nested leaves an empty slice or map nil.
func (r *reader) nested(s *step, into reflect.Value) {
	if r.depth++; r.depth > maxDepth {
		r.Fail("they nest too deep")
	}
	switch into.SetZero(); {
	case s.elem == nil:
	case s.kind == reflect.Slice:
		r.elements(s.elem, into)
	case s.kind == reflect.Map:
		r.entries(s, into)
	case r.Uvarint() != 0:
		into.Set(reflect.New(s.elem.typ))
		r.read(s.elem, into.UnsafePointer())
	}
	r.depth--
}

func (r *reader) elements(p *plan, into reflect.Value) {
	count := r.count(p.least)
	into.Grow(count)
	into.SetLen(count)
	first := into.UnsafePointer()
	if size := uintptr(count) * p.typ.Size(); p.isRun() {
		copy(bytesAt(first, size), r.Take(uint64(size)))
		return
	}
	for i := uintptr(0); i < uintptr(count) && r.Err == nil; i++ {
		r.read(p, unsafe.Add(first, i*p.typ.Size()))
		r.skipPad(p.least)
	}
}

func (r *reader) skipPad(least int) {
	if least == 0 {
		r.Take(1)
	}
}

func (r *reader) entries(s *step, into reflect.Value) {
	count := r.count(s.key.least + s.elem.least)
	if count == 0 {
		return
	}
	into.Set(reflect.MakeMap(s.typ))
	key, value := reflect.New(s.key.typ), reflect.New(s.elem.typ)
	for ; count > 0 && r.Err == nil; count-- {
		r.read(s.key, key.UnsafePointer())
		r.read(s.elem, value.UnsafePointer())
		r.skipPad(s.key.least + s.elem.least)
		into.SetMapIndex(key.Elem(), value.Elem())
	}
}
